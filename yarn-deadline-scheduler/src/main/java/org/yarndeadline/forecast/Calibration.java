package org.yarndeadline.forecast;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.yarndeadline.model.JobSpec;

/**
 * Converts a planned time to finish into a distribution. A schedule does not model estimation
 * errors or future arrivals, so that is learned from the actual finish times on this cluster.
 */
final class Calibration {
  /** The name of the model for pipeline runs. The others are named after their frameworks. */
  static final String RUN_MODEL = "PIPELINE";

  private final Map<String, QuantileRegression> modelsByName = new TreeMap<>();
  private final Map<String, ForecastSamples> samplesByJobId = new HashMap<>();
  private final Map<String, ForecastSamples> samplesByRunId = new HashMap<>();

  /**
   * @param startedAtMs empty if its AM is still waiting
   * @param startDelayMs the planned time until it has resources
   */
  FinishEstimate estimateJob(
      JobSpec job, ForecastInput input, OptionalLong startedAtMs, double startDelayMs, long nowMs) {
    QuantileRegression model = getModel(job.framework().name());
    return samplesByJobId
        .computeIfAbsent(job.id(), id -> new ForecastSamples(model))
        .publishEstimate(input, model.estimateFinish(input, startedAtMs, startDelayMs, nowMs));
  }

  /**
   * @param runId empty for a run that has not started, whose finish will not be compared
   */
  FinishEstimate estimateRun(String runId, ForecastInput input, long startMs, long nowMs) {
    QuantileRegression model = getModel(RUN_MODEL);
    FinishEstimate estimate = model.estimateFinish(input, OptionalLong.of(startMs), 0, nowMs);
    return runId.isEmpty()
        ? estimate
        : samplesByRunId
            .computeIfAbsent(runId, id -> new ForecastSamples(model))
            .publishEstimate(input, estimate);
  }

  /**
   * Trains the model on {@code completion}. A failed or killed job is ignored, because its full
   * runtime is unknown.
   */
  Optional<ForecastAccuracy> recordCompletion(JobCompletion completion) {
    ForecastSamples samples = samplesByJobId.remove(completion.details().metadata().id());
    return samples != null && completion.isSuccessful()
        ? samples.recordFinish(completion.finishedAtMs())
        : Optional.empty();
  }

  /** Trains the model on a run whose known stages have all succeeded. */
  void recordRunFinish(String runId, long finishedAtMs) {
    ForecastSamples samples = samplesByRunId.remove(runId);
    if (samples != null) {
      Optional<ForecastAccuracy> unused = samples.recordFinish(finishedAtMs);
    }
  }

  void retainRuns(Set<String> runIds) {
    samplesByRunId.keySet().retainAll(runIds);
  }

  List<ErrorModelState> exportState() {
    return modelsByName.values().stream()
        .map(QuantileRegression::exportState)
        .filter(state -> state.jobCount() > 0)
        .toList();
  }

  void restoreState(List<ErrorModelState> savedStates) {
    savedStates.forEach(state -> getModel(state.name()).restoreState(state));
  }

  private QuantileRegression getModel(String name) {
    return modelsByName.computeIfAbsent(name, QuantileRegression::new);
  }
}
