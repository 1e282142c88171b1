package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.metrics2.util.MBeans;
import org.apache.hadoop.util.NativeCodeLoader;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.benchmarks.report.InfeasibleDeadlines;
import org.yarndeadline.benchmarks.report.PredictionAccuracy;
import org.yarndeadline.benchmarks.report.Report;
import org.yarndeadline.benchmarks.report.WorkloadCase;
import org.yarndeadline.benchmarks.sim.HeartbeatMode;
import org.yarndeadline.benchmarks.studies.PoliciesCommand;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Workload;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Runs each selected workload under each selected scheduler and prints a report. */
@Command(
    name = "compare",
    sortOptions = false,
    subcommands = PoliciesCommand.class,
    description = "Replays a workload under this scheduler and its peers, in simulated time.")
public final class CompareCommand implements Callable<Integer> {
  private static final int MAX_PARALLELISM = 256;

  @Spec private @Nullable CommandSpec spec;

  @ParentCommand private LogFile.@Nullable Owner parentCommand;

  @Mixin private final WorkloadOptions workloadOptions = new WorkloadOptions();

  @Option(
      names = "--scheduler",
      split = ",",
      paramLabel = "NAME",
      description =
          "${COMPLETION-CANDIDATES}. Default: current, ours and three peers; all for a named scenario or the suite; with --baseline only ours.")
  private List<SchedulerUnderTest> schedulers = List.of();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description =
          "A Hadoop, plugin or Spark setting for the schedulers that run. May be repeated.")
  private Map<String, String> settings = Map.of();

  @Option(
      names = "--baseline",
      split = ",",
      paramLabel = "FILE",
      description = "Take the other schedulers' results from files saved with --json.")
  private List<Path> baselines = List.of();

  @Option(
      names = "--every-heartbeat",
      description = "Send even those heartbeats of full nodes that report nothing. Slower.")
  private boolean everyHeartbeat;

  @Mixin private final OutputFiles outputFiles = new OutputFiles();

  @Option(
      names = "--predictions",
      description = "Also show how well the scheduler predicted finishes and missed deadlines.")
  private boolean predictions;

  @Option(
      names = "--size-for",
      paramLabel = "PERCENT",
      description = "Also find the fewest nodes on which this share of the deadlines is met.")
  private @Nullable String sizeFor;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "The most runs at once. Default: one for each core and 2 GB of memory.")
  private int parallelism = SimulationPool.getDefaultParallelism();

  private final PredictionAccuracy predictionAccuracy = new PredictionAccuracy();

  @Override
  public Integer call() throws IOException {
    outputFiles.validatePaths(workloadOptions.getInputFiles());
    disableIrrelevantWarnings();
    SiteOptions.requireRange("--parallelism", parallelism, 1, MAX_PARALLELISM);
    double targetShare = sizeFor == null ? Double.NaN : ClusterSizeSearch.parseShare(sizeFor);
    Site site = workloadOptions.loadSite();
    List<WorkloadOptions.Selection> selections = workloadOptions.createSelections(site);
    List<Workload> builtWorkloads =
        selections.stream().map(selection -> selection.builder().build()).toList();
    if (sizeFor != null
        && builtWorkloads.stream().anyMatch(workload -> workload.autoscaling() != null)) {
      throw new InputException(
          "--size-for needs a cluster of fixed size, so it does not support the elastic scenario");
    }
    List<SchedulerUnderTest> selectedSchedulers = selectSchedulers();
    SettingsValidator.validateOverrides(settings, selectedSchedulers, builtWorkloads.getFirst());
    var baseline = new Baseline(baselines, selectedSchedulers);
    var reportBuilder = new ReportBuilder(settings, site);
    List<ClusterSizeSearch.SizedWorkload> workloads = new ArrayList<>();
    for (int index = 0; index < selections.size(); index++) {
      WorkloadOptions.Selection selection = selections.get(index);
      Workload workload = builtWorkloads.get(index);
      var workloadCase =
          WorkloadCase.of(selection.trace().name(), selection.scenario().name(), workload);
      reportBuilder.addWorkload(selection, workloadCase, workload);
      baseline.getRuns(workloadCase).forEach(savedRun -> reportBuilder.addRun(savedRun, List.of()));
      workloads.add(
          new ClusterSizeSearch.SizedWorkload(
              createTasks(workloadCase, workload, selectedSchedulers),
              new InfeasibleDeadlines(workload)));
    }
    PrintWriter err = getCommandLine().getErr();
    try (var pool = new SimulationPool(parallelism, err::println)) {
      runWorkloads(workloads, pool, reportBuilder);
      if (sizeFor != null) {
        var search = new ClusterSizeSearch(targetShare, workloads, pool, err);
        reportBuilder.addSizing(search.findClusterSizes(), search.buildChart());
      }
    }
    Report report =
        reportBuilder.buildReport(
            predictions ? List.of(predictionAccuracy.buildTable()) : List.of());
    getCommandLine().getOut().println(report.toText());
    getCommandLine().getOut().println(outputFiles.writeFiles(reportBuilder.buildResults(), report));
    if (parentCommand != null && Files.size(parentCommand.getLogFile().getPath()) > 0) {
      getCommandLine()
          .getErr()
          .println("Warnings were logged to " + parentCommand.getLogFile().getPath());
    }
    return CommandLine.ExitCode.OK;
  }

  /** These loggers always warn about features that a simulation does not use. */
  static void disableIrrelevantWarnings() {
    Stream.of(MBeans.class, NativeCodeLoader.class)
        .forEach(source -> Logger.getLogger(source).setLevel(Level.ERROR));
  }

  private List<SimulationTask> createTasks(
      WorkloadCase workloadCase, Workload workload, List<SchedulerUnderTest> selectedSchedulers) {
    HeartbeatMode mode =
        everyHeartbeat ? HeartbeatMode.EVERY : HeartbeatMode.selectForWorkload(workload);
    return selectedSchedulers.stream()
        .map(scheduler ->
            new SimulationTask(workloadCase, workload, scheduler, settings, mode, predictions))
        .toList();
  }

  /** Runs all tasks, and collects their results in the order of the tasks. */
  private void runWorkloads(
      List<ClusterSizeSearch.SizedWorkload> workloads,
      SimulationPool pool,
      ReportBuilder reportBuilder)
      throws IOException {
    Deque<CompletableFuture<SimulationTask.Result>> results = new ArrayDeque<>();
    workloads.forEach(workload -> workload.tasks().forEach(task -> results.add(pool.submit(task))));
    int taskCount = results.size();
    for (ClusterSizeSearch.SizedWorkload workload : workloads) {
      for (SimulationTask task : workload.tasks()) {
        SimulationTask.Result result = SimulationPool.await(results.remove());
        predictionAccuracy.addRun(task.workloadCase(), task.scheduler(), result.forecasts());
        workload.infeasible().removeMet(result.outcomes());
        reportBuilder.addRun(result.run(), result.outcomes());
        outputFiles.addRun(result.run(), result.outcomes());
        getCommandLine()
            .getErr()
            .printf(
                Locale.ROOT,
                "[%d/%d] %s, %s (%.1f s): %s%n",
                taskCount - results.size(),
                taskCount,
                task.workloadCase().formatLabel(),
                task.scheduler(),
                result.seconds(),
                result.run().formatSummary());
      }
      reportBuilder.addInfeasibleDeadlines(
          workload.tasks().getFirst().workloadCase(), workload.infeasible());
    }
  }

  private List<SchedulerUnderTest> selectSchedulers() {
    if (!schedulers.isEmpty()) {
      return schedulers.stream().distinct().toList();
    }
    if (sizeFor != null) {
      return List.of(SchedulerUnderTest.CURRENT, SchedulerUnderTest.DEADLINE);
    }
    if (baselines.isEmpty() && !workloadOptions.isBenchmark()) {
      return List.of(
          SchedulerUnderTest.CURRENT,
          SchedulerUnderTest.CAPACITY_EDF,
          SchedulerUnderTest.FAIR,
          SchedulerUnderTest.DEADLINE,
          SchedulerUnderTest.CAPACITY_EDF_PREEMPT,
          SchedulerUnderTest.DEADLINE_PREEMPT);
    }
    return Stream.of(SchedulerUnderTest.values())
        .filter(scheduler -> baselines.isEmpty() || scheduler.isDeadlineScheduler())
        .filter(scheduler -> workloadOptions.hasMix() || !scheduler.usesPreemption())
        .toList();
  }

  private CommandLine getCommandLine() {
    return requireNonNull(spec).commandLine();
  }
}
