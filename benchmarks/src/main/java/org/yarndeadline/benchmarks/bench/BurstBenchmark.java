package org.yarndeadline.benchmarks.bench;

import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.yarn.report.RoundLog;

/** Measures a large empty cluster in which all jobs send their requests simultaneously. */
final class BurstBenchmark {
  private static final LoadSpec LOAD = new LoadSpec(12_500, 1_000, 20, 150, 600);
  private static final int MAX_SECONDS = 30;

  /** The fraction of tasks that may still be pending at the end, waiting for better locality. */
  private static final double MAX_PENDING_FRACTION = 0.01;

  private record Result(
      int taskCount, HarnessCounters totals, Optional<RoundLog.Entry> firstRound) {}

  private BurstBenchmark() {}

  static Table measure(BenchmarkRunner runner) {
    return new ResultTableBuilder<>(
            "All at once: " + runner.getLabel(LOAD),
            runner.runTrial(LOAD, BurstBenchmark::runTrial))
        .addRow("Tasks asked for", "%,.0f", run -> run.taskCount)
        .addRow(
            "First round: tasks placed",
            "%,.0f",
            run -> getFirstRoundMetric(run, RoundLog.Entry::allocationCount))
        .addRow(
            "  planned in, ms",
            "%,.0f",
            run -> getFirstRoundMetric(run, RoundLog.Entry::planNanos) / 1e6)
        .addRow(
            "  of that in the solver, ms",
            "%,.0f",
            run -> getFirstRoundMetric(run, RoundLog.Entry::solveNanos) / 1e6)
        .addRow("Scheduler CPU to grant 99%, ms", "%,.0f", run -> run.totals.schedulerNanos() / 1e6)
        .addRow("Node-local", "%.0f%%", run -> run.totals.getNodeLocalPercent())
        .build();
  }

  private static double getFirstRoundMetric(Result run, ToDoubleFunction<RoundLog.Entry> metric) {
    return run.firstRound.stream().mapToDouble(metric).findAny().orElse(Double.NaN);
  }

  private static Result runTrial(BenchmarkHarness harness) {
    harness.startAms();
    harness.heartbeatAllAms();
    int taskCount = harness.getPendingTaskCount();
    // The requests are millions of young-generation objects. Collect now, so that their first GC
    // does not fall in the measured round.
    System.gc();
    var rounds = new RoundCollector(harness);
    HarnessCounters totals =
        harness.measure(() -> {
          for (int second = 0;
              second < MAX_SECONDS
                  && harness.getPendingTaskCount() > MAX_PENDING_FRACTION * taskCount;
              second++) {
            harness.runSeconds(1);
            rounds.collectNewRounds();
          }
          harness.heartbeatAllAms();
        });
    return new Result(taskCount, totals, rounds.getRounds().stream().findFirst());
  }
}
