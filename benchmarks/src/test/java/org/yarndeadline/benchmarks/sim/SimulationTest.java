package org.yarndeadline.benchmarks.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

class SimulationTest {
  private static final ClusterSpec SMALL = ClusterSpec.of(4, 8192);

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "CAPACITY_(.*_PREEMPT|EXPERT)")
  void runIsDeterministicAndConservesWork(SchedulerUnderTest scheduler) throws IOException {
    Workload workload =
        generateWorkload(ClusterSpec.of(24, 8192).withMixedSpeeds(), Variant.HALF_SPARK);
    long[] usedAtEnd = new long[1];
    List<JobOutcome> outcomes =
        scheduler.run(
            workload,
            Map.of(),
            HeartbeatMode.SAMPLES_ONLY,
            (seconds, rm) ->
                usedAtEnd[0] = rm.getScheduler().getRootQueueMetrics().getAllocatedMB());

    assertThat(runWorkload(scheduler, workload)).isEqualTo(outcomes);
    assertThat(usedAtEnd[0]).isZero();
    assertThat(outcomes).extracting(JobOutcome::job).isEqualTo(workload.jobs());
    for (JobOutcome outcome : outcomes) {
      JobStructure jobStructure = outcome.job().structure();
      assertThat(outcome.maps().count())
          .isEqualTo(
              jobStructure.kind() == JobKind.MAPREDUCE
                  ? jobStructure.getMapStage().getTaskCount()
                  : 0);
      assertThat(outcome.amStartSeconds())
          .isBetween(outcome.job().submitSeconds(), outcome.finishSeconds());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MAPREDUCE, 1, 0",
    "MAPREDUCE, 1, 1",
    "MAPREDUCE, 8, 2",
    "MAPREDUCE, 45, 0",
    "SPARK, 24, 4",
    "SPARK_DYNAMIC, 40, 4",
    "TEZ, 40, 4",
    "LAUNCHER, 1, 0",
    "RIGID, 12, 0"
  })
  void singleJobTakesItsStandaloneRuntime(JobKind kind, int maps, int reduces) throws IOException {
    var jobStructure =
        new JobStructure(
            kind, Stage.of(maps, 40, 2048), Stage.of(reduces, 30, 2048), reduces == 0 ? 0 : 10, 0);

    JobOutcome outcome =
        runWorkload(SchedulerUnderTest.FIFO, createWorkload(SMALL, new TraceJob(0, jobStructure)))
            .get(0);

    assertThat(outcome.turnaroundSeconds())
        .isCloseTo(outcome.job().standaloneSeconds(), withinPercentage(5));
  }

  @Test
  void reducesThatStartEarlyFetchWhileMapsRun() throws IOException {
    List<Double> maps = new ArrayList<>(Collections.nCopies(9, 10.0));
    maps.add(200.0);
    var jobStructure =
        new JobStructure(JobKind.MAPREDUCE, new Stage(maps, 2048), Stage.of(1, 20, 2048), 100, 0);

    JobOutcome outcome =
        runWorkload(SchedulerUnderTest.FIFO, createWorkload(SMALL, new TraceJob(0, jobStructure)))
            .get(0);

    // Only the last map's tenth of the shuffle is left when it ends.
    assertThat(outcome.turnaroundSeconds()).isCloseTo(200 + 10 + 20 + 7, within(3.0));
  }

  @Test
  void amPreemptsItsOwnReduceForStarvedMap() throws IOException {
    // Three slots: after six maps a reduce takes one. Two long jobs then take the others.
    var cluster = ClusterSpec.of(1, 12_288);
    var job =
        new JobStructure(JobKind.MAPREDUCE, Stage.of(200, 10, 2048), Stage.of(2, 10, 2048), 1, 0);
    var longJob = new JobStructure(JobKind.MAPREDUCE, Stage.of(3, 500, 2048), Stage.NONE, 0, 0);
    Workload workload =
        createWorkload(
            cluster,
            new TraceJob(0, job, "job", "ann", "etl", 5000.0),
            new TraceJob(250, longJob, "hog", "bob", "etl", 100.0));

    List<JobOutcome> outcomes =
        SchedulerUnderTest.CAPACITY_EDF.run(
            workload, Map.of(QueuePlan.PREFIX + "maximum-am-resource-percent", "1"));

    assertThat(outcomes.get(0).lostContainers()).isPositive();
    assertThat(outcomes.get(0).maps().count()).isEqualTo(200);
  }

  @Test
  void mapReduceReportsActualProgressAndSparkAConstant() throws IOException {
    Stage tasks = Stage.of(2, 100, 2048);
    Workload workload =
        createWorkload(
            SMALL,
            new TraceJob(0, new JobStructure(JobKind.MAPREDUCE, tasks, Stage.NONE, 0, 0)),
            new TraceJob(0, new JobStructure(JobKind.SPARK, tasks, Stage.NONE, 0, 0)));
    Map<String, Float> midpointProgress = new HashMap<>();

    SchedulerUnderTest.FIFO.run(
        workload,
        Map.of(),
        HeartbeatMode.SAMPLES_ONLY,
        (seconds, rm) -> {
          if (seconds == 56) {
            rm.getContext()
                .getRMApps()
                .values()
                .forEach(app -> midpointProgress.put(app.getApplicationType(), app.getProgress()));
          }
        });

    assertThat(midpointProgress.get("MAPREDUCE")).isCloseTo(0.5f, within(0.02f));
    assertThat(midpointProgress.get("SPARK")).isEqualTo(0.1f);
  }

  @Test
  void partiallyAllocatedRigidJobsDoNotDeadlock() throws IOException {
    var gangJob = new JobStructure(JobKind.RIGID, Stage.of(12, 30, 2048), Stage.NONE, 0, 0);
    Workload workload =
        createWorkload(
            SMALL,
            new TraceJob(0, gangJob, "a", "ann", "etl", null),
            new TraceJob(0, gangJob, "b", "bob", "reports", null));

    List<JobOutcome> outcomes = runWorkload(SchedulerUnderTest.FAIR, workload);

    assertThat(Math.abs(outcomes.get(0).finishSeconds() - outcomes.get(1).finishSeconds()))
        .isGreaterThan(30);
  }

  @ParameterizedTest
  @EnumSource(names = {"FIFO", "CAPACITY_FAIR", "FAIR", "DEADLINE"})
  void everyJobCompletesDespiteNodeFailures(SchedulerUnderTest scheduler) throws IOException {
    Workload workload =
        generateWorkload(
            ClusterSpec.of(24, 8192).withMixedSpeeds().withFailures(3), Variant.HALF_SPARK);

    List<JobOutcome> outcomes = runWorkload(scheduler, workload);

    assertThat(outcomes)
        .hasSameSizeAs(workload.jobs())
        .anyMatch(outcome -> outcome.lostContainers() > 0);
    assertThat(runWorkload(scheduler, workload)).isEqualTo(outcomes);
  }

  @Test
  void externalLoadSlowsTasksAndAppearsInNodeReports() throws IOException {
    var jobStructure =
        new JobStructure(JobKind.MAPREDUCE, Stage.of(15, 1000, 2048), Stage.NONE, 0, 0);
    Workload workload =
        createWorkload(ClusterSpec.of(4, 8192).withOutsideLoad(1), new TraceJob(0, jobStructure));
    List<Float> busyBeforeAnyTask = new ArrayList<>();

    List<JobOutcome> outcomes =
        SchedulerUnderTest.FIFO.run(
            workload,
            Map.of(),
            HeartbeatMode.SAMPLES_ONLY,
            (seconds, rm) -> {
              if (seconds == 4) {
                rm.getContext()
                    .getRMNodes()
                    .values()
                    .forEach(node -> busyBeforeAnyTask.add(node.getNodeUtilization().getCPU()));
              }
            });

    assertThat(outcomes.get(0).turnaroundSeconds())
        .isGreaterThan(1.2 * workload.jobs().get(0).standaloneSeconds());
    assertThat(busyBeforeAnyTask).anyMatch(cores -> cores >= 2);
  }

  @Test
  void exactReplicaSetsMakeMoreMapsLocal() throws IOException {
    var cluster = ClusterSpec.of(40, 8192);
    var counted =
        JobOutcome.MapTotals.sumOutcomes(
            runWorkload(
                SchedulerUnderTest.CAPACITY_LOCAL, generateWorkload(cluster, Variant.BASE)));
    var exact =
        JobOutcome.MapTotals.sumOutcomes(
            runWorkload(
                SchedulerUnderTest.CAPACITY_LOCAL,
                generateWorkload(cluster, Variant.EXACT_REPLICAS)));

    assertThat(exact.count()).isEqualTo(counted.count());
    assertThat(exact.nodeLocalCount()).isGreaterThan(counted.nodeLocalCount());
  }

  @Test
  void jobExceedingQueueLimitFailsTheRunWithAMessage() {
    var jobStructure = new JobStructure(JobKind.MAPREDUCE, Stage.of(1, 10, 4096), Stage.NONE, 0, 0);
    Workload workload =
        createWorkload(SMALL, new TraceJob(0, jobStructure, "a", "ann", "adhoc", null));
    Map<String, String> smallQueueSettings =
        Map.of(
            QueuePlan.PREFIX + "root.etl.capacity", "60",
            QueuePlan.PREFIX + "root.adhoc.capacity", "10",
            QueuePlan.PREFIX + "root.adhoc.maximum-capacity", "10");

    assertThatThrownBy(() -> SchedulerUnderTest.CAPACITY_FIFO.run(workload, smallQueueSettings))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("will never end: [1]");
  }

  private static List<JobOutcome> runWorkload(SchedulerUnderTest scheduler, Workload workload)
      throws IOException {
    return scheduler.run(workload, Map.of());
  }

  private static Workload generateWorkload(ClusterSpec cluster, Variant variant) {
    return new WorkloadBuilder(
            TraceGenerator.generate(40, 7),
            cluster,
            QueuePlan.getDefault(),
            Scenario.atLoad(110),
            variant,
            7)
        .build();
  }

  private static Workload createWorkload(ClusterSpec cluster, TraceJob... jobs) {
    var trace = new Trace("test", List.of(jobs), List.of(), List.of());
    return new WorkloadBuilder(
            trace, cluster, QueuePlan.getDefault(), Scenario.RECORDED, Variant.BASE, 1)
        .build();
  }
}
