package org.yarndeadline.benchmarks.report;

import org.apache.commons.math3.distribution.BinomialDistribution;

/** A two-sided sign test on the deadlines that only one of two schedulers meets. */
record SignTest(int newlyMetCount, int newlyMissedCount) {
  /** The conventional significance level. */
  private static final double SIGNIFICANCE_LEVEL = 0.05;

  SignTest plus(SignTest other) {
    return new SignTest(
        newlyMetCount + other.newlyMetCount, newlyMissedCount + other.newlyMissedCount);
  }

  boolean isSignificant() {
    return 2
            * new BinomialDistribution(newlyMetCount + newlyMissedCount, 0.5)
                .cumulativeProbability(Math.min(newlyMetCount, newlyMissedCount))
        < SIGNIFICANCE_LEVEL;
  }

  boolean isGain() {
    return newlyMetCount > newlyMissedCount;
  }

  String describe() {
    if (newlyMetCount + newlyMissedCount == 0) {
      return "They miss the same ones.";
    }
    return "That is %d saved and %d newly missed: %s."
        .formatted(
            newlyMetCount,
            newlyMissedCount,
            isSignificant()
                ? (isGain() ? "a gain" : "a loss") + " that is unlikely to be chance"
                : "too small a difference to tell from chance");
  }
}
