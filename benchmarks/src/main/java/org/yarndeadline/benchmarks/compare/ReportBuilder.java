package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNull;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.report.Chart;
import org.yarndeadline.benchmarks.report.InfeasibleDeadlines;
import org.yarndeadline.benchmarks.report.Recommendation;
import org.yarndeadline.benchmarks.report.Report;
import org.yarndeadline.benchmarks.report.Results;
import org.yarndeadline.benchmarks.report.Run;
import org.yarndeadline.benchmarks.report.ScenarioComparison;
import org.yarndeadline.benchmarks.report.ScenarioRuns;
import org.yarndeadline.benchmarks.report.SchedulerRuns;
import org.yarndeadline.benchmarks.report.Scoring;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.report.Tables;
import org.yarndeadline.benchmarks.report.WorkloadCase;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.AutoscalingPolicy;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.forecast.TextFormat;

/** Collects the runs of one comparison, with their setup description and notices. */
final class ReportBuilder {
  /** The runs of one scenario and variant, over its seeds. */
  private static final class ScenarioEntry {
    final Map<String, SchedulerRuns> runsByScheduler = new LinkedHashMap<>();
    final List<Run> repetitions = new ArrayList<>();
    final Set<String> traceNames = new LinkedHashSet<>();
    final long firstSeed;
    int scoredCount;
    int applicationCount;
    @Nullable Integer recordedMissCount;

    ScenarioEntry(long firstSeed) {
      this.firstSeed = firstSeed;
    }
  }

  private final List<Run> runs = new ArrayList<>();
  private final Map<String, ScenarioEntry> scenariosByTitle = new LinkedHashMap<>();
  private final Set<String> clusters = new LinkedHashSet<>();
  private final Set<String> traceFields = new LinkedHashSet<>();
  private final Set<String> generatedFields = new LinkedHashSet<>();
  private final Set<String> notices = new LinkedHashSet<>();
  private final Map<String, String> settings;
  private final Site site;
  private List<String> sizing = List.of();
  private List<Chart> sizingCharts = List.of();

  ReportBuilder(Map<String, String> settings, Site site) {
    this.settings = settings;
    this.site = site;
    notices.addAll(site.notices());
  }

  void addWorkload(
      WorkloadOptions.Selection selection, WorkloadCase workloadCase, Workload workload) {
    ScenarioEntry scenario =
        scenariosByTitle.computeIfAbsent(
            workloadCase.formatTitle(), _ -> new ScenarioEntry(workload.seed()));
    if (!isRepetition(workloadCase)) {
      scenario.traceNames.add(selection.trace().name());
      scenario.scoredCount += Scoring.groupScored(workload.jobs(), job -> job).size();
      scenario.applicationCount += workload.jobs().size();
      if (selection.builder().hasRecordedDeadlines()) {
        scenario.recordedMissCount = Scoring.countRecordedMisses(workload.jobs());
      }
    }
    ClusterSpec cluster = workload.cluster();
    AutoscalingPolicy autoscaling = workload.autoscaling();
    clusters.add(
        "%s nodes of %s GB%s and %s"
            .formatted(
                autoscaling == null
                    ? String.valueOf(cluster.nodes())
                    : autoscaling.minNodes() + " to " + autoscaling.maxNodes(),
                TextFormat.formatGigabytes(cluster.nodeMemoryMb()),
                cluster.nodeVcores() > 0 ? ", " + cluster.nodeVcores() + " vcores" : "",
                cluster.mixedSpeeds() ? "mixed speed" : "one speed"));
    traceFields.addAll(selection.trace().providedFields());
    generatedFields.addAll(selection.builder().describeGeneratedFields());
    if (selection.trace().providedFields().isEmpty()) {
      notices.add(
          "These jobs and their deadlines are generated. Give --rm URL or --workload FILE to replay your own.");
    } else {
      notices.addAll(selection.builder().buildNotices());
    }
  }

  void addRun(Run run, List<JobOutcome> outcomes) {
    runs.add(run);
    ScenarioEntry scenario = getScenario(run.workload());
    if (isRepetition(run.workload())) {
      scenario.repetitions.add(run);
    } else {
      scenario.runsByScheduler.merge(
          run.scheduler(), SchedulerRuns.of(run, outcomes), SchedulerRuns::merge);
    }
  }

  void addInfeasibleDeadlines(WorkloadCase workloadCase, InfeasibleDeadlines deadlines) {
    if (site.hasOwnJobs() && !isRepetition(workloadCase)) {
      deadlines.buildNotice().ifPresent(notices::add);
    }
  }

  void addSizing(List<String> sentences, Chart chart) {
    sizing = sentences;
    sizingCharts = List.of(chart);
  }

  Results buildResults() {
    return new Results(
        Results.VERSION, List.copyOf(traceFields), List.copyOf(generatedFields), runs);
  }

  Report buildReport(List<Table> additionalTables) {
    List<ScenarioComparison> comparisons = new ArrayList<>();
    scenariosByTitle.forEach((title, entry) ->
        ScenarioComparison.of(
                new ScenarioRuns(
                    title,
                    List.copyOf(entry.runsByScheduler.values()),
                    entry.repetitions,
                    entry.recordedMissCount),
                site.queues().getSchedulerClass().getSimpleName())
            .ifPresent(comparisons::add));
    Trace trace = site.trace();
    return new Report(
        // The variants of a scenario, and the scenarios of one trace, have the same jobs.
        Recommendation.build(
            comparisons.stream()
                .filter(comparison ->
                    comparison.getVariant().equals(comparisons.getFirst().getVariant()))
                .limit(trace == null ? comparisons.size() : 1)
                .toList(),
            site.hasOwnJobs() && trace != null && trace.hasDeadlines()),
        comparisons,
        List.copyOf(notices),
        sizing,
        sizingCharts,
        describeSetup(),
        Stream.concat(
                Tables.buildAll(runs.stream().filter(run -> !isRepetition(run.workload())).toList())
                    .stream(),
                additionalTables.stream())
            .toList());
  }

  private Map<String, String> describeSetup() {
    Map<String, String> setup = new LinkedHashMap<>();
    setup.put(
        "Workload",
        scenariosByTitle.values().stream()
            .map(ReportBuilder::describeJobs)
            .distinct()
            .collect(Collectors.joining("; ")));
    setup.put("Cluster", String.join("; ", clusters));
    setup.put("Queues", site.queueDescription());
    setup.put("Settings", settings.isEmpty() ? "none changed" : new TreeMap<>(settings).toString());
    setup.put(
        "Seeds",
        runs.stream()
            .map(run -> String.valueOf(run.workload().seed()))
            .distinct()
            .collect(Collectors.joining(", ")));
    setup.put("From the trace", traceFields.isEmpty() ? "nothing" : String.join("; ", traceFields));
    setup.put("Drawn", generatedFields.isEmpty() ? "nothing" : String.join("; ", generatedFields));
    setup.put("Date", LocalDate.now(ZoneId.systemDefault()).toString());
    return setup;
  }

  private static String describeJobs(ScenarioEntry scenario) {
    return scenario.scoredCount
        + " jobs of "
        + String.join(", ", scenario.traceNames)
        + (scenario.applicationCount == scenario.scoredCount
            ? ""
            : " (%d applications, with pipelines' stages and those not scored)"
                .formatted(scenario.applicationCount));
  }

  /** Returns whether {@code workload} replays the user's jobs again, which is no new evidence. */
  private boolean isRepetition(WorkloadCase workload) {
    return site.hasOwnJobs() && workload.seed() != getScenario(workload).firstSeed;
  }

  private ScenarioEntry getScenario(WorkloadCase workload) {
    return requireNonNull(scenariosByTitle.get(workload.formatTitle()));
  }
}
