package org.yarndeadline.benchmarks.sim;

import org.yarndeadline.benchmarks.workload.Workload;

/**
 * Selects which periodic heartbeats the nodes send. A container completion always triggers an
 * immediate heartbeat.
 */
public enum HeartbeatMode {
  EVERY,
  /** A full node sends only heartbeats with a new load sample, which speeds up the simulation. */
  SAMPLES_ONLY,
  /**
   * For multi-day runs on large clusters: a node skips most heartbeats unless a pending request
   * fits on it.
   */
  ON_DEMAND;

  /** The heartbeat count above which the other modes would take minutes. */
  private static final double ON_DEMAND_THRESHOLD = 5e6;

  /** Returns {@code SAMPLES_ONLY}, or {@code ON_DEMAND} if {@code workload} is too large for it. */
  public static HeartbeatMode selectForWorkload(Workload workload) {
    double heartbeatCount = workload.cluster().nodes() * workload.jobs().getLast().submitSeconds();
    return heartbeatCount > ON_DEMAND_THRESHOLD ? ON_DEMAND : SAMPLES_ONLY;
  }

  /**
   * Returns the number of heartbeats per load sample; a real NodeManager's is 3. A heartbeat with a
   * sample is always sent.
   */
  int getHeartbeatsPerSample() {
    return this == ON_DEMAND ? 60 : 3;
  }
}
