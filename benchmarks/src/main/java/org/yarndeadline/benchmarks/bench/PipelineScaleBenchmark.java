package org.yarndeadline.benchmarks.bench;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.math3.stat.StatUtils;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.pipeline.PipelineDag;
import org.yarndeadline.pipeline.StartHistory;

/**
 * Measures the cost of tracking thousands of daily pipelines and reserving capacity for their next
 * runs.
 */
final class PipelineScaleBenchmark {
  private static final int PIPELINE_COUNT = 5_000;
  private static final int STAGE_COUNT = 20;
  private static final int HISTORY_DAYS = 14;
  private static final long DAY_MS = 86_400_000;
  private static final int STAGE_MS = 120_000;
  private static final int MEASUREMENT_SECONDS = 120;

  private record Phase(double heapMb, double medianMs, double p99Ms) {}

  private record Result(Phase withoutPipelines, Phase withPipelines) {}

  private PipelineScaleBenchmark() {}

  static Table measure(BenchmarkRunner runner) {
    return new ResultTableBuilder<>(
            "Daily pipelines of 20 stages, beside " + runner.getLabel(LoadSpec.MEDIUM),
            runner.runTrial(LoadSpec.MEDIUM, harness -> runTrial(harness, runner)))
        .addRow("Pipelines", "%,.0f", _ -> Math.ceil(PIPELINE_COUNT * runner.scale()))
        .addRow(
            "Their heap, MB",
            "%,.0f",
            run -> run.withPipelines.heapMb - run.withoutPipelines.heapMb)
        .addRow("Round without them, median ms", "%.1f", run -> run.withoutPipelines.medianMs)
        .addRow("  p99", "%.1f", run -> run.withoutPipelines.p99Ms)
        .addRow("Round with them, median ms", "%.1f", run -> run.withPipelines.medianMs)
        .addRow("  p99", "%.1f", run -> run.withPipelines.p99Ms)
        .build();
  }

  private static Result runTrial(BenchmarkHarness harness, BenchmarkRunner runner) {
    int seconds = (int) Math.ceil(MEASUREMENT_SECONDS * runner.scale());
    harness.startAms();
    harness.heartbeatAllAms();
    harness.fillCluster();
    harness.runSeconds(seconds / 2);
    Phase withoutPipelines = measurePhase(harness, seconds);
    int pipelineCount = (int) Math.ceil(PIPELINE_COUNT * runner.scale());
    int queueCount = LoadSpec.MEDIUM.withScale(runner.scale()).queues();
    long nowMs = harness.clock.getTime();
    SchedulerInternals.getClusterIndex(harness)
        .getPipelines()
        .restoreDags(
            IntStream.range(0, pipelineCount)
                .mapToObj(number ->
                    createPipelineDag(
                        number, number % queueCount, nowMs - DAY_MS * number / pipelineCount))
                .toList());
    harness.runSeconds(1);
    return new Result(withoutPipelines, measurePhase(harness, seconds));
  }

  private static Phase measurePhase(BenchmarkHarness harness, int seconds) {
    var rounds = new RoundCollector(harness);
    for (int second = 0; second < seconds; second++) {
      harness.runSeconds(1);
      rounds.collectNewRounds();
    }
    double[] roundTimesMs =
        rounds.getRounds().stream().mapToDouble(round -> round.nanos() / 1e6).toArray();
    System.gc();
    return new Phase(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 0x1p20,
        StatUtils.percentile(roundTimesMs, 50),
        StatUtils.percentile(roundTimesMs, 99));
  }

  /** Creates a linear DAG of Spark jobs that each use 20 GB. */
  private static PipelineDag createPipelineDag(int number, int leafIndex, long lastStartMs) {
    List<PipelineDag.Stage> stages =
        IntStream.range(0, STAGE_COUNT)
            .mapToObj(stageIndex ->
                new PipelineDag.Stage(
                    "pipeline" + number + "-step" + stageIndex,
                    Framework.EXECUTORS,
                    "root.leaf" + leafIndex,
                    Partition.DEFAULT,
                    new Profile(4, STAGE_MS, 20_480.0 * STAGE_MS, STAGE_MS, 0, 0, 0, 0.02, 0),
                    ResourceMix.MEMORY,
                    (1L << stageIndex) - 1,
                    5_000,
                    0))
            .toList();
    return new PipelineDag(
        new PipelineDag.Key("user" + leafIndex + "-0", "pipeline" + number, /* singleJob= */ false),
        stages,
        new PipelineDag.Runs(
            new StartHistory(
                LongStream.range(1 - HISTORY_DAYS, 1)
                    .mapToObj(day -> lastStartMs + day * DAY_MS)
                    .toList()),
            2L * STAGE_COUNT * STAGE_MS,
            ""),
        Map.of());
  }
}
