package org.yarndeadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/**
 * Measures CPU time per used container, while a cluster fills and in steady state with a backlog.
 */
final class ThroughputBenchmark {
  /** Longer than most tasks, so that completions are spread evenly when the measurement starts. */
  private static final int RAMP_UP_SECONDS = 20;

  /** The sample size at which results are reproducible within a few percent. */
  private static final int STEADY_CONTAINERS = 40_000;

  /** The CPU time limit that truncates a slow scheduler's run. */
  private static final double MAX_CPU_SECONDS = 5;

  private static final LoadSpec WARM_UP = new LoadSpec(400, 200, 20, 200, 8);

  /**
   * Code that runs once per round is JIT-compiled only after thousands of rounds, about an hour on
   * a real cluster.
   */
  private static final int WARM_UP_SECONDS = 2_500;

  private static final LoadSpec WARM_UP_ROUNDS = new LoadSpec(24, 12, 4, 200, 16);
  private static final LoadSpec SCALING_BASE = new LoadSpec(200, 100, 20, 1_000, 16);

  private record Result(HarnessCounters filling, HarnessCounters steady, double utilization) {}

  private ThroughputBenchmark() {}

  /**
   * Triggers JIT compilation of the hot code. FairScheduler's is a few loops, which its fill phase
   * warms up.
   */
  static void warmUp(BenchmarkRunner runner) {
    runner.runTrial(WARM_UP, harness -> runTrial(harness, runner));
    runner.runTrial(
        WARM_UP_ROUNDS,
        harness -> {
          harness.startAms();
          harness.heartbeatAllAms();
          return harness.runSeconds((int) (WARM_UP_SECONDS * runner.scale()), MAX_CPU_SECONDS);
        });
  }

  static Table measure(BenchmarkRunner runner, LoadSpec load) {
    return new ResultTableBuilder<>(runner.getLabel(load), measureMedians(runner, load))
        .addRow(
            "Filling: scheduler µs per container",
            "%.1f",
            run -> run.filling.getSchedulerMicrosPerContainer())
        .addRatioRow("  over ours", run -> run.filling.getSchedulerMicrosPerContainer())
        .addRow("  node-local", "%.0f%%", run -> run.filling.getNodeLocalPercent())
        .addRow(
            "Steady: scheduler µs per container",
            "%.1f",
            run -> run.steady.getSchedulerMicrosPerContainer())
        .addRatioRow("  over ours", run -> run.steady.getSchedulerMicrosPerContainer())
        .addRow(
            "  allocate µs per container",
            "%.1f",
            run -> run.steady.getAllocateMicrosPerContainer())
        .addRatioRow(
            "  both, over ours",
            run ->
                run.steady.getSchedulerMicrosPerContainer()
                    + run.steady.getAllocateMicrosPerContainer())
        .addRow("  node-local", "%.0f%%", run -> run.steady.getNodeLocalPercent())
        .addRow(
            "  handed back, per 100 used",
            "%.1f",
            run -> 100.0 * run.steady.releasedCount() / run.steady.usedCount())
        .addRow("  containers a second", "%,.0f", run -> run.steady.getContainersPerSecond())
        .addRow("  containers measured", "%,.0f", run -> (double) run.steady.usedCount())
        .addRow("  cluster busy at the end", "%.1f%%", run -> 100 * run.utilization)
        .build();
  }

  /** Measures the steady-state cost with ten times the nodes, the jobs or the backlog. */
  static Table measureScaling(BenchmarkRunner runner) {
    LoadSpec base = SCALING_BASE;
    Map<String, LoadSpec> tenfoldLoads = new LinkedHashMap<>();
    tenfoldLoads.put(
        "nodes",
        new LoadSpec(
            10 * base.nodes(), base.jobs(), base.queues(), base.tasks(), base.taskSeconds()));
    tenfoldLoads.put(
        "jobs",
        new LoadSpec(
            base.nodes(), 10 * base.jobs(), base.queues(), base.tasks() / 10, base.taskSeconds()));
    tenfoldLoads.put("backlog", base.withTasks(10 * base.tasks(), base.taskSeconds()));
    Map<SchedulerUnderTest, Map<LoadSpec, Double>> costs = new LinkedHashMap<>();
    for (LoadSpec load : Stream.concat(Stream.of(base), tenfoldLoads.values().stream()).toList()) {
      measureMedians(runner, load)
          .forEach((scheduler, run) ->
              costs
                  .computeIfAbsent(scheduler, key -> new HashMap<>())
                  .put(load, run.steady.getSchedulerMicrosPerContainer()));
    }
    var tableBuilder =
        new ResultTableBuilder<>("Scaling from " + runner.getLabel(base), costs)
            .addRow(
                "Steady: scheduler µs per container",
                "%.1f",
                cost -> requireNonNull(cost.get(base)));
    tenfoldLoads.forEach((dimension, load) ->
        tableBuilder.addRow(
            "  with ten times the " + dimension,
            "%.2fx",
            cost -> requireNonNull(cost.get(load)) / requireNonNull(cost.get(base))));
    return tableBuilder.build();
  }

  /**
   * Interleaves the schedulers' runs, so that a temporary slowdown of the machine affects all of
   * them.
   */
  private static Map<SchedulerUnderTest, Result> measureMedians(
      BenchmarkRunner runner, LoadSpec load) {
    Map<SchedulerUnderTest, List<Result>> runs = new LinkedHashMap<>();
    for (int iteration = 0; iteration < runner.repeats(); iteration++) {
      runner
          .runTrial(load, harness -> runTrial(harness, runner))
          .forEach((scheduler, run) ->
              runs.computeIfAbsent(scheduler, key -> new ArrayList<>()).add(run));
    }
    Map<SchedulerUnderTest, Result> medians = new LinkedHashMap<>();
    runs.forEach((scheduler, results) ->
        medians.put(
            scheduler,
            new Result(
                selectMedian(results, Result::filling).filling,
                selectMedian(results, Result::steady).steady,
                selectMedian(results, Result::steady).utilization)));
    return medians;
  }

  private static Result selectMedian(List<Result> runs, Function<Result, HarnessCounters> phase) {
    return runs.stream()
        .sorted(
            Comparator.comparingDouble(run -> phase.apply(run).getSchedulerMicrosPerContainer()))
        .toList()
        .get(runs.size() / 2);
  }

  private static Result runTrial(BenchmarkHarness harness, BenchmarkRunner runner) {
    harness.startAms();
    harness.heartbeatAllAms();
    HarnessCounters filling = harness.measure(harness::fillCluster);
    harness.runSeconds(RAMP_UP_SECONDS, MAX_CPU_SECONDS);
    double containersPerSecond =
        LoadSpec.SLOTS_PER_NODE * harness.load.nodes() / harness.load.taskSeconds();
    int seconds = (int) Math.ceil(STEADY_CONTAINERS * runner.scale() / containersPerSecond);
    return new Result(
        filling, harness.runSeconds(seconds, MAX_CPU_SECONDS), harness.getUtilization());
  }
}
