package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests node reservations for containers that do not fit yet. */
class NodeReservationTest extends ClusterTestBase {
  @Test
  void gpuReservationLeavesUnneededMemoryAvailable() throws Exception {
    cluster =
        new TestCluster(
            "yarn.resource-types=" + ResourceInformation.GPU_URI,
            "yarn.scheduler.capacity.resource-calculator="
                + DominantResourceCalculator.class.getName());
    cluster.addNode(
        1, Resource.newInstance(16 * TestCluster.GB, 16, Map.of(ResourceInformation.GPU_URI, 1L)));
    TestJob training = cluster.startJob(cluster.newJob("deadline=10m", "runtime=1m"));
    TestJob memoryOnlyJob = cluster.startJob(cluster.newJob("runtime=8h").withAppType("SPARK"));
    ResourceRequest gpuRequest =
        TestJob.createRequest(ResourceRequest.ANY, TestJob.MAP_PRIORITY, 1, 2);
    gpuRequest.getCapability().setResourceValue(ResourceInformation.GPU_URI, 1);
    training.requestContainers(List.of(gpuRequest));
    cluster.runFor(2);
    memoryOnlyJob.requestContainers(20, 1);
    cluster.runFor(2);
    assertThat(training.getRunningContainers()).hasSize(1);
    assertThat(memoryOnlyJob.getRunningContainers()).hasSize(12);
  }

  @Test
  void starvedJobRetainsReservationAgainstHigherRankedQueue() throws Exception {
    cluster = createTwoQueueCluster("root.default.capacity=90", "root.etl.capacity=10");
    cluster.addNodes(1, 10);
    TestJob large = cluster.startJob(cluster.newJob().withQueue("etl"));
    TestJob small = fillCluster(cluster.startJob(cluster.newJob()));
    large.requestContainers(1, 4);
    cluster.runFor(305);
    // The higher-ranked queue briefly has no demand for the freed memory, so the node is reserved.
    small.requestContainers(0, 1);
    small.finishContainers(1);
    cluster.runFor(2);
    small.requestContainers(100, 1);
    for (int finishedCount = 0; finishedCount < 3; finishedCount++) {
      small.finishContainers(1);
      cluster.runFor(2);
    }
    assertThat(large.getRunningContainers()).hasSize(1);
  }

  @Test
  void statusReportsReservationThatConsumesQueueMaximum() throws Exception {
    cluster = createTwoQueueCluster("root.default.maximum-capacity=50");
    cluster.addNodes(3, 8);
    TestJob large = cluster.startJob(cluster.newJob("deadline=10m"));
    TestJob small = cluster.startJob(cluster.newJob("runtime=8h").withAppType("SPARK"));
    cluster.startJob(cluster.newJob().withQueue("etl")).requestContainers(6, 1);
    cluster.runFor(2);
    large.requestContainers(1, 8);
    small.requestContainers(10, 1);
    cluster.runFor(5);
    assertThat(small.getRunningContainers()).hasSize(2);
    assertThat(small.getApp().createAndGetApplicationReport("ann", true).getDiagnostics())
        .contains("reserved for a larger container of " + large.getApp().getApplicationId());
  }

  @Test
  void noCommitIsRejectedWhileAnotherNodeIsOvercommitted() throws Exception {
    cluster = new TestCluster("root.default.user-limit-factor=10");
    MockNM downsizedNode = cluster.addNode(1, 8);
    fillCluster(cluster.startJob(cluster.newJob()));
    cluster
        .getCapacityScheduler()
        .updateNodeResource(
            cluster.getResourceManager().getRMContext().getRMNodes().get(downsizedNode.getNodeId()),
            ResourceOption.newInstance(Resource.newInstance(4 * TestCluster.GB, 4), -1));
    cluster.addNode(1, 8);
    cluster.runFor(5);
    assertThat(cluster.getFreeGb()).isZero();
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }
}
