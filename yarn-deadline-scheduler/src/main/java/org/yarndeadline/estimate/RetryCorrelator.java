package org.yarndeadline.estimate;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Correlates one job's early container exits with its retries. A failed MapReduce task exits with
 * 0, so the only signal of the failure is its AM's retry request at about the same time.
 */
final class RetryCorrelator {
  /**
   * The AM and the node each send a heartbeat once a second, and the task's JVM takes time to exit.
   */
  private static final long CORRELATION_WINDOW_MS = 3_000;

  /**
   * Enough to exceed the failure threshold on a few nodes; further failures would not be attributed
   * to nodes.
   */
  private static final int MAX_EARLY_EXITS = 32;

  private record EarlyExit(String nodeId, long atMs) {}

  private final Deque<EarlyExit> earlyExits = new ArrayDeque<>(0);
  private long lastRetryAtMs = Long.MIN_VALUE / 2;

  /**
   * Returns whether a retry was requested within the correlation window before {@code nowMs}. If
   * not, records the early exit on {@code nodeId}.
   */
  boolean correlateEarlyExit(String nodeId, long nowMs) {
    if (nowMs - lastRetryAtMs <= CORRELATION_WINDOW_MS) {
      return true;
    }
    if (earlyExits.size() == MAX_EARLY_EXITS) {
      earlyExits.remove();
    }
    earlyExits.add(new EarlyExit(nodeId, nowMs));
    return false;
  }

  /**
   * Records a retry request, and returns the node id of each early exit within the correlation
   * window before it.
   */
  List<String> recordRetry(long nowMs) {
    lastRetryAtMs = nowMs;
    List<String> nodeIds =
        earlyExits.stream()
            .filter(earlyExit -> nowMs - earlyExit.atMs() <= CORRELATION_WINDOW_MS)
            .map(EarlyExit::nodeId)
            .toList();
    earlyExits.clear();
    return nodeIds;
  }
}
