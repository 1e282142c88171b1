package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** A deferred AM is released even if no round completes. */
class DeferredAmFailureTest {
  private TestCluster cluster;
  private TestJob busyJob;
  private TestJob deferredJob;

  @BeforeEach
  void deferAmInSaturatedQueue() throws Exception {
    cluster =
        new TestCluster(
            InlineFaultScheduler.SETTING,
            "yarn.scheduler.capacity.maximum-am-resource-percent=0.2",
            "deadline.masters.max-hold=10s",
            "deadline.root.lend-slack=false");
    cluster.addNodes(1, 10);
    busyJob = cluster.startJob(cluster.newJob("deadline=1d"));
    busyJob.requestContainers(1000, 1);
    cluster.runFor(2);
    deferredJob = cluster.submitJob(cluster.newJob());
    cluster.runFor(2);
    assertThat(countAttemptsInQueue()).isEqualTo(1);
  }

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @Test
  void maxHoldAppliesWhileRoundsFail() throws Exception {
    InlineFaultScheduler.of(cluster).injectException("yarn.index.ClusterState");

    cluster.runFor(5);
    assertThat(countAttemptsInQueue()).isEqualTo(1);
    cluster.runFor(5);
    assertThat(countAttemptsInQueue()).isEqualTo(2);
  }

  @Test
  void fallbackAllocatorStartsAmWhenBacklogEnds() throws Exception {
    InlineFaultScheduler.of(cluster).injectException("yarn.index.ClusterState");

    busyJob.requestContainers(0, 1);
    busyJob.finishContainers(2);
    cluster.runFor(5);

    assertThat(deferredJob.isRunning()).isTrue();
  }

  private int countAttemptsInQueue() {
    return ((AbstractLeafQueue) cluster.getCapacityScheduler().getQueue("default"))
        .getNumApplications();
  }
}
