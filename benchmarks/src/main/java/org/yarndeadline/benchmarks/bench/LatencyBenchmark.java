package org.yarndeadline.benchmarks.bench;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.yarn.report.RoundLog;

/**
 * Measures the largest cluster in real time, with rounds on their own thread. Requires an otherwise
 * idle machine.
 */
final class LatencyBenchmark {
  /** The time after which tasks complete at their steady-state rate. */
  private static final int RAMP_UP_SECONDS = 45;

  private static final int MEASUREMENT_SECONDS = 40;

  /**
   * Time for the round thread to start, and after the measurement for AMs to pull their
   * allocations.
   */
  private static final int MARGIN_SECONDS = 2;

  private record Result(
      int pendingTaskCount,
      double heapMb,
      HarnessCounters totals,
      List<RoundLog.Entry> rounds,
      LockProbe lockProbe,
      DescriptiveStatistics allocationLatencyMs) {
    double computeRoundPercentileMs(double percentile, Predicate<RoundLog.Entry> filter) {
      return StatUtils.percentile(
          rounds.stream().filter(filter).mapToDouble(round -> round.nanos() / 1e6).toArray(),
          percentile);
    }

    boolean ranWithoutGcPause(RoundLog.Entry round) {
      return !lockProbe.hasGcPauseBetween(round.atMs() - round.nanos() / 1_000_000, round.atMs());
    }
  }

  private LatencyBenchmark() {}

  static Table measure(BenchmarkRunner runner) {
    return new ResultTableBuilder<>(
            "In real time: " + runner.getLabel(LoadSpec.LARGE),
            runner.runTrial(LoadSpec.LARGE, harness -> runTrial(harness, runner)))
        .addRow("Pending tasks", "%,.0f", run -> run.pendingTaskCount)
        .addRow("Live heap, with Hadoop's and the rig's, MB", "%,.0f", run -> run.heapMb)
        .addRow("Containers a second", "%,.0f", run -> run.totals.getContainersPerSecond())
        .addRow(
            "Scheduler µs per container",
            "%.1f",
            run -> run.totals.getSchedulerMicrosPerContainer())
        .addRow("Round, median ms", "%.1f", run -> run.computeRoundPercentileMs(50, round -> true))
        .addRow("  p99", "%.1f", run -> run.computeRoundPercentileMs(99, round -> true))
        .addRow(
            "  p99 outside garbage collections",
            "%.1f",
            run -> run.computeRoundPercentileMs(99, run::ranWithoutGcPause))
        .addRow("Longest wait for the lock, ms", "%.1f", run -> run.lockProbe.getMaxWaitMs())
        .addRow(
            "  outside garbage collections", "%.1f", run -> run.lockProbe.getMaxWaitExcludingGcMs())
        .addRow(
            "Free room to grant, median ms",
            "%,.0f",
            run -> run.allocationLatencyMs.getPercentile(50))
        .addRow("  p99", "%,.0f", run -> run.allocationLatencyMs.getPercentile(99))
        .addRow("Node-local", "%.0f%%", run -> run.totals.getNodeLocalPercent())
        .build();
  }

  private static Result runTrial(BenchmarkHarness harness, BenchmarkRunner runner) {
    harness.startAms();
    harness.heartbeatAllAms();
    harness.fillCluster();
    harness.runSeconds(RAMP_UP_SECONDS);
    System.gc();
    double heapMb = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 0x1p20;
    int pendingTaskCount = harness.getPendingTaskCount();
    harness.switchToRealTime();
    int marginSeconds = (int) Math.ceil(MARGIN_SECONDS * runner.scale());
    harness.runSeconds(marginSeconds);

    var rounds = new RoundCollector(harness);
    var latencyRecorder = new AllocationLatencyRecorder(harness);
    harness.setListener(latencyRecorder);
    HarnessCounters before = harness.getTotals();
    var probe = new LockProbe(SchedulerInternals.getReadLock(harness), harness.clock);
    try (probe) {
      for (int second = 0; second < MEASUREMENT_SECONDS * runner.scale(); second++) {
        harness.runSeconds(1);
        rounds.collectNewRounds();
      }
    }
    // The probe thread has terminated, so the totals exclude its CPU time.
    HarnessCounters totals = harness.getTotals().minus(before);
    long endMillis = System.currentTimeMillis();
    harness.runSeconds(marginSeconds);
    return new Result(
        pendingTaskCount,
        heapMb,
        totals,
        rounds.getRounds(),
        probe,
        new DescriptiveStatistics(latencyRecorder.computeLatenciesMs(endMillis)));
  }
}
