package org.yarndeadline.benchmarks.bench;

import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.testkit.rm.Submission;

/** Measures the CPU time of user and operator actions, and of recovery after a restart. */
final class OperationsBenchmark {
  /** The number of samples of a cheap operation; the median is reported. */
  private static final int REPEATS = 5;

  private static final double WARM_UP_SCALE = 0.5;

  private record Result(
      double submitMicros,
      double allStartedMs,
      double firstCallMicros,
      double noOpCallMicros,
      double refreshMs,
      double addNodeMs) {}

  private OperationsBenchmark() {}

  static List<Table> measure(BenchmarkRunner runner, LoadSpec baseLoad) {
    LoadSpec load = baseLoad.withTasks(baseLoad.tasks(), 1e6);
    // Warm up, so that the first scheduler's result excludes JIT compilation of Hadoop's recovery
    // code.
    runner.runTrial(load.withScale(WARM_UP_SCALE), OperationsBenchmark::measureRecoveryMs);
    return List.of(
        new ResultTableBuilder<>(
                "CPU time with " + runner.getLabel(load),
                runner.runTrial(load, OperationsBenchmark::runTrial))
            .addRow("A submission, in the scheduler, µs", "%,.0f", Result::submitMicros)
            .addRow(
                "All submitted at once, until each has its AM, ms", "%,.0f", Result::allStartedMs)
            .addRow("A master's first allocate, µs", "%,.0f", Result::firstCallMicros)
            .addRow("An allocate that changes nothing, µs", "%.1f", Result::noOpCallMicros)
            .addRow("refreshQueues, ms", "%,.1f", Result::refreshMs)
            .addRow("A node joining, ms", "%,.1f", Result::addNodeMs)
            .build(),
        new ResultTableBuilder<>(
                "Recovery with " + runner.getLabel(load),
                runner.runTrial(load, OperationsBenchmark::measureRecoveryMs))
            .addRow("All jobs, and a second of heartbeats: CPU ms", "%,.0f", ms -> ms)
            .build());
  }

  private static Result runTrial(BenchmarkHarness harness) {
    double jobCount = harness.load.jobs();
    HarnessCounters submissions = harness.measure(harness::submitAll);
    HarnessCounters starts = harness.measure(harness::awaitAms);
    HarnessCounters firstCalls = harness.measure(harness::heartbeatAllAms);
    var resourceNames = new ResourceNameTable(harness.load.nodes() + REPEATS);
    return new Result(
        submissions.schedulerNanos() / 1e3 / jobCount,
        (submissions.schedulerNanos() + starts.schedulerNanos()) / 1e6,
        firstCalls.allocateNanos() / 1e3 / jobCount,
        measureMedian(iteration -> harness.measure(harness::heartbeatAllAms).allocateNanos())
            / 1e3
            / jobCount,
        measureMedian(iteration -> CpuMeter.measureNanos(() -> harness.refreshQueues(Map.of())))
            / 1e6,
        measureMedian(iteration -> {
          harness.rm.addNode(
              new HarnessNode(harness.load.nodes() + iteration, resourceNames, harness.rm).node);
          return harness.measure(harness::drainEvents).schedulerNanos();
        })
            / 1e6);
  }

  /**
   * The ResourceManager passes recovered jobs to the scheduler synchronously, so its CPU time is
   * included.
   */
  private static double measureRecoveryMs(BenchmarkHarness harness) {
    List<Submission> jobs =
        IntStream.range(0, harness.load.jobs())
            .mapToObj(jobIndex -> harness.load.createSubmission(jobIndex + 1, jobIndex))
            .toList();
    long nanos =
        CpuMeter.measureNanos(() -> {
          try {
            harness.rm.recover(jobs);
          } catch (Exception e) {
            throw new IllegalStateException("recovery failed", e);
          }
          harness.runSeconds(1);
        });
    int recoveredCount = harness.rm.getScheduler().getSchedulerApplications().size();
    if (recoveredCount != jobs.size()) {
      throw new IllegalStateException(
          recoveredCount + " of " + jobs.size() + " jobs were recovered");
    }
    return nanos / 1e6;
  }

  private static double measureMedian(IntToLongFunction nanos) {
    return StatUtils.percentile(
        IntStream.range(0, REPEATS).mapToLong(nanos).asDoubleStream().toArray(), 50);
  }
}
