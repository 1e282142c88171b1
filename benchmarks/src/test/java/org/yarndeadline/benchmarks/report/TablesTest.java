package org.yarndeadline.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.PipelineStage;
import org.yarndeadline.benchmarks.workload.Stage;

class TablesTest {
  @Test
  void comparesEachMetricWithItsBestBaseline() {
    List<Run> runs =
        List.of(
            createRun("fair", "a", 10, 90), createRun("fair", "b", 2, 90),
            createRun("fifo", "a", 20, 97), createRun("fifo", "b", 1, 97),
            createRun("deadline", "a", 2, 96.5), createRun("deadline", "b", 2, 96.5));

    List<Table> tables = Tables.buildAll(runs);

    assertThat(tables.get(tables.size() - 1).rows())
        .contains(
            List.of("Late jobs", "2.0%", "6.0%", "fair", "0.33x"),
            List.of("Node-local maps", "96.5%", "97.0%", "fifo", "-0.5 points"),
            List.of("Late jobs, b", "2.0%", "1.0%", "fifo", "2.00x"));
  }

  @Test
  void weightingBySizeShowsALargeLateJob() {
    List<JobOutcome> outcomes = List.of(createOutcome(1, 100), createOutcome(9, 200));

    assertThat(Measure.LATE_JOBS.compute(outcomes, "")).isEqualTo(50);
    assertThat(Measure.LATENESS.compute(outcomes, "")).isEqualTo(50);
    assertThat(Measure.WEIGHTED_LATENESS.compute(outcomes, "")).isEqualTo(90);
    assertThat(Measure.TURNAROUND_WITHOUT_DEADLINE.compute(outcomes, "")).isNaN();
  }

  @Test
  void scoresEachPipelineRunOnceAndExcludesWarmUpRuns() {
    List<JobOutcome> scored =
        Scoring.selectScoredOutcomes(
            List.of(
                createStageOutcome(0, 0, 500, 9),
                createStageOutcome(1, 0, 1050, 1),
                createStageOutcome(1, 1, 1130, 0),
                createStageOutcome(2, 0, 2040, 0),
                createStageOutcome(2, 1, 2090, 0)));

    assertThat(Measure.LATE_JOBS.compute(scored, "")).isEqualTo(50);
    assertThat(Measure.LATENESS.compute(scored, "")).isEqualTo(15);
    assertThat(Measure.TURNAROUND.compute(scored, "")).isEqualTo(110);
    assertThat(Measure.WORK_LOST.compute(scored, "")).isEqualTo(2.5);
  }

  @Test
  void deadlineSchedulerWithPreemptionIsNotABaseline() {
    List<Run> runs =
        List.of(
            createRun("fair", "a", 10, 90),
            createRun("deadline", "a", 4, 90),
            createRun("deadline-preempt", "a", 1, 90));

    assertThat(PeerComparison.of(Measure.LATE_JOBS, SchedulerUnderTest.DEADLINE, runs))
        .isEqualTo(new PeerComparison(Measure.LATE_JOBS, 4, "fair", 10));
  }

  @Test
  void preemptionIsComparedOnlyWithPeersThatPreempt() {
    List<Run> runs =
        List.of(
            createRun("fair", "a", 10, 90),
            createRun("capacity-expert", "a", 2, 90),
            createRun("fair-preempt", "a", 12, 90),
            createRun("deadline", "a", 4, 90),
            createRun("deadline-preempt", "a", 1, 90));

    assertThat(PeerComparison.of(Measure.LATE_JOBS, SchedulerUnderTest.DEADLINE, runs).bestPeer())
        .isEqualTo("fair");
    assertThat(
            PeerComparison.of(Measure.LATE_JOBS, SchedulerUnderTest.DEADLINE_PREEMPT, runs)
                .bestPeer())
        .isEqualTo("capacity-expert");
  }

  /** The standard error is 2 / sqrt(3), and Student's t for two degrees of freedom is 4.303. */
  @Test
  void confidenceIntervalIsOverSeeds() {
    List<Run> runs =
        IntStream.rangeClosed(1, 3)
            .mapToObj(seed ->
                new Run(
                    new WorkloadCase("trace", seed, "spark", "base", 90, 1, ""),
                    "fair",
                    Map.of(),
                    Map.of(Measure.LATE_JOBS, 2.0 * seed),
                    1,
                    List.of(),
                    List.of()))
            .toList();

    assertThat(Tables.buildAll(runs).getFirst().toMarkdown())
        .contains("### All schedulers (spark)", "| fair | 4.0% ± 5.0 |");
  }

  /**
   * Creates the outcome of a stage of size 10, in a pipeline with a period of 1000 s and a relative
   * deadline of 100 s.
   */
  private static JobOutcome createStageOutcome(
      int runIndex, int index, double finishSeconds, double lostGigabyteSeconds) {
    var jobStructure = new JobStructure(JobKind.RIGID, Stage.NONE, Stage.NONE, 0, 0);
    var pipelineStage = new PipelineStage("billing", runIndex, index, List.of(), 0, runIndex > 0);
    var job =
        new Job(
            1,
            "job",
            "ann",
            "etl",
            jobStructure,
            1000.0 * runIndex,
            100L,
            50,
            10,
            new Job.DeclaredValues(100L, null, null),
            pipelineStage,
            null);
    return new JobOutcome(
        job, 1, 0, 0, finishSeconds, new JobOutcome.MapTotals(0, 0, 0, 0), 0, lostGigabyteSeconds);
  }

  private static JobOutcome createOutcome(double size, double finishSeconds) {
    var jobStructure = new JobStructure(JobKind.RIGID, Stage.NONE, Stage.NONE, 0, 0);
    var job =
        new Job(
            1,
            "job",
            "ann",
            "etl",
            jobStructure,
            0,
            100L,
            50,
            size,
            new Job.DeclaredValues(100L, null, null),
            null,
            null);
    return new JobOutcome(job, 1, 0, 0, finishSeconds, new JobOutcome.MapTotals(0, 0, 0, 0), 0, 0);
  }

  private static Run createRun(
      String scheduler, String scenario, double latePercent, double nodeLocalPercent) {
    return new Run(
        new WorkloadCase("trace", 1, scenario, "base", 90, 1, ""),
        scheduler,
        Map.of(),
        Map.of(Measure.LATE_JOBS, latePercent, Measure.NODE_LOCAL_MAPS, nodeLocalPercent),
        1,
        List.of(),
        List.of());
  }
}
