package org.yarndeadline.estimate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.DominantResource;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.NodeSpeed;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.testing.JobSpecs;

/** Tests remaining-work estimates for each job type, computed only from containers and requests. */
class EstimatorTest {
  private static final Resources GB = Resources.of(1024);
  private static final Resources CLUSTER = Resources.of(100 * 1024);

  private double progress;
  private final Estimator estimator = new Estimator(id -> progress);
  private final Deque<RunningTask> running = new ArrayDeque<>();
  private long nowMs = 1_000_000;
  private int jobCount;
  private JobSpec spec;
  private int pendingCount;

  private void submitJob(Framework framework, String name, long runtimeSeconds) {
    OptionalLong runtimeMs =
        runtimeSeconds == 0 ? OptionalLong.empty() : OptionalLong.of(1000 * runtimeSeconds);
    spec =
        JobSpecs.of(
            "job" + jobCount, jobCount++, "ann", framework, ProfileNames.of(name), runtimeMs);
    pendingCount = 0;
    estimator.onJobAdded(spec);
    estimator.onTaskStarted(createTask(Role.MASTER, "node"), CLUSTER);
  }

  private RunningTask createTask(Role role, String node) {
    return new RunningTask(
        nowMs, spec.id(), node, 1, role, GB, Locality.NODE, NodeSpeed.TYPICAL, nowMs);
  }

  private void startWorkers(int workerCount) {
    for (int worker = 0; worker < workerCount; worker++) {
      running.add(createTask(Role.WORKER, "node" + worker));
      estimator.onTaskStarted(running.getLast(), CLUSTER);
    }
    computeEstimate();
  }

  private void finishAllTasks() {
    while (!running.isEmpty()) {
      estimator.onTaskEnded(running.remove(), ContainerExit.EXITED, nowMs, CLUSTER);
    }
  }

  private void runJobToCompletion(Framework framework, String name, int workerCount, int seconds) {
    submitJob(framework, name, 0);
    startWorkers(workerCount);
    nowMs += 1000L * seconds;
    finishAllTasks();
    estimator.onJobSucceeded(spec.id(), nowMs);
    estimator.onJobRemoved(spec.id());
  }

  private Estimate computeEstimate() {
    List<Demand> demands =
        pendingCount == 0
            ? List.of()
            : List.of(
                new Demand(
                    1,
                    Role.WORKER,
                    GB,
                    DominantResource.NEITHER,
                    "",
                    true,
                    pendingCount,
                    List.of()));
    Job job =
        new Job(
            spec,
            "root.default",
            0,
            OptionalLong.empty(),
            Job.Stage.RUNNING,
            0,
            1,
            Map.of(),
            demands,
            0);
    Snapshot snapshot =
        new Snapshot(
            nowMs,
            new SettingValues(Map.of()).getSchedulerSettings(),
            CLUSTER,
            GB,
            List.of(),
            Map.of(),
            id -> List.of());
    return estimator.estimateJob(job, snapshot, (double) CLUSTER.memoryMb());
  }

  @Test
  void fluctuatingBacklogRemainsALowerBoundOnTheWorkLeft() {
    submitJob(Framework.EXECUTORS, "large", 0);
    pendingCount = 400;
    startWorkers(10);
    Random random = new Random(1);
    List<Estimate> estimates = new ArrayList<>();

    for (int step = 0; step < 300; step++) {
      // A wave of ten tasks takes ten minutes, and Spark's target wavers.
      nowMs += 20_000;
      pendingCount = 400 - step / 3 + random.nextInt(3) + (step < 200 ? 0 : 60);
      estimates.add(computeEstimate());
    }

    assertThat(estimates.subList(50, 300))
        .allSatisfy(estimate -> {
          assertThat(estimate.basis()).isEqualTo(Estimate.Basis.PROGRESS);
          assertThat(estimate.workMbMs() / (1024 * 600_000.0)).isBetween(300.0, 700.0);
        });
  }

  @ParameterizedTest
  @CsvSource({"0, RUNTIME_TAG", "120, HISTORY"})
  void runtimeTagThatContradictsTheRunsOutranksThemUnlessTheyHadItToo(
      long earlierTagSeconds, Estimate.Basis expectedBasis) {
    for (int run = 0; run < 3; run++) {
      submitJob(Framework.EXECUTORS, "tool", earlierTagSeconds);
      startWorkers(14);
      nowMs += 1_200_000;
      finishAllTasks();
      estimator.onJobSucceeded(spec.id(), nowMs);
    }

    submitJob(Framework.EXECUTORS, "tool", 120);

    assertThat(computeEstimate().basis()).isEqualTo(expectedBasis);
  }

  @Test
  void learnedUnderestimateLengthensTheJobAndDoesNotWidenIt() {
    submitJob(Framework.EXECUTORS, "fixed size", 600);
    startWorkers(10);
    Estimate before = computeEstimate();

    Estimate corrected = before.withScaledWork(2);

    assertThat(corrected.widthMb()).isEqualTo(before.widthMb());
    assertThat(corrected.timeLeftMs(corrected.widthMb())).isGreaterThan(1.9 * before.tailMs());
  }

  private double estimateStandaloneRemainingSeconds() {
    return computeEstimate().timeLeftMs((double) CLUSTER.memoryMb()) / 1000;
  }

  @ParameterizedTest
  @CsvSource({"100, 600", "50, 1200", "25, 2400"})
  void executorJobDurationIsInverselyProportionalToAvailableMemory(int gb, double seconds) {
    runJobToCompletion(Framework.EXECUTORS, "load", 100, 600);
    submitJob(Framework.EXECUTORS, "load", 0);
    pendingCount = 5_000;

    assertThat(computeEstimate().timeLeftMs(gb * 1024.0) / 1000).isCloseTo(seconds, within(5.0));
  }

  @ParameterizedTest
  @CsvSource({
    "load, 3, 0, HISTORY",
    "load, 3, 240, HISTORY",
    "load, 2, 240, RUNTIME_TAG",
    "arrow-spark, 3, 120, RUNTIME_TAG"
  })
  void runtimeTagOverridesSparseHistory(
      String name, int runCount, long tagSeconds, Estimate.Basis basis) {
    IntStream.range(0, runCount)
        .forEach(run -> runJobToCompletion(Framework.EXECUTORS, name, 10, 600));
    submitJob(Framework.EXECUTORS, name, tagSeconds);
    pendingCount = 10;

    assertThat(computeEstimate().basis()).isEqualTo(basis);
  }

  @Test
  void runsThatDisagreeLoseTheirWeightWhateverTheirName() {
    runJobToCompletion(Framework.EXECUTORS, "some tool", 20, 3_600);
    runJobToCompletion(Framework.EXECUTORS, "some tool", 4, 300);

    submitJob(Framework.EXECUTORS, "some tool", 0);

    assertThat(computeEstimate().basis()).isEqualTo(Estimate.Basis.PRIOR);
  }

  @Test
  void runtimeTagOverridesHighVarianceHistory() {
    IntStream.of(600, 200, 900, 300)
        .forEach(seconds -> runJobToCompletion(Framework.EXECUTORS, "load", 10, seconds));
    submitJob(Framework.EXECUTORS, "load", 120);
    pendingCount = 10;

    assertThat(estimateStandaloneRemainingSeconds()).isCloseTo(120, within(5.0));
  }

  @Test
  void versionOneProfileIsFallbackForNumberedStepsWithoutHistory() {
    Profile stored = new Profile(3, 600_000, 10 * 1024 * 600_000.0, 600_000, 1, 0, 1, 0, 0);
    estimator.restoreState(
        new EstimatorState(
            List.of(
                new EstimatorState.RecurringJob("ann", Framework.EXECUTORS, "etl-step#", stored)),
            List.of(),
            List.of(),
            List.of()),
        nowMs);
    runJobToCompletion(Framework.EXECUTORS, "etl-step1", 10, 60);

    submitJob(Framework.EXECUTORS, "etl-step1", 0);
    assertThat(estimateStandaloneRemainingSeconds()).isCloseTo(60, within(10.0));
    submitJob(Framework.EXECUTORS, "etl-step2", 0);
    assertThat(estimateStandaloneRemainingSeconds()).isCloseTo(600, within(10.0));
  }

  @Test
  void progressResetRestartsExtrapolation() {
    submitJob(Framework.TEZ, "n/a", 0);
    startWorkers(10);
    nowMs += 3_000_000;
    progress = 0.99;
    computeEstimate();
    progress = 0;
    computeEstimate();

    nowMs += 400_000;
    progress = 0.4;

    assertThat(estimateStandaloneRemainingSeconds()).isCloseTo(600, within(10.0));
  }

  @ParameterizedTest
  @CsvSource({"launcher, 0, 400", "n/a, 600, 400", "n/a, 0, 200"})
  void amOnlyApplicationIsEstimatedFromHistoryTagOrElapsedTime(
      String name, long tagSeconds, double expectedRemainingSeconds) {
    runJobToCompletion(Framework.OTHER, "launcher", 0, 600);
    submitJob(Framework.OTHER, name, tagSeconds);

    nowMs += 200_000;

    assertThat(estimateStandaloneRemainingSeconds())
        .isCloseTo(expectedRemainingSeconds, within(5.0));
  }

  @Test
  void runningMapLimitYieldsCorrectRemainingWorkAndParallelism() {
    submitJob(Framework.MAPREDUCE, "copy", 0);
    for (int wave = 1; wave <= 4; wave++) {
      startWorkers(5);
      nowMs += 30_000;
      finishAllTasks();
      progress = 0.05 + 0.9 * wave / 40;
    }
    startWorkers(5);

    assertThat(estimateStandaloneRemainingSeconds()).isCloseTo(36 * 30, within(60.0));
  }

  @Test
  void queuedJobIsEstimatedFromRunningJobWithSameName() {
    submitJob(Framework.MAPREDUCE, "report", 0);
    startWorkers(8);
    nowMs += 400_000;
    computeEstimate();

    submitJob(Framework.MAPREDUCE, "report", 0);

    assertThat(estimateStandaloneRemainingSeconds()).isGreaterThan(400);
  }

  @ParameterizedTest
  @CsvSource({"100, true", "0, false"})
  void tezContainersUpdateNodeSpeedOnlyWhileRequestsArePending(
      int requestedCount, boolean expectSpeedLearned) {
    submitJob(Framework.TEZ, "query", 0);
    pendingCount = requestedCount;
    for (int wave = 0; wave < 10; wave++) {
      startWorkers(5);
      RunningTask slow = running.remove();
      nowMs += 20_000;
      finishAllTasks();
      nowMs += 20_000;
      estimator.onTaskEnded(slow, ContainerExit.EXITED, nowMs, CLUSTER);
    }

    assertThat(estimator.getNodeSpeeds().getSpeed("node0", 1, nowMs) < 0.7)
        .isEqualTo(expectSpeedLearned);
  }

  @Test
  void repeatedUnderestimatesAreCorrected() {
    double[] workMbMs = new double[30];
    for (int run = 0; run < workMbMs.length; run++) {
      submitJob(Framework.EXECUTORS, "n/a", 300);
      startWorkers(10);
      nowMs += 20_000;
      workMbMs[run] = computeEstimate().workMbMs();
      nowMs += 580_000;
      finishAllTasks();
      estimator.onJobSucceeded(spec.id(), nowMs);
    }

    assertThat(workMbMs[29] / workMbMs[0]).isBetween(1.5, 2.2);
  }
}
