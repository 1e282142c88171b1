package org.yarndeadline.benchmarks.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.AutoscalingPolicy;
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
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Tests the elastic cluster on nodes of 8 GB, each of which fits one task of 5 GB and an AM. */
class AutoscalerTest {
  private static final int COOLDOWN_SECONDS = 30;
  private static final int BOOT_SECONDS = 60;
  private static final int NODE_MB = 8192;
  private static final int TASK_MB = 5120;

  private record ClusterSample(int nodeCount, long decommissioningCount, long totalMb) {}

  /** One sample per second, so that sample {@code n} is from second {@code n + 1}. */
  private final List<ClusterSample> samples = new ArrayList<>();

  private double nodeHours;

  @ParameterizedTest
  @EnumSource(names = {"FIFO", "CAPACITY_FAIR", "FAIR", "DEADLINE"})
  void nodesJoinAfterBootDelayAndAreBilledFromTheirRequest(SchedulerUnderTest scheduler)
      throws IOException {
    runJobs(scheduler, 1, 1000, createJob(0, 12, 40), createJob(600, 1, 10));

    assertThat(samples.subList(0, COOLDOWN_SECONDS + BOOT_SECONDS))
        .extracting(ClusterSample::nodeCount)
        .containsOnly(1);
    assertThat(samples.get(COOLDOWN_SECONDS + BOOT_SECONDS).nodeCount()).isEqualTo(3);
    assertThat(samples.getLast()).isEqualTo(new ClusterSample(1, 0, NODE_MB));
    int registeredNodeSeconds = samples.stream().mapToInt(ClusterSample::nodeCount).sum();
    assertThat(nodeHours * 3600).isCloseTo(registeredNodeSeconds + 2 * BOOT_SECONDS, within(1.0));
  }

  @Test
  void decommissioningNodeShrinksAndRemainsUntilItsContainerEnds() throws IOException {
    JobOutcome outcome = runJobs(SchedulerUnderTest.CAPACITY_FAIR, 3, 1000, createJob(0, 3, 200));

    assertThat(samples.get(150)).isEqualTo(new ClusterSample(3, 1, 2 * NODE_MB + TASK_MB));
    assertThat(outcome.lostContainers()).isZero();
    assertThat(samples.getLast().nodeCount()).isLessThan(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"FIFO", "CAPACITY_FAIR", "FAIR", "DEADLINE"})
  void decommissioningNodeGetsNoNewContainer(SchedulerUnderTest scheduler) throws IOException {
    // The second job's tasks are pending when the first job's end, at about 70 s.
    runJobs(scheduler, 3, 1000, createJob(0, 3, 64), createJob(61, 3, 40));

    assertThat(samples.get(65).decommissioningCount()).isEqualTo(1);
    assertThat(samples.get(85)).isEqualTo(new ClusterSample(2, 0, 2 * NODE_MB));
  }

  @Test
  void decommissioningTimeoutKillsRemainingContainers() throws IOException {
    JobOutcome outcome = runJobs(SchedulerUnderTest.CAPACITY_FAIR, 3, 20, createJob(0, 3, 200));

    assertThat(samples.get(COOLDOWN_SECONDS + 19).nodeCount()).isEqualTo(3);
    assertThat(samples.get(COOLDOWN_SECONDS + 20).nodeCount()).isEqualTo(2);
    assertThat(outcome.lostContainers()).isPositive();
  }

  @Test
  void scaleUpRecommissionsANodeWithoutBootDelay() throws IOException {
    runJobs(SchedulerUnderTest.CAPACITY_FAIR, 3, 1000, createJob(0, 3, 200), createJob(61, 8, 10));

    assertThat(samples.get(80).decommissioningCount()).isEqualTo(1);
    assertThat(samples.get(3 * COOLDOWN_SECONDS)).isEqualTo(new ClusterSample(3, 0, 3 * NODE_MB));
  }

  @ParameterizedTest
  @CsvSource({"0, 10", "0.1, 11", "6, 13", "100, 20", "-3.9, 10", "-9, 8", "-100, 5"})
  void targetAppliesFactorsRoundingAndBounds(double deficitNodes, int expectedCount) {
    var policy = new AutoscalingPolicy(5, 20, COOLDOWN_SECONDS, 0.5, 0.25, BOOT_SECONDS, 1000);

    assertThat(policy.computeTargetNodeCount(10, deficitNodes)).isEqualTo(expectedCount);
  }

  private static TraceJob createJob(double submitSeconds, int mapCount, double mapSeconds) {
    var structure =
        new JobStructure(
            JobKind.MAPREDUCE, Stage.of(mapCount, mapSeconds, TASK_MB), Stage.NONE, 0, 0);
    return new TraceJob(submitSeconds, structure, "job", "ann", "etl", null);
  }

  /** Runs {@code jobs} on one to three nodes, and returns the outcome of the first job. */
  private JobOutcome runJobs(
      SchedulerUnderTest scheduler, int initialNodeCount, int timeoutSeconds, TraceJob... jobs)
      throws IOException {
    Workload fixed =
        new WorkloadBuilder(
                new Trace("test", List.of(jobs), List.of(), List.of()),
                ClusterSpec.of(initialNodeCount, NODE_MB),
                QueuePlan.getDefault(),
                Scenario.RECORDED,
                Variant.BASE,
                1)
            .build();
    var policy = new AutoscalingPolicy(1, 3, COOLDOWN_SECONDS, 1, 1, BOOT_SECONDS, timeoutSeconds);
    var elastic =
        new Workload(fixed.cluster(), fixed.queues(), fixed.jobs(), Variant.BASE, "ann", 1, policy);
    var observer =
        new Observer() {
          @Override
          public void onTick(double seconds, VirtualResourceManager rm) {
            samples.add(
                new ClusterSample(
                    rm.getScheduler().getNumClusterNodes(),
                    rm.getContext().getRMNodes().values().stream()
                        .filter(node -> node.getState() == NodeState.DECOMMISSIONING)
                        .count(),
                    rm.getScheduler().getClusterResource().getMemorySize()));
          }

          @Override
          public void onNodeHoursBilled(double billedNodeHours) {
            nodeHours = billedNodeHours;
          }
        };
    return scheduler.run(elastic, Map.of(), HeartbeatMode.SAMPLES_ONLY, observer).getFirst();
  }
}
