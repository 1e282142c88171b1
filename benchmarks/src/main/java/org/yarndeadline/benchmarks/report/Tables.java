package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Variant;

/** The tables of a comparison. Every value is an unweighted mean over runs. */
public final class Tables {
  private static final List<String> COMPARISON_HEADINGS =
      List.of("Deadline", "Best peer", "Which", "Ratio");

  private Tables() {}

  /** Each generated mix has its own tables, and the other scenarios of a variant share theirs. */
  public static List<Table> buildAll(List<Run> allRuns) {
    List<Table> tables = new ArrayList<>();
    Results.groupRuns(allRuns, Tables::formatGroupSuffix)
        .forEach((suffix, runs) -> tables.addAll(buildGroupTables(suffix, runs)));
    Map<String, List<Run>> variants = Results.groupRuns(allRuns, run -> run.workload().variant());
    List<Run> baseRuns = variants.get(Variant.BASE.toString());
    List<Run> liarRuns = variants.get(Variant.LIAR.toString());
    if (baseRuns != null && liarRuns != null) {
      tables.add(buildLiarImpactTable(baseRuns, liarRuns));
    }
    return tables;
  }

  private static String formatGroupSuffix(Run run) {
    WorkloadCase workload = run.workload();
    if (Stream.of(Mix.values()).map(EnumNames::toKebabCase).anyMatch(workload.scenario()::equals)) {
      return " (" + workload.formatScenario() + ")";
    }
    return workload.variant().equals(Variant.BASE.toString())
        ? ""
        : " (" + workload.variant() + ")";
  }

  private static List<Table> buildGroupTables(String suffix, List<Run> runs) {
    List<Table> tables = new ArrayList<>(List.of(buildMeansTable("All schedulers" + suffix, runs)));
    if (groupByScenario(runs).size() > 1) {
      tables.add(buildLateJobsTable("Late jobs by scenario" + suffix, runs));
    }
    Set<String> names = Results.groupRuns(runs, Run::scheduler).keySet();
    for (SchedulerUnderTest scheduler : SchedulerUnderTest.values()) {
      if (scheduler.isDeadlineScheduler()
          && names.contains(scheduler.toString())
          && names.stream()
              .anyMatch(name -> PeerComparison.isPeer(name, scheduler.usesPreemption()))) {
        String title =
            scheduler.usesPreemption()
                ? "With preemption on, against the best peer that preempts"
                : "Against the best peer";
        tables.add(buildPeerComparisonTable(title + suffix, scheduler, runs));
      }
    }
    return tables;
  }

  private static Table buildMeansTable(String title, List<Run> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        buildRow(
            "Scheduler", Measure.getDisplayedMeasures(runs).stream().map(Measure::getHeading)));
    Results.groupRuns(runs, Run::scheduler)
        .forEach((name, schedulerRuns) ->
            rows.add(
                buildRow(
                    name,
                    Measure.getDisplayedMeasures(runs).stream()
                        .map(measure -> measure.formatWithInterval(schedulerRuns)))));
    return new Table(
        title,
        rows,
        runs.stream().map(run -> run.workload().seed()).distinct().count() > 1
            ? "± is half of the 95% confidence interval over the seeds."
            : "");
  }

  private static Table buildLateJobsTable(String title, List<Run> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(buildRow("Scheduler", groupByScenario(runs).keySet().stream()));
    Results.groupRuns(runs, Run::scheduler)
        .forEach((name, schedulerRuns) ->
            rows.add(
                buildRow(
                    name,
                    groupByScenario(schedulerRuns).values().stream()
                        .map(scenarioRuns -> formatMean(Measure.LATE_JOBS, scenarioRuns)))));
    return new Table(title, rows);
  }

  private static Table buildPeerComparisonTable(
      String title, SchedulerUnderTest deadlineScheduler, List<Run> runs) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(buildRow("Measure", COMPARISON_HEADINGS.stream()));
    for (Measure measure : Measure.getPrimaryMeasures(runs)) {
      var comparison = PeerComparison.of(measure, deadlineScheduler, runs);
      rows.add(buildRow(measure.getTitle(), comparison.formatCells().stream()));
    }
    if (groupByScenario(runs).size() > 1) {
      groupByScenario(runs)
          .forEach((scenario, scenarioRuns) -> {
            var comparison = PeerComparison.of(Measure.LATE_JOBS, deadlineScheduler, scenarioRuns);
            rows.add(buildRow("Late jobs, " + scenario, comparison.formatCells().stream()));
          });
    }
    return new Table(title, rows);
  }

  private static Table buildLiarImpactTable(List<Run> baseRuns, List<Run> liarRuns) {
    List<Measure> measures = List.of(Measure.OTHERS_LATE_JOBS, Measure.OTHERS_TURNAROUND);
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        buildRow(
            "Scheduler",
            measures.stream().flatMap(measure -> Stream.of(measure.getHeading(), "With a liar"))));
    Map<String, List<Run>> liarRunsByScheduler = Results.groupRuns(liarRuns, Run::scheduler);
    Results.groupRuns(baseRuns, Run::scheduler)
        .forEach((name, schedulerRuns) -> {
          List<Run> schedulerLiarRuns = liarRunsByScheduler.getOrDefault(name, List.of());
          rows.add(
              buildRow(
                  name,
                  measures.stream()
                      .flatMap(measure ->
                          Stream.of(
                              formatMean(measure, schedulerRuns),
                              formatMean(measure, schedulerLiarRuns)))));
        });
    return new Table("What the other users lose when the busiest one lies", rows);
  }

  private static Map<String, List<Run>> groupByScenario(List<Run> runs) {
    return Results.groupRuns(runs, run -> run.workload().scenario());
  }

  private static String formatMean(Measure measure, List<Run> runs) {
    return measure.format(measure.computeMeanOverRuns(runs));
  }

  private static List<String> buildRow(String firstCell, Stream<String> otherCells) {
    return Stream.concat(Stream.of(firstCell), otherCells).toList();
  }
}
