package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.model.Node;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests the placement and headroom behavior of CapacityScheduler that AMs depend on. */
class PlacementCompatibilityTest extends ClusterTestBase {
  private static List<Double> getNodeFailureScores(TestCluster cluster) {
    return cluster.getScheduler().getReporter().getForecast().nodes().get("").stream()
        .map(Node::trouble)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 6})
  void jobFailingOnAllNodesDelaysNoOtherJob(int nodeCount) throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(nodeCount, 24);
    for (int run = 0; run < 3; run++) {
      TestJob failingJob = cluster.startJob(cluster.newJob().withUser("bob"));
      failingJob.requestContainers(18, 1);
      cluster.runFor(1);
      cluster.finishContainers(failingJob.getRunningContainers(), 1);
    }

    TestJob next = cluster.submitJob(cluster.newJob());
    cluster.runFor(1);
    next.requestContainers(4, 1);
    cluster.runFor(1);

    assertThat(next.getRunningContainers()).hasSize(4);
    assertThat(getNodeFailureScores(cluster))
        .allMatch(failureScore -> nodeCount == 1 || failureScore == 0);
  }

  @Test
  void staticExcludeListDoesNotAffectNodeFailureScore() throws Exception {
    cluster = new TestCluster();
    String excludedHost = cluster.addNodes(2, 8).get(0).getNodeId().getHost();

    for (int job = 0; job < 5; job++) {
      cluster.startJob(cluster.newJob().withAppType("SPARK")).addToBlacklist(excludedHost);
    }
    cluster.runFor(2);

    assertThat(getNodeFailureScores(cluster)).containsOnly(0.0);
  }

  @Test
  void executorsDoNotWaitForPreferredHost() throws Exception {
    cluster = new TestCluster();
    String fullHost = cluster.addNode(1, 1).getNodeId().getHost();
    TestJob job = cluster.startJob(cluster.newJob("runtime=10m").withAppType("SPARK"));
    cluster.addNodes(5, 16);

    job.requestContainers(TestJob.createHostRequests(fullHost, 4, 10));
    cluster.runFor(1);

    assertThat(job.getRunningContainers()).hasSize(10);
  }

  @ParameterizedTest
  @CsvSource({"6, 60, 2", "5, 100, 1", "8, 40, 4"})
  void containersSpreadEvenlyOverEqualIdleNodes(int nodeCount, int containerCount, int gb)
      throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(nodeCount, 64);
    TestJob job = cluster.startJob(cluster.newJob().withAppType("SPARK"));

    job.requestContainers(containerCount, gb);
    cluster.runFor(1);

    assertThat(
            job.getRunningContainers().stream()
                .collect(Collectors.groupingBy(Container::getNodeId, Collectors.counting()))
                .values())
        .hasSize(nodeCount)
        .allMatch(count -> Math.abs(count - containerCount / nodeCount) <= 1);
  }

  @Test
  void laterPriorityWaitsDuringLocalityDelayOfEarlierPriority() throws Exception {
    cluster = new TestCluster();
    String fullHost = cluster.addNode(1, 3).getNodeId().getHost();
    TestJob job = cluster.startJob(cluster.newJob());
    cluster.startJob(cluster.newJob()).runTaskEndingIn(3);
    cluster.addNode(2, 40);
    List<ResourceRequest> requests = new ArrayList<>(TestJob.createHostRequests(fullHost, 1, 20));
    requests.add(TestJob.createRequest("*", TestJob.REDUCE_PRIORITY, 1, 2));

    job.requestContainers(requests);
    cluster.runFor(1);
    assertThat(job.getAllocatedContainers())
        .hasSize(19)
        .allMatch(task -> task.getPriority().getPriority() == TestJob.MAP_PRIORITY);

    cluster.runFor(20);
    assertThat(job.getAllocatedContainers()).hasSize(22);
  }

  @Test
  void nodeOvercommittedInOneResourceIsNotSelected() throws Exception {
    cluster =
        new TestCluster(
            "yarn.scheduler.capacity.resource-calculator="
                + DominantResourceCalculator.class.getName(),
            "yarn.resource-types=yarn.io/gpu",
            "yarn.resource-types.yarn.io/gpu.maximum-allocation=8");
    MockNM downsizedNode =
        cluster.addNode(1, Resource.newInstance(64 * 1024, 64, Map.of("yarn.io/gpu", 3L)));
    TestJob job = cluster.startJob(cluster.newJob());
    ResourceRequest gpuRequest = TestJob.createRequest("*", 1, 1, 3);
    gpuRequest.setCapability(Resource.newInstance(1024, 1, Map.of("yarn.io/gpu", 1L)));
    job.requestContainers(List.of(gpuRequest));
    cluster.runFor(1);
    cluster
        .getResourceManager()
        .getAdminService()
        .updateNodeResource(
            UpdateNodeResourceRequest.newInstance(
                Map.of(
                    downsizedNode.getNodeId(),
                    ResourceOption.newInstance(
                        Resource.newInstance(64 * 1024, 64, Map.of("yarn.io/gpu", 1L)), -1))));
    cluster.addNode(1, Resource.newInstance(8192, 8, Map.of("yarn.io/gpu", 8L)));

    job.requestContainers(List.of(TestJob.createRequest("*", 7, 1, 8)));
    cluster.runFor(2);

    assertThat(job.getRunningContainers()).hasSize(11);
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void anAmWithASlowHeartbeatGetsNoSurplusContainers() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 16);
    TestJob job = cluster.startJob(cluster.newJob().withAppType("Apache Flink"));
    job.requestContainers(4, 1);
    cluster.getClock().tickSec(1);
    cluster.heartbeatNodes();

    job.requestContainers(4, 1);
    for (int second = 0; second < 8; second++) {
      cluster.getClock().tickSec(1);
      cluster.heartbeatNodes();
    }

    assertThat(getUsedGb("default")).isEqualTo(5);
  }

  @Test
  void transientNodeReservationDoesNotReduceInitialHeadroom() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 12);
    TestJob tez = cluster.startJob(cluster.newJob().withAppType("TEZ"));
    TestJob running = cluster.startJob(cluster.newJob());
    TestJob large = cluster.startJob(cluster.newJob());
    running.requestContainers(4, 1);
    cluster.runFor(2);

    large.requestContainers(1, 8);
    cluster.runFor(2);

    assertThat(large.getStatus()).contains("is reserved for its container");
    assertThat(tez.getLastResponse().getAvailableResources().getMemorySize()).isEqualTo(5 * 1024);
  }
}
