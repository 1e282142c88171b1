package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.yarndeadline.testing.TestCluster.GB;

import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.yarn.preemption.VictimOrder;

class WatchModeTest extends ClusterTestBase {
  private static final String WATCH = "deadline.mode=watch";
  private static final String SCHEDULE = "deadline.mode=schedule";
  private static final String ASYNCHRONOUS =
      "yarn.scheduler.capacity.schedule-asynchronously.enable=";
  private static final String MULTIPLE_ASSIGNMENTS_PER_HEARTBEAT =
      "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments=100";

  @Test
  void capacitySchedulerOrderDeterminesAllocationAndForecast() throws Exception {
    cluster =
        new TestCluster(
            WATCH,
            ASYNCHRONOUS + false,
            MULTIPLE_ASSIGNMENTS_PER_HEARTBEAT,
            "deadline.preemption=true");
    cluster.addNodes(2, 8);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=3m"));
    fillCluster(first);
    urgent.requestContainers(10, 1);
    for (int wave = 0; wave < 3; wave++) {
      cluster.runFor(20);
      first.finishContainers(14);
    }
    cluster.runFor(3);

    assertThat(urgent.getAllocatedContainers()).isEmpty();
    assertThat(first.getRunningContainers()).hasSize(14);
    assertThat(urgent.getStatus())
        .contains(": at risk", "In its way: " + first.getApp().getApplicationId());
    assertThat(cluster.getScheduler().getCounters().getAllocationCount()).isZero();
  }

  @Test
  void noJobIsRejectedForItsTag() throws Exception {
    cluster = new TestCluster(WATCH, ASYNCHRONOUS + false);
    cluster.addNodes(1, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=soonish"));
    cluster.runFor(2);

    assertThat(job.getStatus()).startsWith("No deadline.").contains("soonish");
  }

  @Test
  void historyFromWatchModeIsUsedInScheduleMode() throws Exception {
    cluster = new TestCluster(WATCH, ASYNCHRONOUS + false, MULTIPLE_ASSIGNMENTS_PER_HEARTBEAT);
    cluster.addNodes(2, 8);
    AmDriver driver = new AmDriver(cluster);
    TestJob watched =
        driver.submit(
            cluster.newJob().withAppName("rollup"), AmDriver.createTaskScript(10, 1, 100));
    assertThat(driver.endsWithin(watched, 200)).isTrue();

    cluster.refreshConfiguration(SCHEDULE);
    TestJob next = cluster.startJob(cluster.newJob().withAppName("rollup"));
    cluster.runFor(2);

    JobForecast jobForecast =
        cluster
            .getScheduler()
            .getReporter()
            .getForecast()
            .jobs()
            .get(next.getApp().getApplicationId().toString());
    assertThat(jobForecast.basis()).isEqualTo(Estimate.Basis.HISTORY);
    assertThat(jobForecast.finishEstimate().finishMs() - cluster.getClock().getTime())
        .isBetween(60_000L, 250_000L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Timeout(120)
  void refreshSwitchesModeInBothDirectionsWithoutLosingContainers(boolean asynchronous)
      throws Exception {
    cluster = new TestCluster(ASYNCHRONOUS + asynchronous);
    cluster.addNodes(2, 16);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1h"));
    int expectedCount = 0;
    for (String mode : List.of(SCHEDULE, WATCH, SCHEDULE, WATCH, SCHEDULE)) {
      cluster.refreshConfiguration(mode);
      long initialAllocationCount = cluster.getScheduler().getCounters().getAllocationCount();
      job.requestContainers(4, 1);
      expectedCount += 4;
      while (job.getAllocatedContainers().size() < expectedCount) {
        cluster.runFor(1);
      }

      assertThat(job.getRunningContainers()).hasSize(expectedCount);
      assertThat(cluster.getScheduler().getCounters().getAllocationCount() - initialAllocationCount)
          .isEqualTo(mode.equals(WATCH) ? 0 : 4);
    }
  }

  @Test
  void aNodeThatCapacitySchedulerHadReservedIsUsedAfterTheSwitch() throws Exception {
    cluster = new TestCluster(WATCH, ASYNCHRONOUS + false, MULTIPLE_ASSIGNMENTS_PER_HEARTBEAT);
    cluster.addNodes(2, 8);
    TestJob large = cluster.startJob(cluster.newJob());
    TestJob small = cluster.startJob(cluster.newJob());
    fillCluster(small);
    small.requestContainers(0, 1);
    small.finishContainers(3);
    small.finishContainers(small.getRunningContainers().subList(8, 11));
    large.requestContainers(1, 6);
    cluster.runFor(3);
    assertThat(cluster.getCapacityScheduler().getRootQueueMetrics().getReservedMB())
        .isEqualTo(6 * GB);

    cluster.refreshConfiguration(SCHEDULE);
    assertThat(cluster.getCapacityScheduler().getRootQueueMetrics().getReservedMB()).isZero();
    assertThat(small.getRunningContainers()).hasSize(8);
    small.finishContainers(8);
    cluster.runFor(3);

    assertThat(large.getRunningContainers()).hasSize(1);
  }

  @Test
  void switchToWatchModeRestoresQueueOrderingPolicy() throws Exception {
    cluster =
        new TestCluster(ASYNCHRONOUS + false, "yarn.resourcemanager.scheduler.monitor.enable=true");
    cluster.addNodes(1, 8);
    cluster.startJob(cluster.newJob("deadline=1h"));
    cluster.runFor(2);
    var leaf = (AbstractLeafQueue) cluster.getCapacityScheduler().getQueue("default");
    assertThat(leaf.getOrderingPolicy()).isInstanceOf(VictimOrder.class);

    cluster.refreshConfiguration(WATCH);
    cluster.runFor(2);

    assertThat(leaf.getOrderingPolicy()).isInstanceOf(FifoOrderingPolicy.class);
  }
}
