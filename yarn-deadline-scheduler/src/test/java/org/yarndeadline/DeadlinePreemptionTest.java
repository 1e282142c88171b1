package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestJob;

/** Tests the scheduler's built-in preemption, which is disabled by default. */
class DeadlinePreemptionTest extends ClusterTestBase {
  private TestJob longRunningJob;

  /**
   * Fills a 12 GB cluster with two AMs and two batches of long tasks in {@code longJobQueue}.
   * Returns the second job, which has {@code deadline} and no tasks yet.
   */
  private TestJob startUrgentJobInFullCluster(
      String deadline, String longJobQueue, String... settings) throws Exception {
    cluster = createTwoQueueCluster(mergeSettings(settings, "deadline.preemption=true"));
    cluster.addNodes(2, 6);
    longRunningJob = cluster.startJob(cluster.newJob("runtime=2h").withQueue(longJobQueue));
    TestJob urgentJob = cluster.startJob(cluster.newJob("deadline=" + deadline, "runtime=40s"));
    longRunningJob.requestContainers(7, 1);
    cluster.runFor(2);
    longRunningJob.requestContainers(100, 1);
    cluster.runFor(2);
    assertThat(cluster.getFreeGb()).isZero();
    return urgentJob;
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "etl"})
  void preemptsNewestContainersAfterWarningAndAllocatesToUrgentJob(String longJobQueue)
      throws Exception {
    TestJob urgentJob = startUrgentJobInFullCluster("75s", longJobQueue);
    urgentJob.requestContainers(2, 1);
    cluster.runFor(12);
    assertThat(
            longRunningJob.getLastResponse().getPreemptionMessage().getContract().getContainers())
        .hasSize(2);
    assertThat(longRunningJob.getRunningContainers()).hasSize(10);

    cluster.runFor(10);
    assertThat(urgentJob.getRunningContainers()).hasSize(2);
    assertThat(longRunningJob.getAllocatedContainers()).hasSize(10);
    assertThat(longRunningJob.getRunningContainers())
        .hasSize(8)
        .containsAll(longRunningJob.getAllocatedContainers().subList(0, 7));
    assertThat(longRunningJob.isRunning()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "off, 75s, 2, default, deadline.preemption=false",
    "deadline is infeasible, 45s, 2, default, deadline.preemption=true",
    "deadline is not at risk, 2d, 2, default, deadline.preemption=true",
    "queue is exempt, 75s, 2, etl, root.etl.disable_preemption=true",
    "job is at its user limit, 75s, 2, etl, root.default.user-limit-factor=0.01",
  })
  void preemptsOnlyToMeetDeadlineWithinQueueConstraints(
      String description, String deadline, int taskCount, String longJobQueue, String setting)
      throws Exception {
    startUrgentJobInFullCluster(deadline, longJobQueue, setting).requestContainers(taskCount, 1);
    cluster.runFor(25);
    assertThat(longRunningJob.getRunningContainers())
        .as(description)
        .isEqualTo(longRunningJob.getAllocatedContainers())
        .hasSize(10);
  }

  @Test
  void otherQueueKeepsItsGuaranteeAlthoughTheDeadlineNeedsMore() throws Exception {
    startUrgentJobInFullCluster("75s", "etl").requestContainers(6, 1);

    cluster.runFor(25);

    assertThat(getUsedGb("etl")).isEqualTo(6);
    assertThat(getUsedGb("default")).isEqualTo(6);
  }
}
