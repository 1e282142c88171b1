package org.yarndeadline.benchmarks.bench;

import org.yarndeadline.benchmarks.report.Table;

/** Measures CPU time when there is nothing to allocate. Nodes and AMs still send heartbeats. */
final class IdleBenchmark {
  private static final int MEASUREMENT_SECONDS = 60;
  private static final double LONG_TASK_SECONDS = 1e6;

  private record Result(HarnessCounters idle, HarnessCounters full) {}

  private IdleBenchmark() {}

  static Table measure(BenchmarkRunner runner) {
    LoadSpec load = LoadSpec.MEDIUM.withTasks(LoadSpec.MEDIUM.tasks(), LONG_TASK_SECONDS);
    return new ResultTableBuilder<>(
            "At rest: " + runner.getLabel(load), runner.runTrial(load, IdleBenchmark::runTrial))
        .addRow("No job: share of a core", "%.2f%%", run -> run.idle.getCpuPercent())
        .addRow("Full, nothing ends: share of a core", "%.2f%%", run -> run.full.getCpuPercent())
        .build();
  }

  private static Result runTrial(BenchmarkHarness harness) {
    HarnessCounters idle = measureSteadyState(harness);
    harness.startAms();
    harness.heartbeatAllAms();
    harness.fillCluster();
    return new Result(idle, measureSteadyState(harness));
  }

  private static HarnessCounters measureSteadyState(BenchmarkHarness harness) {
    harness.runSeconds(MEASUREMENT_SECONDS);
    return harness.measure(() -> harness.runSeconds(MEASUREMENT_SECONDS));
  }
}
