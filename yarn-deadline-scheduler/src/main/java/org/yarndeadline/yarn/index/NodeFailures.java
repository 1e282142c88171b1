package org.yarndeadline.yarn.index;

/** Tracks the rate at which a partition's nodes are removed without graceful decommissioning. */
final class NodeFailures {
  /** Enough samples for a stable rate. At this count, the older half is discarded. */
  private static final int MAX_FAILURE_COUNT = 32;

  private long windowStartMs = Long.MAX_VALUE;
  private int failureCount;

  void onNodeAdded(long atMs) {
    windowStartMs = Math.min(windowStartMs, atMs);
  }

  void onNodeFailed(long atMs) {
    if (++failureCount == MAX_FAILURE_COUNT) {
      failureCount /= 2;
      windowStartMs += (atMs - windowStartMs) / 2;
    }
  }

  double estimateMeanTimeToFailureMs(int nodeCount, long nowMs) {
    return failureCount == 0
        ? Double.POSITIVE_INFINITY
        : Math.max(1, (double) nodeCount * (nowMs - windowStartMs) / failureCount);
  }
}
