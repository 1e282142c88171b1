package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests level 2 (placement) and the hard constraints in a real ResourceManager: which node a task
 * is allocated on.
 */
class PlacementTest extends ClusterTestBase {

  @AfterEach
  void assertNoSolverFallbacks() {
    assertThat(cluster.getScheduler().getCounters().getGreedyFallbackCount()).isZero();
  }

  private static String getHost(MockNM node) {
    return node.getNodeId().getHost();
  }

  private static List<String> getAllocatedHosts(TestJob job) {
    return job.getAllocatedContainers().stream()
        .map(container -> container.getNodeId().getHost())
        .toList();
  }

  /**
   * Adds a one-slot node and fills it with a task of {@code filler}, which must already be running.
   */
  private MockNM addBusyNode(TestJob filler) throws Exception {
    MockNM node = cluster.addNode(2, 1);
    filler.requestContainers(TestJob.createHostRequests(getHost(node), 1, 1));
    cluster.runFor(2);
    assertThat(getAllocatedHosts(filler)).containsExactly(getHost(node));
    return node;
  }

  @ParameterizedTest
  @ValueSource(strings = {"flow", "greedy"})
  void tasksAreAllocatedNodeLocally(String solver) throws Exception {
    cluster = new TestCluster("deadline.placement.solver=" + solver);
    String dataHost = getHost(cluster.addNodes(4, 8).get(2));
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(TestJob.createHostRequests(dataHost, 1, 3));
    cluster.runFor(1);
    assertThat(getAllocatedHosts(job)).containsExactly(dataHost, dataHost, dataHost);
  }

  @ParameterizedTest
  @ValueSource(strings = {"flow", "greedy"})
  void jobWithSlackWaitsForLocalSlotThatIsAvailableSoon(String solver) throws Exception {
    cluster = new TestCluster("deadline.placement.solver=" + solver);
    cluster.addNodes(1, 8);
    TestJob filler = cluster.startJob(cluster.newJob());
    MockNM busyNode = addNodeAvailableAfter(3, filler);
    TestJob job = cluster.startJob(cluster.newJob());

    job.requestContainers(TestJob.createHostRequests(getHost(busyNode), 1, 1));
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers()).isEmpty();

    filler.finishContainers(1);
    cluster.runFor(1);
    assertThat(getAllocatedHosts(job)).containsExactly(getHost(busyNode));
  }

  @ParameterizedTest
  @ValueSource(strings = {"flow", "greedy"})
  void singleReplicaTasksAreAllocatedNodeLocally(String solver) throws Exception {
    cluster = new TestCluster("deadline.placement.solver=" + solver);
    List<MockNM> nodes =
        List.of(cluster.addNode(1, 4), cluster.addNode(1, 4), cluster.addNode(1, 4));
    TestJob job = cluster.startJob(cluster.newJob());
    String firstHost = getHost(nodes.get(1));
    String secondHost = getHost(nodes.get(2));

    job.requestContainers(
        List.of(
            TestJob.createRequest(firstHost, TestJob.MAP_PRIORITY, 1, 2),
            TestJob.createRequest(secondHost, TestJob.MAP_PRIORITY, 1, 2),
            TestJob.createRequest("/rack1", TestJob.MAP_PRIORITY, 1, 4),
            TestJob.createRequest("*", TestJob.MAP_PRIORITY, 1, 4)));
    cluster.runFor(1);

    assertThat(getAllocatedHosts(job))
        .containsExactlyInAnyOrder(firstHost, firstHost, secondHost, secondHost);
  }

  @Test
  void localityDelayOfJobWithSlackIsBounded() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    MockNM busyNode = addNodeAvailableAfter(3, cluster.startJob(cluster.newJob()));
    TestJob job = cluster.startJob(cluster.newJob());

    job.requestContainers(TestJob.createHostRequests(getHost(busyNode), 1, 1));
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers()).isEmpty();

    cluster.runFor(8);
    assertThat(job.getAllocatedContainers()).hasSize(1);
  }

  @Test
  void noLocalityDelayIfLocalSlotIsNotAvailableSoon() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    MockNM busyNode = addNodeAvailableAfter(25, cluster.startJob(cluster.newJob()));
    TestJob job = cluster.startJob(cluster.newJob());

    job.requestContainers(TestJob.createHostRequests(getHost(busyNode), 1, 1));
    cluster.runFor(1);
    assertThat(job.getAllocatedContainers()).hasSize(1);
  }

  @Test
  void urgentJobRunsRemotelyWithoutDelay() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    MockNM busyNode = addNodeAvailableAfter(8, cluster.startJob(cluster.newJob()));
    TestJob job = cluster.startJob(cluster.newJob("deadline=25s"));

    job.requestContainers(TestJob.createHostRequests(getHost(busyNode), 1, 1));
    cluster.runFor(1);
    assertThat(job.getAllocatedContainers()).hasSize(1);
  }

  /**
   * Adds a node that is expected to be available in {@code seconds}. The first task of {@code
   * filler} establishes a task duration of 30 s, and its second task is still running.
   */
  private MockNM addNodeAvailableAfter(int seconds, TestJob filler) throws Exception {
    MockNM node = addBusyNode(filler);
    cluster.runFor(28);
    filler.finishContainers(1);
    filler.requestContainers(TestJob.createHostRequests(getHost(node), 1, 1));
    cluster.runFor(30 - seconds);
    return node;
  }

  @Test
  void strictLocalityTakesPrecedenceOverDeadline() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=25s"));
    TestJob filler = cluster.startJob(cluster.newJob());
    MockNM busyNode = addBusyNode(filler);
    cluster.addNode(2, 8);
    List<ResourceRequest> requests = TestJob.createHostRequests(getHost(busyNode), 1, 1);
    requests.subList(1, 3).forEach(request -> request.setRelaxLocality(false));
    job.requestContainers(requests);
    cluster.runFor(40);
    assertThat(job.getAllocatedContainers()).isEmpty();
    filler.finishContainers(1);
    cluster.runFor(1);
    assertThat(getAllocatedHosts(job)).containsExactly(getHost(busyNode));
  }

  @Test
  void blacklistedNodesAreExcludedFromAllocationAndHeadroom() throws Exception {
    cluster = new TestCluster();
    String allowedHost = getHost(cluster.addNode(1, 4));
    TestJob job = cluster.startJob(cluster.newJob("deadline=1m"));
    String blacklistedHost = getHost(cluster.addNode(1, 8));
    cluster.addNode(2, 8);
    job.addToBlacklist(blacklistedHost, "/rack2");
    job.requestContainers(TestJob.createHostRequests(blacklistedHost, 1, 10));
    cluster.runFor(10);
    assertThat(getAllocatedHosts(job)).containsExactly(allowedHost, allowedHost, allowedHost);
    assertThat(job.getLastResponse().getAvailableResources().getMemorySize()).isZero();
  }

  @Test
  void tasksSpreadOverIdleNodes() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(10, 16);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(9, 1);
    cluster.runFor(1);
    assertThat(getAllocatedHosts(job)).hasSize(9).doesNotHaveDuplicates();
  }

  @Test
  void aSlowNodeIsLearnedAndThenAvoided() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(4, 8);
    TestJob trainingJob = cluster.startJob(cluster.newJob());
    MockNM slowNode = cluster.addNode(1, 16);
    trainingJob.requestContainers(47, 1);
    cluster.runFor(20);
    cluster.finishContainers(
        trainingJob.getRunningContainers().stream()
            .filter(task -> !task.getNodeId().equals(slowNode.getNodeId()))
            .toList(),
        0);
    cluster.runFor(20);
    cluster.finishContainers(trainingJob.getRunningContainers(), 0);

    TestJob job = cluster.startJob(cluster.newJob("deadline=1m"));
    job.requestContainers(12, 1);
    cluster.runFor(1);
    assertThat(getAllocatedHosts(job)).hasSize(12).doesNotContain(getHost(slowNode));
  }

  @Test
  void nodeWithoutHeartbeatsGetsNoAllocations() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 4);
    TestJob job = cluster.startJob(cluster.newJob());
    cluster.stopHeartbeats(cluster.addNode(1, 8));
    cluster.runFor(5);
    job.requestContainers(10, 1);
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers()).hasSize(3);
  }

  @Test
  void staleRequestCausesNoSurplusAllocations() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 20);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(3, 1);
    cluster.heartbeatNodes();
    // The AM computes this count before it sees the three containers that the same call returns.
    job.requestContainers(5, 1);
    cluster.heartbeatNodes();
    job.requestContainers(2, 1);
    cluster.heartbeatNodes();
    job.requestContainers(0, 1);
    cluster.runFor(10);
    assertThat(job.getAllocatedContainers()).hasSize(5);
  }

  @Test
  void eachOfManyRequestIdsIsAllocatedExactlyOnce() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 16);
    TestJob job = cluster.startJob(cluster.newJob());
    List<ResourceRequest> requests = new ArrayList<>();
    for (int id = 1; id <= 300; id++) {
      requests.add(TestJob.createRequest(ResourceRequest.ANY, TestJob.MAP_PRIORITY, 1, 1));
      requests.getLast().setAllocationRequestId(id);
    }

    job.requestContainers(requests);
    for (int wave = 0; wave < 10; wave++) {
      cluster.runFor(2);
      cluster.finishContainers(job.getRunningContainers(), 0);
    }

    assertThat(job.getAllocatedContainers())
        .extracting(Container::getAllocationRequestId)
        .hasSize(300)
        .doesNotHaveDuplicates();
  }

  @Test
  void requestIdsAreAllocatedOnTheirRequestedHosts() throws Exception {
    cluster = new TestCluster();
    List<MockNM> nodes = cluster.addNodes(3, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    List<ResourceRequest> requests = new ArrayList<>();
    for (int id = 1; id <= 9; id++) {
      for (ResourceRequest request : TestJob.createHostRequests(getHost(nodes.get(id % 3)), 1, 1)) {
        request.setAllocationRequestId(id);
        requests.add(request);
      }
    }
    job.requestContainers(requests);
    cluster.runFor(1);
    assertThat(job.getAllocatedContainers())
        .hasSize(9)
        .allMatch(task ->
            task.getNodeId()
                .equals(nodes.get((int) task.getAllocationRequestId() % 3).getNodeId()));
  }

  @ParameterizedTest
  @CsvSource({"DefaultResourceCalculator, 15", "DominantResourceCalculator, 3"})
  void fitIsDeterminedByConfiguredCalculator(String calculator, int expectedContainerCount)
      throws Exception {
    cluster =
        new TestCluster(
            "yarn.scheduler.capacity.resource-calculator=org.apache.hadoop.yarn.util.resource."
                + calculator);
    cluster.addNode(1, Resource.newInstance(16 * 1024, 4));
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(100, 1);
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers()).hasSize(expectedContainerCount);
  }

  @ParameterizedTest
  @CsvSource({"true, 3", "false, 9"})
  void unlabelledTasksUsePartitionOnlyIfNonExclusive(boolean exclusive, int unlabelledTasks)
      throws Exception {
    cluster =
        new TestCluster(
            "yarn.node-labels.enabled=true",
            "root.accessible-node-labels.gpu.capacity=100",
            "root.default.accessible-node-labels=gpu",
            "root.default.accessible-node-labels.gpu.capacity=100");
    cluster.addNode(1, 4);
    MockNM labelled = cluster.addNode(1, 8);
    RMNodeLabelsManager labels = cluster.getResourceManager().getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("gpu", exclusive)));
    labels.addLabelsToNode(Map.of(labelled.getNodeId(), Set.of("gpu")));
    cluster.getResourceManager().drainEvents();

    TestJob job = cluster.startJob(cluster.newJob());
    ResourceRequest gpuRequest = TestJob.createRequest("*", 1, 1, 2);
    gpuRequest.setNodeLabelExpression("gpu");
    job.requestContainers(List.of(gpuRequest, TestJob.createRequest("*", 2, 1, 50)));
    cluster.runFor(3);
    assertThat(job.getApp().getCurrentAppAttempt().getMasterContainer().getNodeId())
        .isNotEqualTo(labelled.getNodeId());
    assertThat(job.getAllocatedContainers())
        .hasSize(2 + unlabelledTasks)
        .filteredOn(task -> task.getPriority().getPriority() == 1)
        .hasSize(2)
        .allMatch(task -> task.getNodeId().equals(labelled.getNodeId()));
  }
}
