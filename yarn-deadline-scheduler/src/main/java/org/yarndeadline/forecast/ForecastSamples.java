package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The published finish estimate of a job or a run, and a few earlier ones, sampled evenly over its
 * duration, to compare with its actual finish.
 */
final class ForecastSamples {
  private record Sample(ForecastInput input, FinishEstimate estimate) {
    long getTimeMs() {
      return estimate.atMs();
    }
  }

  /** Even, because a full list drops every second sample; small, because every job has a list. */
  private static final int MAX_SAMPLES = 8;

  private final QuantileRegression model;
  private final List<Sample> samples = new ArrayList<>(2);
  private long sampleIntervalMs = 1;
  private @Nullable FinishEstimate published;

  ForecastSamples(QuantileRegression model) {
    this.model = model;
  }

  /**
   * Records {@code estimate}, and returns the one to show in every interface. That remains the same
   * through small changes, so that a job's diagnostics line does not change every second.
   */
  FinishEstimate publishEstimate(ForecastInput input, FinishEstimate estimate) {
    long nowMs = estimate.atMs();
    if (samples.isEmpty()
        || nowMs - samples.get(samples.size() - 1).getTimeMs() >= sampleIntervalMs) {
      if (samples.size() == MAX_SAMPLES) {
        for (int index = MAX_SAMPLES - 1; index > 0; index -= 2) {
          samples.remove(index);
        }
        sampleIntervalMs = (nowMs - samples.get(0).getTimeMs()) / samples.size();
      }
      samples.add(new Sample(input, estimate));
    }
    if (published == null || !published.approximates(estimate)) {
      published = estimate;
    }
    return published;
  }

  /**
   * Trains the model on the actual finish time {@code endMs}, and returns the accuracy of the
   * middle sample.
   */
  Optional<ForecastAccuracy> recordFinish(long endMs) {
    samples.removeIf(sample -> sample.getTimeMs() >= endMs);
    if (samples.isEmpty()) {
      return Optional.empty();
    }
    for (Sample sample : samples) {
      model.train(sample.input(), (double) (endMs - sample.getTimeMs()), 1.0 / samples.size());
    }
    FinishEstimate middle = samples.get(samples.size() / 2).estimate();
    return Optional.of(
        new ForecastAccuracy(
            middle.contains(endMs), Math.abs(endMs - middle.finishMs()), endMs - middle.atMs()));
  }
}
