package org.yarndeadline.history;

import java.util.List;
import java.util.Map;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.forecast.ErrorModelState;
import org.yarndeadline.model.Framework;

/** The stored form of the estimate biases and forecast errors. */
record StoredCalibration(List<Correction> estimates, List<Quantiles> forecasts) {
  static final StoredCalibration NONE = new StoredCalibration(List.of(), List.of());

  record Correction(String framework, String basis, int jobs, double logFactor) {}

  record Quantiles(String framework, double jobs, Map<String, List<Double>> weights) {
    boolean hasValidValues() {
      return StoredRuns.arePositive(jobs)
          && weights.values().stream()
              .allMatch(values ->
                  values != null
                      && values.stream()
                          .allMatch(entry -> entry != null && Double.isFinite(entry)));
    }
  }

  static StoredCalibration of(HistorySnapshot snapshot) {
    return new StoredCalibration(
        snapshot.estimates().corrections().stream()
            .filter(entry -> Double.isFinite(entry.logFactor()))
            .map(entry ->
                new Correction(
                    entry.framework().name(),
                    entry.basis().name(),
                    entry.jobCount(),
                    entry.logFactor()))
            .toList(),
        snapshot.forecasts().stream()
            .map(entry -> new Quantiles(entry.name(), entry.jobCount(), entry.weights()))
            .filter(Quantiles::hasValidValues)
            .toList());
  }

  List<EstimatorState.Correction> toCorrections() {
    return estimates.stream()
        .map(entry ->
            new EstimatorState.Correction(
                Framework.valueOf(entry.framework),
                Estimate.Basis.valueOf(entry.basis),
                entry.jobs,
                entry.logFactor))
        .toList();
  }

  List<ErrorModelState> toErrors() {
    return forecasts.stream()
        .filter(Quantiles::hasValidValues)
        .map(entry -> new ErrorModelState(entry.framework, entry.jobs, entry.weights))
        .toList();
  }
}
