package org.yarndeadline.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.EndedJob;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.model.Resources;
import org.yarndeadline.testing.JobSpecs;

/**
 * Tests the learned pipeline DAG and the predicted stages across failures, overlapping runs and
 * restarts.
 */
class PipelinesTest {
  private static final long MINUTE_MS = 60_000;
  private static final double PARALLELISM_MB = 10_240;

  private final Pipelines pipelines = new Pipelines();
  private final Map<String, Estimate> estimates = new HashMap<>();
  private long nowMs = Instant.parse("2027-01-05T00:00:00Z").toEpochMilli();
  private final Map<String, JobSpec> specsById = new HashMap<>();
  private long deadlineMs;
  private String runId = "";
  private int sequence;

  private static Profile createTenMinuteProfile() {
    return new Profile(
        1, 10 * MINUTE_MS, PARALLELISM_MB * 10 * MINUTE_MS, 10 * MINUTE_MS, 0, 0, 0, 0, 0);
  }

  private JobSpec createSpec(String stage) {
    return new JobSpec(
        "job" + ++sequence,
        sequence,
        "ann",
        Framework.EXECUTORS,
        stage,
        OptionalLong.empty(),
        1,
        JobSpec.Kind.BATCH,
        Optional.of(new PipelineStage("billing", runId, stage, false)),
        "",
        stage);
  }

  private String submitStage(String stage) {
    JobSpec spec = createSpec(stage);
    updateJob(spec);
    specsById.put(spec.id(), spec);
    estimates.put(spec.id(), Estimate.ofRun(createTenMinuteProfile(), Framework.EXECUTORS));
    return spec.id();
  }

  private void updateJob(JobSpec spec) {
    pipelines.updateJob(
        new Job(
            spec,
            "root.etl",
            nowMs,
            OptionalLong.of(deadlineMs),
            Job.Stage.RUNNING,
            0,
            1,
            Map.of(),
            List.of(),
            nowMs),
        Resources.of(1024 * 1024));
  }

  private void endJob(String id, boolean succeeded) {
    pipelines.onJobEnded(
        new EndedJob(
            specsById.get(id), "root.etl", OptionalLong.of(deadlineMs), 0, nowMs, succeeded),
        succeeded ? createTenMinuteProfile() : null);
  }

  /** Runs {@code stages} concurrently. */
  private void runStages(boolean succeed, String... stages) {
    List<String> jobs = Stream.of(stages).map(this::submitStage).toList();
    advanceAndPlan(10);
    jobs.forEach(job -> endJob(job, succeed));
    advanceAndPlan(0);
  }

  /**
   * Starts a run with a deadline in one hour, and executes {@code steps} such as {@code "a b+c"},
   * where {@code +} joins concurrent stages.
   */
  private void runPipeline(String steps) {
    advanceAndPlan(200 + 37L * sequence);
    deadlineMs = nowMs + 60 * MINUTE_MS;
    for (String step : steps.split(" ", -1)) {
      runStages(true, step.split("\\+"));
    }
  }

  private List<PipelineRunPlan> advanceAndPlan(long minutes) {
    nowMs += minutes * MINUTE_MS;
    return pipelines.planRuns(
        new PipelineRunPlanner(nowMs, estimates, (_, _) -> PARALLELISM_MB), nowMs);
  }

  private PipelineRunPlan getLatestRun() {
    return advanceAndPlan(0).stream().filter(PipelineRunPlan::hasStarted).toList().getLast();
  }

  private static String describeRun(PipelineRunPlan run) {
    return run.stages().stream()
        .map(stage ->
            stage.name()
                + stage.parents()
                + stage.state().name().charAt(0)
                + stage.state().name().charAt(1))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a chain | a b c | a[]SU b[0]EX c[0, 1]EX
          branches | a b+c d | a[]SU b[0]EX c[0]EX d[0, 1, 2]EX
          an order that was chance | a b c; a b+c | a[]SU b[0]EX c[0]EX
          a stage added | a c; a b c | a[]SU b[0]EX c[0, 1]EX
          a stage skipped once | a b c; a c | a[]SU b[0]EX c[0, 1]EX
          a stage removed | a b c; a c; a c | a[]SU c[0]EX
          a stage renamed | a b c; a x c; a x c | a[]SU x[0]EX c[0, 1]EX
          one name twice | a b b | a[]SU b[0]EX b 2[0, 1]EX
          """)
  void earlierRunsPredictRemainingStages(String caseName, String earlierRuns, String expected) {
    Stream.of(earlierRuns.split("; ")).forEach(this::runPipeline);

    runPipeline("a");

    assertThat(describeRun(getLatestRun())).as(caseName).isEqualTo(expected);
  }

  @Test
  void slackIsDividedAmongStagesExceptOnFirstRun() {
    deadlineMs = nowMs + 60 * MINUTE_MS;
    String first = submitStage("a");
    assertThat(getLatestRun().stages().getFirst().window().targetMs()).isZero();
    endJob(first, true);
    runPipeline("a b c");
    advanceAndPlan(500);

    deadlineMs = nowMs + 60 * MINUTE_MS;
    submitStage("a");

    assertThat(getLatestRun().stages())
        .extracting(stage -> Math.round(stage.window().targetMs() / MINUTE_MS))
        .containsExactly(20L, 40L, 60L);
    assertThat(getLatestRun().stages())
        .extracting(stage -> Math.round(stage.window().latestMs() / MINUTE_MS))
        .containsExactly(40L, 50L, 60L);
  }

  @Test
  void aFailedStageIsExpectedAgainAndItsRetryIsTheSameStage() {
    runPipeline("a b c");
    runPipeline("a");

    runStages(false, "b");
    assertThat(describeRun(getLatestRun())).isEqualTo("a[]SU b[0]EX c[0, 1]EX");

    runStages(true, "b");
    assertThat(describeRun(getLatestRun())).isEqualTo("a[]SU b[0]SU c[0, 1]EX");
  }

  @Test
  void runningStageListsOnlyTheStagesThatDependOnIt() {
    runPipeline("a b+c d");
    runPipeline("a");
    submitStage("b");

    PipelineRunPlan run = getLatestRun();

    assertThat(run.listSuccessorIds(run.stages().get(1))).containsExactly(run.stages().get(3).id());
  }

  @Test
  void abandonedRunClosesWithoutChangingDag() {
    runPipeline("a b c");
    runPipeline("a");

    advanceAndPlan(6);
    assertThat(getLatestRun().isOpen()).isFalse();
    assertThat(getLatestRun().stoppedEarly()).isTrue();

    runPipeline("a");
    assertThat(describeRun(getLatestRun())).isEqualTo("a[]SU b[0]EX c[0, 1]EX");
  }

  @Test
  void backfillRunsAreSeparateAndDoNotDefinePeriod() {
    runPipeline("a b");
    advanceAndPlan(500);
    deadlineMs = nowMs + 600 * MINUTE_MS;

    for (int day = 0; day < 30; day++) {
      runId = "day" + day;
      submitStage("a");
      nowMs += 1_000;
    }

    assertThat(advanceAndPlan(0))
        .hasSize(30)
        .allMatch(runPlan -> describeRun(runPlan).equals("a[]RU b[0]EX"));
  }

  @Test
  void overlappingRunsAreDistinguishedByDeadline() {
    runPipeline("a b c");
    runPipeline("a b");
    deadlineMs += 20 * MINUTE_MS;

    submitStage("a");

    assertThat(advanceAndPlan(0))
        .extracting(PipelinesTest::describeRun)
        .containsExactly("a[]SU b[0]SU c[0, 1]EX", "a[]RU b[0]EX c[0, 1]EX");
  }

  @Test
  void aStageWithNoRunIdJoinsTheRunThatHasItsDeadline() {
    deadlineMs = nowMs + 60 * MINUTE_MS;
    runId = "0000001-oozie-w";
    submitStage("launcher");
    runId = "";

    submitStage("spark");

    assertThat(advanceAndPlan(0))
        .extracting(PipelinesTest::describeRun)
        .containsExactly("launcher[]RU spark[]RU");
  }

  @Test
  void jobRemovedFromPipelineByRefreshIsRemovedFromRun() {
    deadlineMs = nowMs + 60 * MINUTE_MS;
    String id = submitStage("a");

    updateJob(JobSpecs.of(id, 1, "ann", Framework.EXECUTORS, "a", OptionalLong.empty()));

    assertThat(advanceAndPlan(0)).isEmpty();
  }

  @Test
  void runResumesFromCompletedStagesAfterRestart() {
    runPipeline("a b c");
    advanceAndPlan(500);
    Pipelines restarted = new Pipelines();
    deadlineMs = nowMs + 50 * MINUTE_MS;

    restarted.restoreEndedStage(
        new EndedJob(
            createSpec("a"),
            "root.etl",
            OptionalLong.of(deadlineMs),
            nowMs - 10 * MINUTE_MS,
            nowMs,
            true),
        nowMs);
    restarted.restoreDags(pipelines.getDags());

    assertThat(
            restarted.planRuns(
                new PipelineRunPlanner(nowMs, estimates, (_, _) -> PARALLELISM_MB), nowMs))
        .extracting(PipelinesTest::describeRun)
        .containsExactly("a[]SU b[0]EX c[0, 1]EX");
  }

  @Test
  void stagesAreTopologicallySortedForRandomRuns() {
    Random random = new Random(1);
    for (int iteration = 0; iteration < 2_000; iteration++) {
      if (random.nextInt(5) == 0) {
        deadlineMs = nowMs + random.nextInt(120) * MINUTE_MS;
      }
      runStages(
          random.nextInt(6) > 0,
          random
              .ints(1 + random.nextInt(3), 0, 90)
              .mapToObj(name -> "s" + name)
              .toArray(String[]::new));
      for (PipelineRunPlan runPlan : advanceAndPlan(random.nextInt(8))) {
        for (int index = 0; index < runPlan.stages().size(); index++) {
          int stageIndex = index;
          assertThat(runPlan.stages().get(stageIndex).parents())
              .allMatch(parent -> parent < stageIndex);
          assertThat(runPlan.stages().get(stageIndex).window().targetMs()).isNotNaN();
        }
      }
    }
    assertThat(pipelines.getDags().getFirst().stages()).hasSizeBetween(1, PipelineDag.MAX_STAGES);
  }
}
