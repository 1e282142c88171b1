package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/** Totals the samples of {@link ForecastRecorder} by scenario. */
public final class PredictionAccuracy {
  private final Map<String, List<ForecastRecorder.Sample>> samplesByScenario =
      new LinkedHashMap<>();

  public void addRun(
      WorkloadCase workload, SchedulerUnderTest scheduler, List<ForecastRecorder.Sample> samples) {
    if (!samples.isEmpty()) {
      samplesByScenario
          .computeIfAbsent(
              workload.formatScenario() + (scheduler.usesPreemption() ? ", preemption on" : ""),
              _ -> new ArrayList<>())
          .addAll(samples);
    }
  }

  /** Returns each statistic as a percentage of the jobs that it applies to, with their count. */
  public Table buildTable() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        Stream.concat(
                Stream.of("Scenario"),
                Stream.of(ForecastRecorder.Statistic.values()).map(statistic -> statistic.heading))
            .toList());
    samplesByScenario.forEach((scenario, samples) -> rows.add(buildRow(scenario, samples)));
    rows.add(buildRow("All", samplesByScenario.values().stream().flatMap(List::stream).toList()));
    return new Table(
        "Predictions, by share of the job's life; early is within half of its allowed time", rows);
  }

  private static List<String> buildRow(String name, List<ForecastRecorder.Sample> samples) {
    List<String> row = new ArrayList<>(List.of(name));
    for (ForecastRecorder.Statistic statistic : ForecastRecorder.Statistic.values()) {
      IntSummaryStatistics summary =
          samples.stream()
              .filter(sample -> sample.statistic() == statistic)
              .mapToInt(sample -> sample.isPositive() ? 1 : 0)
              .summaryStatistics();
      row.add(
          summary.getCount() == 0
              ? "-"
              : String.format(
                  Locale.ROOT, "%.0f%% of %d", 100 * summary.getAverage(), summary.getCount()));
    }
    return row;
  }
}
