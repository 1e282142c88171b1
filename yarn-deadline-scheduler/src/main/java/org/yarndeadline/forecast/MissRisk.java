package org.yarndeadline.forecast;

import org.jspecify.annotations.Nullable;

/**
 * The probability that a deadline is missed, from which the deadline status follows.
 *
 * @param percent from 0 to 100
 */
public record MissRisk(int percent) {
  static final MissRisk CERTAIN = new MissRisk(100);

  /**
   * The share of the jobs that miss a deadline equal to their median finish, on the benchmarks'
   * tuning seeds. It is under a half because the scheduler then gives them priority. A job or a run
   * is at risk from this probability on, and so exactly when its predicted finish is too late.
   */
  private static final int AT_RISK_PERCENT = 30;

  /**
   * @param estimate null if the work has no finish
   */
  static MissRisk of(@Nullable FinishEstimate estimate, long deadlineMs, long nowMs) {
    if (estimate == null || deadlineMs < nowMs) {
      return CERTAIN;
    }
    double later = estimate.computeProbabilityAfter(deadlineMs);
    double missWeight = later * AT_RISK_PERCENT;
    return of(missWeight / (missWeight + (1 - later) * (100 - AT_RISK_PERCENT)));
  }

  /** Rounds down, so that a median finish before the deadline is not at risk. */
  static MissRisk of(double probability) {
    return new MissRisk((int) Math.min(99, 100 * probability));
  }

  boolean isAtRisk() {
    return percent >= AT_RISK_PERCENT;
  }

  public double getProbability() {
    return percent / 100.0;
  }

  MissRisk max(MissRisk other) {
    return percent >= other.percent ? this : other;
  }
}
