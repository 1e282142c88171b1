package org.yarndeadline.estimate;

import java.util.Arrays;
import org.yarndeadline.model.Role;

/** The running and finished containers of one job that are expected to have similar durations. */
final class Phase {
  /** Enough for a stable median, and few enough to sort at each completion. */
  private static final int MAX_PEERS = 12;

  private static final int MIN_PEERS = 2;

  final Role role;
  private int runningCount;
  private double runningMb;

  /** Start times are relative to this, so that their squares do not lose precision. */
  private long firstStartMs;

  private double startSumMs;
  private double startSquareSum;
  private int finishedCount;
  private double finishedMs;
  private double finishedMbMs;

  /**
   * The latest duration from each of the last few nodes, so that a faulty node contributes only one
   * sample. Nodes are identified by the hash of their id; a collision loses one comparison.
   */
  private final int[] peerNodeHashes = new int[MAX_PEERS];

  private final double[] peerDurationsMs = new double[MAX_PEERS];
  private int insertedPeerCount;

  Phase(Role role) {
    this.role = role;
  }

  void onContainerStarted(double sizeMb, long atMs) {
    if (runningCount++ == 0) {
      firstStartMs = atMs;
      startSumMs = 0;
      startSquareSum = 0;
    }
    runningMb += sizeMb;
    double startMs = (double) (atMs - firstStartMs);
    startSumMs += startMs;
    startSquareSum += startMs * startMs;
  }

  void onContainerEnded(double sizeMb, long startedAtMs) {
    runningCount--;
    runningMb = runningCount == 0 ? 0 : Math.max(0, runningMb - sizeMb);
    double startMs = (double) (startedAtMs - firstStartMs);
    startSumMs -= startMs;
    startSquareSum -= startMs * startMs;
  }

  /** Records a successful container. {@code normalizedMs} is its duration on a typical node. */
  void recordCompletion(double sizeMb, double normalizedMs) {
    finishedCount++;
    finishedMs += normalizedMs;
    finishedMbMs += sizeMb * normalizedMs;
  }

  /**
   * Stores {@code normalizedMs} for {@code nodeId} and returns the median duration on other nodes,
   * or NaN with fewer than {@code MIN_PEERS} samples.
   */
  double recordAndGetPeerMedianMs(String nodeId, double normalizedMs) {
    double[] otherDurationsMs = new double[MAX_PEERS];
    int sampleCount = 0;
    int ownIndex = -1;
    for (int peerIndex = 0; peerIndex < Math.min(insertedPeerCount, MAX_PEERS); peerIndex++) {
      if (peerNodeHashes[peerIndex] == nodeId.hashCode()) {
        ownIndex = peerIndex;
      } else if (!Double.isNaN(peerDurationsMs[peerIndex])) {
        otherDurationsMs[sampleCount++] = peerDurationsMs[peerIndex];
      }
    }
    int targetIndex = ownIndex >= 0 ? ownIndex : insertedPeerCount++ % MAX_PEERS;
    peerNodeHashes[targetIndex] = nodeId.hashCode();
    peerDurationsMs[targetIndex] = normalizedMs;
    if (sampleCount < MIN_PEERS) {
      return Double.NaN;
    }
    Arrays.sort(otherDurationsMs, 0, sampleCount);
    return (otherDurationsMs[sampleCount / 2] + otherDurationsMs[(sampleCount - 1) / 2]) / 2;
  }

  /**
   * Discards the sample of {@code nodeId}: it came from a failure, and would make every other node
   * appear slow.
   */
  void discardPeerSample(String nodeId) {
    for (int peerIndex = 0; peerIndex < MAX_PEERS; peerIndex++) {
      if (peerNodeHashes[peerIndex] == nodeId.hashCode()) {
        peerDurationsMs[peerIndex] = Double.NaN;
      }
    }
  }

  int getRunningCount() {
    return runningCount;
  }

  double getRunningMb() {
    return runningMb;
  }

  double getMeanAgeMs(long nowMs) {
    return runningCount == 0
        ? 0
        : Math.max(0, (double) (nowMs - firstStartMs) - startSumMs / runningCount);
  }

  /**
   * Returns half of the range of the running containers' start times, assuming a uniform
   * distribution.
   */
  double getAgeHalfRangeMs() {
    double meanMs = startSumMs / runningCount;
    return Math.sqrt(Math.max(0, 3 * (startSquareSum / runningCount - meanMs * meanMs)));
  }

  int getFinishedCount() {
    return finishedCount;
  }

  double getFinishedMs() {
    return finishedMs;
  }

  double getFinishedMbMs() {
    return finishedMbMs;
  }
}
