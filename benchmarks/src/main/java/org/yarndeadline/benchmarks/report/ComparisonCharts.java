package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The charts of one scenario. */
final class ComparisonCharts {
  private static final List<Integer> THRESHOLDS_SECONDS = List.of(0, 10, 30, 100, 300, 1000, 3000);

  private ComparisonCharts() {}

  static List<Chart> buildAll(ScenarioComparison comparison) {
    return List.of(buildLatenessChart(comparison), buildMemoryChart(comparison));
  }

  /** For each scheduler, the share of deadlines that it missed by more than each time. */
  private static Chart buildLatenessChart(ScenarioComparison comparison) {
    Map<String, List<List<Number>>> lines = new LinkedHashMap<>();
    for (SchedulerRuns runs : comparison.scenario.schedulers()) {
      List<List<Number>> points = new ArrayList<>();
      for (int thresholdSeconds : THRESHOLDS_SECONDS) {
        long count =
            runs.runs().stream()
                .flatMap(run -> run.latenessSeconds().stream())
                .filter(seconds -> seconds > thresholdSeconds)
                .count();
        points.add(List.of(points.size(), 100.0 * count / Math.max(1, runs.getDeadlineCount())));
      }
      lines.put(runs.scheduler(), points);
    }
    return new Chart(
        "Missed deadlines (%)",
        "Missed by more than (s)",
        THRESHOLDS_SECONDS.stream().map(String::valueOf).toList(),
        lines);
  }

  /** Returns the memory usage chart of the first workload. */
  private static Chart buildMemoryChart(ScenarioComparison comparison) {
    Map<String, List<List<Number>>> lines = new LinkedHashMap<>();
    for (SchedulerRuns runs : List.of(comparison.before, comparison.after)) {
      lines.put(
          runs.scheduler(),
          runs.runs().getFirst().timeline().stream()
              .map(sample -> List.<Number>of(sample.seconds() / 60.0, sample.memoryUsedPercent()))
              .toList());
    }
    return new Chart("Memory in use (%)", "Minutes", List.of(), lines);
  }
}
