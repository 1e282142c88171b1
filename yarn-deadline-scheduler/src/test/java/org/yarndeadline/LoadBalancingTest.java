package org.yarndeadline;

import static org.apache.hadoop.yarn.api.records.ResourceRequest.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests placement by measured load. Each test has a small node, which is the worse choice by
 * allocated resources alone.
 */
class LoadBalancingTest extends ClusterTestBase {
  /** The default calculator drops vcores from every request. */
  private static final String DOMINANT_CALCULATOR_SETTING =
      "yarn.scheduler.capacity.resource-calculator=" + DominantResourceCalculator.class.getName();

  private TestJob job;
  private MockNM smallNode;
  private MockNM largeNode;

  private void startCluster(String... settings) throws Exception {
    cluster = new TestCluster(mergeSettings(settings, DOMINANT_CALCULATOR_SETTING));
    smallNode = cluster.addNode(1, 16);
    job = cluster.startJob(cluster.newJob());
    largeNode = cluster.addNode(1, 32);
  }

  /**
   * Sends ten node updates with the given utilization. MockNM's own heartbeats carry no
   * utilization.
   */
  private void reportUtilization(MockNM node, float busyCores, float yarnCores, int usedGb) {
    var rmNode =
        (RMNodeImpl) cluster.getResourceManager().getRMContext().getRMNodes().get(node.getNodeId());
    int usedMb = usedGb * TestCluster.GB;
    rmNode.setNodeUtilization(ResourceUtilization.newInstance(usedMb, usedMb, busyCores));
    rmNode.setAggregatedContainersUtilization(ResourceUtilization.newInstance(0, 0, yarnCores));
    for (int heartbeat = 0; heartbeat < 10; heartbeat++) {
      cluster.getCapacityScheduler().handle(new NodeUpdateSchedulerEvent(rmNode));
    }
  }

  private NodeId allocateAndGetNodeId(int gb, int vcores) throws Exception {
    ResourceRequest request = TestJob.createRequest(ANY, TestJob.MAP_PRIORITY, gb, 1);
    request.setCapability(Resource.newInstance((long) gb * TestCluster.GB, vcores));
    int allocatedCount = job.getAllocatedContainers().size();
    job.requestContainers(List.of(request));
    cluster.runFor(2);
    Container container = job.getAllocatedContainers().get(allocatedCount);
    return container.getNodeId();
  }

  private void runTasksOnNode(MockNM node, int count) throws Exception {
    String host = node.getNodeId().getHost();
    List<ResourceRequest> requests = TestJob.createHostRequests(host, 1, count);
    requests.forEach(request -> request.setRelaxLocality(request.getResourceName().equals(host)));
    job.requestContainers(requests);
    cluster.runFor(2);
  }

  @ParameterizedTest
  @CsvSource({"100, false", "25, true"})
  void containerCpuIsScaledByPhysicalCpuLimit(int percent, boolean avoidsLargeNode)
      throws Exception {
    startCluster(YarnConfiguration.NM_RESOURCE_PERCENTAGE_PHYSICAL_CPU_LIMIT + "=" + percent);
    reportUtilization(largeNode, 24, 24, 0);
    assertThat(allocateAndGetNodeId(2, 1))
        .isEqualTo((avoidsLargeNode ? smallNode : largeNode).getNodeId());
  }

  @ParameterizedTest
  @CsvSource({"true, true", "false, false"})
  void placementAvoidsNodeDuringExternalLoad(boolean enabled, boolean avoidsLargeNode)
      throws Exception {
    startCluster("deadline.load-balancing.enabled=" + enabled);
    reportUtilization(largeNode, 24, 0, 0);
    assertThat(allocateAndGetNodeId(2, 1))
        .isEqualTo((avoidsLargeNode ? smallNode : largeNode).getNodeId());
    reportUtilization(largeNode, 0, 0, 0);
    assertThat(allocateAndGetNodeId(2, 1)).isEqualTo(largeNode.getNodeId());
  }

  @Test
  void onlyCpuHeavyTasksAvoidNodeWithCpuSaturatedByYarn() throws Exception {
    startCluster();
    reportUtilization(largeNode, 32, 32, 0);
    assertThat(allocateAndGetNodeId(2, 1)).isEqualTo(largeNode.getNodeId());
    assertThat(allocateAndGetNodeId(2, 4)).isEqualTo(smallNode.getNodeId());
  }

  @Test
  void onlyMemoryHeavyTasksAvoidNodeUnderMemoryPressure() throws Exception {
    startCluster();
    reportUtilization(largeNode, 0, 0, 30);
    assertThat(allocateAndGetNodeId(2, 4)).isEqualTo(largeNode.getNodeId());
    assertThat(allocateAndGetNodeId(6, 1)).isEqualTo(smallNode.getNodeId());
  }

  @Test
  void allocationsCountAsLoadBeforeUtilizationIsReported() throws Exception {
    startCluster();
    reportUtilization(largeNode, 31, 31, 0);
    assertThat(allocateAndGetNodeId(1, 2)).isEqualTo(largeNode.getNodeId());
    assertThat(allocateAndGetNodeId(1, 2)).isEqualTo(smallNode.getNodeId());
  }

  @Test
  void profileWithHighCpuUtilizationIsCpuHeavy() throws Exception {
    startCluster();
    runTasksOnNode(smallNode, 3);
    reportUtilization(smallNode, 4, 4, 0);
    cluster.runFor(31);
    job.finishContainers(3);
    reportUtilization(largeNode, 32, 32, 0);
    assertThat(allocateAndGetNodeId(2, 1)).isEqualTo(smallNode.getNodeId());
  }
}
