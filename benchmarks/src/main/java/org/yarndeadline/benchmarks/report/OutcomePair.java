package org.yarndeadline.benchmarks.report;

import java.util.List;
import java.util.function.Predicate;
import org.yarndeadline.benchmarks.sim.JobOutcome;

/** One job under the baseline and under the deadline scheduler. */
record OutcomePair(JobOutcome before, JobOutcome after) {
  /** A job is slower or faster if its time changes by more than both this share and the seconds. */
  private static final double MIN_CHANGE_SHARE = 0.1;

  private static final double MIN_CHANGE_SECONDS = 2;

  static int count(List<OutcomePair> pairs, Predicate<OutcomePair> condition) {
    return (int) pairs.stream().filter(condition).count();
  }

  double getTurnaroundIncreaseSeconds() {
    return after.turnaroundSeconds() - before.turnaroundSeconds();
  }

  boolean isSlower() {
    return getTurnaroundIncreaseSeconds() > getToleranceSeconds();
  }

  boolean isFaster() {
    return -getTurnaroundIncreaseSeconds() > getToleranceSeconds();
  }

  boolean isNewlyMissed() {
    return after.isLate() && !before.isLate();
  }

  boolean isNewlyMet() {
    return before.isLate() && !after.isLate();
  }

  private double getToleranceSeconds() {
    return Math.max(MIN_CHANGE_SECONDS, MIN_CHANGE_SHARE * before.turnaroundSeconds());
  }
}
