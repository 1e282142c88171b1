package org.yarndeadline.forecast;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The error model of the planned times of one framework's jobs, or of pipeline runs, to finish: a
 * linear quantile regression on {@link Feature}s, whose weights are updated by a gradient step
 * after every job.
 */
final class QuantileRegression {
  private static final List<String> FEATURE_NAMES =
      Stream.of(Feature.values()).map(feature -> feature.storedName).toList();

  /** The predicted range spans from the first quantile to the last. */
  private static final double[] QUANTILES = {0.1, 0.5, 0.9};

  /** Converges within a few hundred jobs; one job shifts a similar job's range by about 10%. */
  private static final double LEARNING_RATE = 0.04;

  /**
   * A factor of twenty. Without this bound, jobs that hang or misreport would widen every range.
   */
  private static final double MAX_LOG_RATIO = 3;

  /** Added to both times, because heartbeats alone shift a finish by seconds. */
  private static final double JITTER_MS = 5_000;

  /** An unfinished job needs at least one more heartbeat. */
  private static final double MIN_TIME_MS = 1_000;

  /** Indexed by feature, then by quantile. */
  private final double[][] weights;

  private final String name;
  private double jobCount;

  QuantileRegression(String name) {
    this.name = name;
    weights = new double[FEATURE_NAMES.size()][QUANTILES.length];
    setWeights(InitialWeights.get(name));
  }

  static double computeLogRatio(double ms, double plannedMs) {
    return Math.log((ms + JITTER_MS) / (plannedMs + JITTER_MS));
  }

  /**
   * Updates the weights from one sample.
   *
   * @param sampleWeight 1 for a whole job
   */
  void train(ForecastInput input, double actualMs, double sampleWeight) {
    double[] features = Feature.computeValues(input);
    jobCount += sampleWeight;
    double actualLogRatio = clampLogRatio(computeLogRatio(actualMs, input.plannedMs()));
    for (int quantileIndex = 0; quantileIndex < QUANTILES.length; quantileIndex++) {
      double weightDelta =
          LEARNING_RATE
              * sampleWeight
              * (QUANTILES[quantileIndex]
                  - (actualLogRatio < predictQuantile(features, quantileIndex) ? 1 : 0));
      for (int feature = 0; feature < features.length; feature++) {
        weights[feature][quantileIndex] += weightDelta * features[feature];
      }
    }
  }

  /**
   * Returns the distribution of the finish time. A wait can be overestimated, but not by more than
   * its length: no quantile is below that of the same work with no wait.
   *
   * @param startedAtMs empty if the work has not started
   * @param startDelayMs the planned time until it starts
   */
  FinishEstimate estimateFinish(
      ForecastInput input, OptionalLong startedAtMs, double startDelayMs, long nowMs) {
    double[] totalMs = predictTimesMs(input);
    double[] runMs =
        input.standaloneMs() < input.plannedMs() ? predictTimesMs(input.withoutWaiting()) : totalMs;
    Arrays.setAll(totalMs, index -> Math.max(totalMs[index], runMs[index]));
    double waitMs =
        Math.min(totalMs[1] - runMs[1], startDelayMs * totalMs[1] / Math.max(1, input.plannedMs()));
    return new FinishEstimate(
        nowMs,
        startedAtMs.orElse(FinishEstimate.addClamped(nowMs, waitMs)),
        FinishEstimate.addClamped(nowMs, totalMs[0]),
        FinishEstimate.addClamped(nowMs, totalMs[1]),
        FinishEstimate.addClamped(nowMs, totalMs[2]));
  }

  /** Returns the quantiles of the remaining time, in ascending order. */
  private double[] predictTimesMs(ForecastInput input) {
    double[] features = Feature.computeValues(input);
    double[] timesMs = new double[QUANTILES.length];
    Arrays.setAll(
        timesMs,
        index ->
            Math.max(
                MIN_TIME_MS,
                (input.plannedMs() + JITTER_MS)
                        * Math.exp(clampLogRatio(predictQuantile(features, index)))
                    - JITTER_MS));
    Arrays.sort(timesMs);
    return timesMs;
  }

  ErrorModelState exportState() {
    Map<String, List<Double>> byFeature = new TreeMap<>();
    for (int feature = 0; feature < weights.length; feature++) {
      byFeature.put(FEATURE_NAMES.get(feature), Arrays.stream(weights[feature]).boxed().toList());
    }
    return new ErrorModelState(name, jobCount, byFeature);
  }

  /** Adopts {@code savedState} if it was trained on more jobs than this model. */
  void restoreState(ErrorModelState savedState) {
    if (savedState.jobCount() > jobCount) {
      jobCount = savedState.jobCount();
      setWeights(savedState.weights());
    }
  }

  private void setWeights(Map<String, List<Double>> weightsByFeature) {
    for (int feature = 0; feature < weights.length; feature++) {
      List<Double> values = weightsByFeature.getOrDefault(FEATURE_NAMES.get(feature), List.of());
      if (values.size() == QUANTILES.length) {
        weights[feature] = values.stream().mapToDouble(Double::doubleValue).toArray();
      }
    }
  }

  private double predictQuantile(double[] features, int quantileIndex) {
    double sum = 0;
    for (int feature = 0; feature < features.length; feature++) {
      sum += weights[feature][quantileIndex] * features[feature];
    }
    return sum;
  }

  private static double clampLogRatio(double logRatio) {
    return Math.max(-MAX_LOG_RATIO, Math.min(MAX_LOG_RATIO, logRatio));
  }
}
