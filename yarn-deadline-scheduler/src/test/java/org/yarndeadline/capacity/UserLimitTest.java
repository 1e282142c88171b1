package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** The planner's user limit is the one that CapacityScheduler applies at commit. */
class UserLimitTest extends ClusterTestBase {
  private static final String USER_LIMIT_25_PERCENT = "root.default.minimum-user-limit-percent=25";

  @Test
  void nodeReservationDoesNotRaiseLimitOfAnotherUser() throws Exception {
    cluster = new TestCluster(USER_LIMIT_25_PERCENT);
    cluster.addNodes(4, 8);
    TestJob large = cluster.startJob(cluster.newJob("deadline=10m").withUser("bob"));
    TestJob small = cluster.startJob(cluster.newJob());
    small.requestContainers(8, 1);
    cluster.runFor(2);
    large.requestContainers(3, 8);
    small.requestContainers(100, 1);
    cluster.runFor(10);
    assertThat(small.getRunningContainers()).hasSize(8);
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  /** A quarter of two GPUs is rounded up to one, which makes the limit half of the cluster. */
  @Test
  void aLimitIsRoundedUpInEachResource() throws Exception {
    cluster =
        new TestCluster(
            USER_LIMIT_25_PERCENT,
            "yarn.resource-types=" + ResourceInformation.GPU_URI,
            "yarn.scheduler.capacity.resource-calculator="
                + DominantResourceCalculator.class.getName());
    cluster.addNodes(3, 16);
    cluster.addNode(
        1, Resource.newInstance(16 * TestCluster.GB, 16, Map.of(ResourceInformation.GPU_URI, 2L)));
    TestJob unplaceable = cluster.startJob(cluster.newJob().withUser("bob"));
    unplaceable.addToBlacklist("/rack1");
    unplaceable.requestContainers(1, 1);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(100, 1);
    cluster.runFor(5);
    assertThat(job.getRunningContainers()).hasSize(31);
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void localityDelayDoesNotRaiseLimitOfAnotherUser() throws Exception {
    cluster = new TestCluster(USER_LIMIT_25_PERCENT);
    String host = cluster.addNode(1, 4).getNodeId().getHost();
    TestJob local = cluster.startJob(cluster.newJob().withUser("bob"));
    TestJob other = cluster.startJob(cluster.newJob());
    local.requestContainers(TestJob.createHostRequests(host, 1, 2));
    cluster.runFor(2);
    cluster.addNode(2, 28);
    local.requestContainers(TestJob.createHostRequests(host, 1, 40));
    other.requestContainers(40, 1);
    cluster.runFor(30);
    assertThat(cluster.getFreeGb()).isZero();
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }
}
