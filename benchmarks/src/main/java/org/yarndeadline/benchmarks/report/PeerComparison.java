package org.yarndeadline.benchmarks.report;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/**
 * The deadline scheduler's mean of one measure, and the mean of the best peer for that measure
 * among those that preempt as it does. A value is NaN if no job contributed to it.
 */
record PeerComparison(Measure measure, double deadlineMean, String bestPeer, double bestPeerMean) {
  static PeerComparison of(Measure measure, SchedulerUnderTest scheduler, List<Run> runs) {
    Map<String, List<Run>> peers = Results.groupRuns(runs, Run::scheduler);
    List<Run> deadlineRuns = peers.getOrDefault(scheduler.toString(), List.of());
    peers.keySet().removeIf(name -> !isPeer(name, scheduler.usesPreemption()));
    double sign = measure == Measure.NODE_LOCAL_MAPS ? -1 : 1;
    String bestPeer =
        Collections.min(
                peers.entrySet(),
                Comparator.comparingDouble(
                    peer -> sign * measure.computeMeanOverRuns(peer.getValue())))
            .getKey();
    return new PeerComparison(
        measure,
        measure.computeMeanOverRuns(deadlineRuns),
        bestPeer,
        measure.computeMeanOverRuns(requireNonNull(peers.get(bestPeer))));
  }

  /** Returns whether {@code name} is a scheduler of Hadoop that preempts, or one that does not. */
  static boolean isPeer(String name, boolean preempts) {
    return Stream.of(SchedulerUnderTest.values())
        .filter(scheduler -> scheduler.toString().equals(name))
        .findAny()
        .map(
            scheduler -> !scheduler.isDeadlineScheduler() && scheduler.usesPreemption() == preempts)
        .orElse(!preempts);
  }

  /** Returns {@code deadlineMean - bestPeerMean}. */
  double getDifference() {
    return deadlineMean - bestPeerMean;
  }

  /** Returns both means, the peer's name, and their ratio or difference. */
  List<String> formatCells() {
    String comparison =
        measure == Measure.NODE_LOCAL_MAPS
            ? String.format(Locale.ROOT, "%+.1f points", getDifference())
            : String.format(Locale.ROOT, "%.2fx", deadlineMean / bestPeerMean);
    return List.of(
        measure.format(deadlineMean),
        measure.format(bestPeerMean),
        bestPeer,
        Double.isFinite(deadlineMean / bestPeerMean) ? comparison : "-");
  }
}
