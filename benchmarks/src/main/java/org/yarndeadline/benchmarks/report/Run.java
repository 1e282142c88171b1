package org.yarndeadline.benchmarks.report;

import java.io.Serializable;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/**
 * The result of one workload case under one scheduler.
 *
 * @param settings the settings given with {@code --set}, and Spark's tuning
 * @param measures the measures to which at least one job contributed
 * @param latenessSeconds the lateness of each late job, rounded up, in ascending order
 */
public record Run(
    WorkloadCase workload,
    String scheduler,
    Map<String, String> settings,
    Map<Measure, Double> measures,
    int jobsWithDeadline,
    List<Long> latenessSeconds,
    List<Timeline.Sample> timeline)
    implements Serializable {
  public static Run of(
      WorkloadCase workload,
      SchedulerUnderTest scheduler,
      Map<String, String> settings,
      List<JobOutcome> allOutcomes,
      String busiestUser,
      Timeline timeline,
      MemoryUsageSampler memory) {
    List<JobOutcome> outcomes = Scoring.selectScoredOutcomes(allOutcomes);
    Map<Measure, Double> measures = new EnumMap<>(Measure.class);
    for (Measure measure : Measure.values()) {
      double value =
          memory.getMeasures().getOrDefault(measure, measure.compute(outcomes, busiestUser));
      if (!Double.isNaN(value)) {
        measures.put(measure, Math.round(value * 1000) / 1000.0);
      }
    }
    return new Run(
        workload,
        scheduler.toString(),
        new TreeMap<>(settings),
        measures,
        (int) outcomes.stream().filter(outcome -> outcome.job().hasDeadline()).count(),
        outcomes.stream()
            .map(outcome -> (long) Math.ceil(outcome.latenessSeconds()))
            .filter(seconds -> seconds > 0)
            .sorted()
            .toList(),
        timeline.getSamples());
  }

  /** The main measures on one line. */
  public String formatSummary() {
    return Measure.getPrimaryMeasures(List.of(this)).stream()
        .map(measure ->
            measure.getHeading().toLowerCase(Locale.ROOT)
                + " "
                + measure.format(measure.computeMeanOverRuns(List.of(this))))
        .collect(Collectors.joining(", "));
  }
}
