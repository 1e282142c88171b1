package org.yarndeadline.benchmarks.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.PipelineStage;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/**
 * Tests the requests and progress that each kind of AM reports, and the work that it loses to a
 * kill.
 */
class FrameworksTest {
  /** Capacity for an AM and seven executors of two slots. */
  private static final ClusterSpec CLUSTER = ClusterSpec.of(4, 8192);

  private static final String PREEMPTION_PREFIX =
      "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final int AM_MB = JobKind.AM_MEMORY_MB;
  private static final int EXECUTOR_MB = 4096;

  /** The first job's state at one simulated second. */
  private record JobSample(
      long allocatedMb, long pendingMb, long allocationCount, float progress) {}

  @Test
  void sparkDoublesItsRequestUpToItsBacklog() throws IOException {
    List<JobSample> samples =
        sampleJob(
            createJobStructure(JobKind.SPARK_DYNAMIC, new Dag(0, List.of(createStage(200, 100)))));

    assertThat(
            samples.subList(0, 60).stream()
                .map(sample -> (sample.allocatedMb() + sample.pendingMb() - AM_MB) / EXECUTOR_MB)
                .distinct())
        .startsWith(0L, 1L)
        .hasSize(8)
        .endsWith(31L, 63L, 100L);
    assertThat(samples.get(150).pendingMb())
        .isEqualTo(samples.get(50).pendingMb() - 7 * EXECUTOR_MB);
  }

  @Test
  void sparkReleasesExecutorAfterIdleTimeout() throws IOException {
    List<JobSample> samples = sampleJob(createSparkJobWithDecreasingParallelism());

    assertThat(samples.get(150).allocatedMb()).isEqualTo(AM_MB + 7 * EXECUTOR_MB);
    assertThat(samples.get(190).allocatedMb()).isEqualTo(AM_MB + EXECUTOR_MB);
  }

  @Test
  void sparkRetainsExecutorsThatServeShuffleOutput() throws IOException {
    List<JobSample> samples =
        sampleJob(createSparkJobWithDecreasingParallelism(), Variant.NO_SHUFFLE_SERVICE);

    assertThat(samples.get(350).allocatedMb()).isEqualTo(AM_MB + 7 * EXECUTOR_MB);
  }

  @Test
  void sparkRetainsExecutorsWithShuffleOutputAfterTheActionHasEnded() throws IOException {
    JobStructure session =
        createJobStructure(
            JobKind.SPARK_DYNAMIC,
            new Dag(0, List.of(createStage(14, 50), createStage(1, 10))),
            new Dag(300, List.of(createStage(1, 10))));

    assertThat(sampleJob(session, Variant.NO_SHUFFLE_SERVICE).get(300).allocatedMb())
        .isEqualTo(AM_MB + 7 * EXECUTOR_MB);
    assertThat(sampleJob(session).get(300).allocatedMb()).isEqualTo(AM_MB);
  }

  @Test
  void sparkRetainsExecutorsWithCachedData() throws IOException {
    var cachingStage = new Stage(Collections.nCopies(6, 50.0), 2048, /* cachesOutput= */ true);
    var dag =
        new Dag(
            0,
            List.of(cachingStage, createStage(1, 10)),
            List.of(Dag.Dependencies.NONE, new Dag.Dependencies(List.of(0), List.of(), 300)));

    assertThat(sampleJob(createJobStructure(JobKind.SPARK_DYNAMIC, dag)).get(300).allocatedMb())
        .isEqualTo(AM_MB + 3 * EXECUTOR_MB);
  }

  @Test
  void parallelBranchesOverlapAndTheirJoinWaitsForBoth() throws IOException {
    var dag =
        new Dag(
            0,
            List.of(createStage(4, 100), createStage(4, 200), createStage(1, 50)),
            List.of(
                Dag.Dependencies.NONE,
                Dag.Dependencies.NONE,
                Dag.Dependencies.ofData(List.of(0, 1))));
    Workload workload =
        createWorkload(
            Variant.BASE, new TraceJob(0, createJobStructure(JobKind.SPARK_DYNAMIC, dag)));

    JobOutcome outcome = SchedulerUnderTest.FIFO.run(workload, Map.of()).getFirst();

    assertThat(outcome.turnaroundSeconds())
        .isBetween(250.0, 280.0)
        .isCloseTo(outcome.job().standaloneSeconds(), within(3.0));
  }

  @Test
  void siteDefaultsShortenTheIdleTimeoutAndLimitExecutors() throws IOException {
    Workload workload =
        createWorkload(Variant.BASE, new TraceJob(0, createSparkJobWithDecreasingParallelism()));
    List<Long> allocatedMb = new ArrayList<>();

    SchedulerUnderTest.FIFO.run(
        workload,
        Map.of(SparkDefaults.IDLE_TIMEOUT_KEY, "5s", SparkDefaults.MAX_EXECUTORS_KEY, "4"),
        HeartbeatMode.SAMPLES_ONLY,
        (_, rm) -> allocatedMb.add(rm.getScheduler().getRootQueueMetrics().getAllocatedMB()));

    assertThat(allocatedMb.get(100)).isEqualTo(AM_MB + 4 * EXECUTOR_MB);
    assertThat(allocatedMb.get(240)).isEqualTo(AM_MB + EXECUTOR_MB);
  }

  @Test
  void tezReusesContainersAndResetsProgressForEachDag() throws IOException {
    List<Stage> stages = List.of(createStage(15, 50), createStage(15, 50));
    List<JobSample> samples =
        sampleJob(createJobStructure(JobKind.TEZ, new Dag(0, stages), new Dag(100, stages)));

    assertThat(samples.get(90)).isEqualTo(new JobSample(AM_MB + 15 * 2048, 0, 16, 0.5f));
    assertThat(samples.get(150)).isEqualTo(new JobSample(AM_MB, 0, 16, 0));
    assertThat(samples.get(290)).isEqualTo(new JobSample(AM_MB + 15 * 2048, 0, 31, 0.5f));
  }

  @Test
  void aLauncherIsOnlyAnAm() throws IOException {
    List<JobSample> samples =
        sampleJob(createJobStructure(JobKind.LAUNCHER, new Dag(0, List.of(createStage(1, 300)))));

    assertThat(samples.subList(10, 300)).containsOnly(new JobSample(AM_MB, 0, 1, 0.5f));
  }

  @ParameterizedTest
  @CsvSource({
    "CAPACITY_FAIR, CAPACITY_FAIR_PREEMPT, etl",
    "CAPACITY_EDF, CAPACITY_EDF_PREEMPT, etl",
    "CAPACITY_FIFO, CAPACITY_EXPERT, etl",
    "CAPACITY_FIFO, CAPACITY_EXPERT, adhoc",
    "FAIR, FAIR_PREEMPT, etl"
  })
  void preemptingBaselineMeetsDeadlineOfJobBlockedByLargeJob(
      SchedulerUnderTest nonPreempting, SchedulerUnderTest preempting, String queue)
      throws IOException {
    Workload workload = createBlockedJobWorkload(queue, Variant.BASE);

    List<JobOutcome> withoutPreemption = nonPreempting.run(workload, Map.of());
    List<JobOutcome> withPreemption = preempting.run(workload, Map.of());

    assertThat(withoutPreemption.getLast().isLate()).isTrue();
    assertThat(withoutPreemption.getFirst().lostGigabyteSeconds()).isZero();
    assertThat(withPreemption.getLast().isLate()).isFalse();
    assertThat(withPreemption.getFirst().lostGigabyteSeconds()).isPositive();
  }

  @Test
  void aKillLosesRunningTasksAndWithNoShuffleServiceFinishedOnesToo() throws IOException {
    JobOutcome withShuffleService =
        SchedulerUnderTest.CAPACITY_EXPERT
            .run(createBlockedJobWorkload("etl", Variant.BASE), Map.of())
            .getFirst();
    JobOutcome withoutShuffleService =
        SchedulerUnderTest.CAPACITY_EXPERT
            .run(createBlockedJobWorkload("etl", Variant.NO_SHUFFLE_SERVICE), Map.of())
            .getFirst();

    // Each executor has 4 GB. It ran the first stage for 500 s, and the second from about 520 s
    // until it was killed, within a minute and a half of the urgent job's arrival at 700 s.
    assertThat(withShuffleService.lostGigabyteSeconds() / withShuffleService.lostContainers() / 4)
        .isBetween(180.0, 270.0);
    assertThat(
            withoutShuffleService.lostGigabyteSeconds()
                / withoutShuffleService.lostContainers()
                / 4)
        .isBetween(680.0, 770.0);
  }

  @Test
  void aStageIsSubmittedAfterItsParentsWithTheDeadlineOfTheRun() throws IOException {
    List<JobOutcome> stages =
        SchedulerUnderTest.CAPACITY_EDF.run(
            createWorkload(
                Variant.BASE,
                createPipelineStage(0, 100),
                createPipelineStage(1, 200, 0),
                createPipelineStage(2, 50, 0),
                createPipelineStage(3, 10, 1, 2)),
            Map.of());

    assertThat(stages.get(1).submitSeconds())
        .isCloseTo(stages.get(0).finishSeconds() + 5, within(0.01));
    assertThat(stages.get(2).submitSeconds()).isEqualTo(stages.get(1).submitSeconds());
    assertThat(stages.get(3).submitSeconds())
        .isCloseTo(stages.get(1).finishSeconds() + 5, within(0.01));
    assertThat(stages)
        .allSatisfy(stage ->
            assertThat(stage.job().buildTags())
                .contains("pipeline=billing", "deadline=2027-01-02T00:05:00Z"));
    assertThat(stages).extracting(JobOutcome::isLate).containsExactly(false, true, false, true);
  }

  private static TraceJob createPipelineStage(int index, double seconds, Integer... parents) {
    JobStructure jobStructure =
        createJobStructure(JobKind.LAUNCHER, new Dag(0, List.of(createStage(1, seconds))));
    return new TraceJob(
        0,
        jobStructure,
        "step" + index,
        "ann",
        "etl",
        300.0,
        new PipelineStage("billing", 0, index, List.of(parents), 5, true));
  }

  private static Workload createBlockedJobWorkload(String queue, Variant variant) {
    JobStructure largeJob =
        createJobStructure(
            JobKind.SPARK_DYNAMIC,
            new Dag(0, List.of(createStage(14, 500), createStage(14, 1500))));
    JobStructure urgent =
        createJobStructure(JobKind.SPARK_DYNAMIC, new Dag(0, List.of(createStage(4, 100))));
    return createWorkload(
        variant,
        new TraceJob(0, largeJob, "hog", "bob", "adhoc", null),
        new TraceJob(700, urgent, "urgent", "ann", queue, 600.0));
  }

  private static JobStructure createSparkJobWithDecreasingParallelism() {
    return createJobStructure(
        JobKind.SPARK_DYNAMIC, new Dag(0, List.of(createStage(14, 100), createStage(1, 300))));
  }

  private static Stage createStage(int count, double seconds) {
    return Stage.of(count, seconds, 2048);
  }

  private static JobStructure createJobStructure(JobKind kind, Dag... dags) {
    return new JobStructure(
        kind, List.of(dags), new Executors(kind == JobKind.TEZ ? 1 : 2, Executors.UNLIMITED), 0, 0);
  }

  private static List<JobSample> sampleJob(JobStructure jobStructure) throws IOException {
    return sampleJob(jobStructure, Variant.BASE);
  }

  private static List<JobSample> sampleJob(JobStructure jobStructure, Variant variant)
      throws IOException {
    List<JobSample> samples = new ArrayList<>();
    SchedulerUnderTest.FIFO.run(
        createWorkload(variant, new TraceJob(0, jobStructure)),
        Map.of(),
        HeartbeatMode.SAMPLES_ONLY,
        (_, rm) -> {
          QueueMetrics metrics = rm.getScheduler().getRootQueueMetrics();
          float progress = rm.getContext().getRMApps().values().iterator().next().getProgress();
          samples.add(
              new JobSample(
                  metrics.getAllocatedMB(),
                  metrics.getPendingMB(),
                  metrics.getAggregateAllocatedContainers(),
                  progress));
        });
    return samples;
  }

  private static Workload createWorkload(Variant variant, TraceJob... jobs) {
    var trace = new Trace("test", List.of(jobs), List.of(), List.of());
    QueuePlan queues = QueuePlan.getDefault();
    Map<String, String> settings = new HashMap<>(queues.settings());
    // With the default AM limit, this small cluster would run only one job per queue.
    settings.put(QueuePlan.PREFIX + "maximum-am-resource-percent", "1");
    // One executor exceeds CapacityScheduler's default preemption limit per round on this cluster.
    settings.put(PREEMPTION_PREFIX + "total_preemption_per_round", "1");
    settings.put(PREEMPTION_PREFIX + "intra-queue-preemption.max-allowable-limit", "1");
    return new WorkloadBuilder(
            trace, CLUSTER, new QueuePlan(settings), Scenario.RECORDED, variant, 1)
        .build();
  }
}
