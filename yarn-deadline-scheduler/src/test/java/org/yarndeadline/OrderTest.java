package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests level 1 (ordering) in a real ResourceManager: which job is allocated freed resources. */
class OrderTest extends ClusterTestBase {

  @Test
  void laterUrgentJobPrecedesEarlierJob() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 6);
    TestJob early = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=2m"));
    fillCluster(early);
    urgent.requestContainers(4, 1);
    early.finishContainers(5);
    cluster.runFor(2);
    assertThat(urgent.getRunningContainers()).hasSize(4);
    assertThat(early.getRunningContainers()).hasSize(6);
  }

  @ParameterizedTest
  @CsvSource({"1d, true, 0", "1d, false, 2", "4m, true, 2"})
  void shortJobIsBackfilledOnlyWhileDeadlineJobHasSlack(
      String deadline, boolean lendSlack, int expectedForDeadlineJob) throws Exception {
    cluster = new TestCluster("deadline.root.lend-slack=" + lendSlack);
    cluster.addNodes(2, 6);
    TestJob large = cluster.startJob(cluster.newJob("deadline=" + deadline));
    TestJob small = cluster.startJob(cluster.newJob());
    large.requestContainers(80, 1);
    cluster.runFor(20);
    small.requestContainers(20, 1);
    large.finishContainers(2);
    cluster.runFor(1);
    assertThat(large.getRunningContainers()).hasSize(8 + expectedForDeadlineJob);
    assertThat(small.getRunningContainers()).hasSize(2 - expectedForDeadlineJob);
  }

  @Test
  void applicationPriorityTakesPrecedenceOverDeadline() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    TestJob highPriority =
        cluster.startJob(cluster.newJob().withAppPriority(Priority.newInstance(5)));
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m"));
    fillCluster(highPriority);
    urgent.requestContainers(1, 1);
    highPriority.finishContainers(3);
    cluster.runFor(2);
    assertThat(urgent.getAllocatedContainers()).isEmpty();
  }

  @Test
  void queueUnderGuaranteePrecedesUrgentJobInOtherQueue() throws Exception {
    cluster = createTwoQueueCluster();
    cluster.addNodes(2, 10);
    TestJob filler = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(filler);
    urgent.requestContainers(2, 1);
    underservedJob.requestContainers(100, 1);
    filler.finishContainers(4);
    cluster.runFor(2);
    assertThat(underservedJob.getRunningContainers()).hasSize(4);
    assertThat(urgent.getAllocatedContainers()).isEmpty();
  }

  @Test
  void spareCapacityIsSplitByGuaranteeUnlessADeadlineNeedsIt() throws Exception {
    cluster =
        createTwoQueueCluster(
            "root.queues=default,etl,idle",
            "root.default.capacity=10",
            "root.etl.capacity=30",
            "root.idle.capacity=60");
    cluster.addNodes(4, 10);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob second = cluster.startJob(cluster.newJob().withQueue("etl"));
    first.requestContainers(1000, 1);
    fillCluster(second);
    assertThat(second.getRunningContainers().size() + 1).isEqualTo(30);

    urgent.requestContainers(6, 1);
    second.finishContainers(6);
    cluster.runFor(2);
    assertThat(urgent.getRunningContainers()).hasSize(6);
  }

  @Test
  void queueMaximumLimitsAllocationAndHeadroom() throws Exception {
    cluster =
        new TestCluster(
            "root.queues=team,other",
            "root.team.capacity=50",
            "root.other.capacity=50",
            "root.team.maximum-capacity=50",
            "root.team.queues=default,etl",
            "root.team.default.capacity=50",
            "root.team.etl.capacity=50",
            "root.team.default.user-limit-factor=-1",
            "root.team.etl.user-limit-factor=-1");
    cluster.addNodes(2, 10);
    TestJob highDemandJob = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob sibling = cluster.startJob(cluster.newJob().withQueue("etl"));
    cluster.runFor(1);
    assertThat(sibling.getLastResponse().getAvailableResources().getMemorySize())
        .isEqualTo(4 * 1024);
    highDemandJob.requestContainers(100, 1);
    cluster.runFor(3);
    assertThat(highDemandJob.getRunningContainers()).hasSize(8);
    assertThat(sibling.getLastResponse().getAvailableResources().getMemorySize()).isZero();
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void usersAtTheirLimitFillAnIdleClusterInOneRound() throws Exception {
    cluster = createTwoQueueCluster("root.default.minimum-user-limit-percent=25");
    cluster.addNodes(4, 20);
    TestJob ann = cluster.startJob(cluster.newJob("deadline=10m"));
    TestJob bob = cluster.startJob(cluster.newJob().withUser("bob"));
    ann.requestContainers(100, 1);
    bob.requestContainers(200, 1);
    cluster.runFor(1);
    assertThat(cluster.getFreeGb()).isZero();
    assertThat(ann.getRunningContainers().size()).isBetween(39, 41);
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void theMostUrgentWaitingApplicationIsActivatedNext() throws Exception {
    cluster = new TestCluster("yarn.scheduler.capacity.maximum-am-resource-percent=0.1");
    cluster.addNodes(1, 10);
    TestJob running = cluster.startJob(cluster.newJob());
    TestJob older = cluster.submitJob(cluster.newJob());
    TestJob urgent = cluster.submitJob(cluster.newJob("deadline=1m"));
    cluster.runFor(3);
    assertThat(urgent.isRunning()).isFalse();

    running.completeSuccessfully();
    cluster.runFor(3);
    assertThat(urgent.isRunning()).isTrue();
    assertThat(older.isRunning()).isFalse();
    for (TestJob job : List.of(older, urgent)) {
      ApplicationAttemptId attempt = job.getApp().getCurrentAppAttempt().getAppAttemptId();
      assertThat(cluster.getScheduler().getApplicationAttempt(attempt).getPriority().getPriority())
          .isZero();
    }
  }

  @Test
  void explicitOrderingPolicyAppliesToJobsWithoutDeadline() throws Exception {
    cluster = new TestCluster("root.default.ordering-policy=fifo");
    cluster.addNodes(1, 8);
    TestJob large = cluster.startJob(cluster.newJob());
    TestJob small = cluster.startJob(cluster.newJob());
    fillCluster(large);
    small.requestContainers(1, 1);
    large.finishContainers(2);
    cluster.runFor(2);
    assertThat(small.getAllocatedContainers()).isEmpty();
  }

  @Test
  void reducesWaitUntilNoMapIsPending() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 5);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(
        List.of(
            TestJob.createRequest("*", TestJob.MAP_PRIORITY, 1, 6),
            TestJob.createRequest("*", TestJob.REDUCE_PRIORITY, 1, 2)));
    cluster.runFor(2);
    job.finishContainers(3);
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers())
        .extracting(container -> container.getPriority().getPriority())
        .containsExactly(20, 20, 20, 20, 20, 20, 10);
  }

  @Test
  void aLargeContainerDoesNotStarveBehindSmallOnes() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 6);
    TestJob stream = cluster.startJob(cluster.newJob());
    TestJob large = cluster.startJob(cluster.newJob("deadline=3m"));
    fillCluster(stream);
    large.requestContainers(1, 4);
    for (int step = 0; step < 10 && large.getAllocatedContainers().isEmpty(); step++) {
      cluster.runFor(5);
      stream.finishContainers(1);
    }
    cluster.runFor(1);
    assertThat(large.getAllocatedContainers()).hasSize(1);
  }
}
