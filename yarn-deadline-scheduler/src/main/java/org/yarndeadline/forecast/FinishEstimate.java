package org.yarndeadline.forecast;

/**
 * The distribution of the finish time of a job or a run. All are wall-clock times.
 *
 * @param atMs when the estimate was made
 * @param startMs the actual or expected allocation time of its AM container
 * @param earliestMs the 10th percentile of the finish time
 * @param finishMs the median
 * @param latestMs the 90th percentile
 */
public record FinishEstimate(
    long atMs, long startMs, long earliestMs, long finishMs, long latestMs) {
  /** A century: beyond any deadline, and far from overflow. */
  private static final double MAX_DELAY_MS = 100 * 365 * 86_400_000.0;

  /** The odds of a value below the 90th percentile. */
  private static final double P90_ODDS = 9;

  /** A change by less than this fraction of the range is not worth publishing. */
  private static final double MIN_CHANGE_FRACTION = 0.05;

  /** Returns whether {@code timeMs} is from {@code earliestMs} to {@code latestMs}, inclusive. */
  public boolean contains(long timeMs) {
    return earliestMs <= timeMs && timeMs <= latestMs;
  }

  /**
   * Returns the probability of a finish after {@code deadlineMs}. Each half of the distribution is
   * log-logistic, and passes through the median and one end of the range.
   */
  double computeProbabilityAfter(long deadlineMs) {
    if (deadlineMs <= atMs) {
      return 1;
    }
    double rangeEndMs = (double) ((deadlineMs < finishMs ? earliestMs : latestMs) - atMs);
    double medianMs = (double) (finishMs - atMs);
    double halfWidth = Math.abs(QuantileRegression.computeLogRatio(rangeEndMs, medianMs));
    double margin = QuantileRegression.computeLogRatio((double) (deadlineMs - atMs), medianMs);
    return 1 / (1 + Math.pow(P90_ODDS, margin / Math.max(Double.MIN_NORMAL, halfWidth)));
  }

  /** Returns whether this estimate may remain published in place of {@code newer}. */
  boolean approximates(FinishEstimate newer) {
    double toleranceMs = MIN_CHANGE_FRACTION * (double) (newer.latestMs - newer.earliestMs);
    return finishMs > newer.atMs
        && (startMs == newer.startMs
            || (newer.atMs < Math.min(startMs, newer.startMs)
                && Math.abs(startMs - newer.startMs) <= toleranceMs))
        && Math.abs(earliestMs - newer.earliestMs) <= toleranceMs
        && Math.abs(finishMs - newer.finishMs) <= toleranceMs
        && Math.abs(latestMs - newer.latestMs) <= toleranceMs;
  }

  static long addClamped(long nowMs, double delayMs) {
    return nowMs + (long) Math.max(0, Math.min(MAX_DELAY_MS, delayMs));
  }
}
