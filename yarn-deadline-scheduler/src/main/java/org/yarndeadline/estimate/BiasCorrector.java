package org.yarndeadline.estimate;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.model.Framework;

/**
 * Learns the multiplicative bias of work estimates per framework and basis, by comparing them with
 * the actual remaining work of completed jobs, and corrects new estimates by it.
 */
final class BiasCorrector {
  /**
   * The window of the moving average, in jobs. The initial zero bias counts as {@code PRIOR_WEIGHT}
   * jobs.
   */
  private static final int MAX_SAMPLE_COUNT = 100;

  private static final int PRIOR_WEIGHT = 10;

  /** Clamps one job's logarithmic error, to limit the influence of any single job. */
  private static final double MAX_LOG_ERROR = 1;

  /**
   * An estimate of a running job, compared with the actual remaining work when the job completes.
   */
  record Checkpoint(Estimate.Basis basis, double servedMbMs, double workMbMs) {}

  private static final class Bias {
    int jobCount = PRIOR_WEIGHT;
    double logFactor;
    double factor = 1;
  }

  private final Map<Framework, Map<Estimate.Basis, Bias>> biases = new EnumMap<>(Framework.class);

  Estimate applyCorrection(Estimate estimate, Framework framework) {
    Bias bias = biases.getOrDefault(framework, Map.of()).get(estimate.basis());
    return bias == null ? estimate : estimate.withScaledWork(bias.factor);
  }

  void updateBiases(Framework framework, List<Checkpoint> checkpoints, double servedMbMs) {
    for (Estimate.Basis basis : Estimate.Basis.values()) {
      checkpoints.stream()
          .filter(checkpoint -> checkpoint.basis() == basis && checkpoint.servedMbMs() < servedMbMs)
          .mapToDouble(checkpoint ->
              Math.log((servedMbMs - checkpoint.servedMbMs()) / checkpoint.workMbMs()))
          .average()
          .ifPresent(logError -> {
            Bias bias = getOrCreateBias(framework, basis);
            bias.jobCount = Math.min(MAX_SAMPLE_COUNT, bias.jobCount + 1);
            bias.logFactor +=
                (Math.max(-MAX_LOG_ERROR, Math.min(MAX_LOG_ERROR, logError)) - bias.logFactor)
                    / bias.jobCount;
            bias.factor = Math.exp(bias.logFactor);
          });
    }
  }

  List<EstimatorState.Correction> exportCorrections() {
    List<EstimatorState.Correction> corrections = new ArrayList<>();
    biases.forEach((framework, byBasis) ->
        byBasis.forEach((basis, bias) ->
            corrections.add(
                new EstimatorState.Correction(framework, basis, bias.jobCount, bias.logFactor))));
    return corrections;
  }

  /**
   * Merges {@code storedCorrections}. For each framework and basis, the bias with the higher job
   * count is retained.
   */
  void restoreCorrections(List<EstimatorState.Correction> storedCorrections) {
    for (EstimatorState.Correction correction : storedCorrections) {
      Bias bias = getOrCreateBias(correction.framework(), correction.basis());
      if (correction.jobCount() > bias.jobCount
          && Math.abs(correction.logFactor()) <= MAX_LOG_ERROR) {
        bias.jobCount = Math.min(MAX_SAMPLE_COUNT, correction.jobCount());
        bias.logFactor = correction.logFactor();
        bias.factor = Math.exp(bias.logFactor);
      }
    }
  }

  private Bias getOrCreateBias(Framework framework, Estimate.Basis basis) {
    return biases
        .computeIfAbsent(framework, unused -> new EnumMap<>(Estimate.Basis.class))
        .computeIfAbsent(basis, unused -> new Bias());
  }
}
