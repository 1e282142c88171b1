package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests failure scenarios of production YARN schedulers that no other test covers. */
class FieldCasesTest extends ClusterTestBase {
  private TestJob smallTaskJob;

  @Test
  void acceptedJobReportsWaitReasonAndStartsWhenNodeIsAdded() throws Exception {
    cluster = new TestCluster("yarn.scheduler.capacity.maximum-am-resource-percent=0.1");
    cluster.addNode(1, 10);
    cluster.startJob(cluster.newJob());
    TestJob waiting = cluster.submitJob(cluster.newJob());
    cluster.runFor(10);
    assertThat(waiting.getApp().getState()).isEqualTo(RMAppState.ACCEPTED);
    assertThat(waiting.getApp().getDiagnostics())
        .contains("queue root.default is at its AM limit, 1 of 1 GB", "this AM needs 1 GB");
    cluster.addNode(1, 10);
    cluster.runFor(2);
    assertThat(waiting.isRunning()).isTrue();
  }

  @Test
  void oversizedRequestIsReportedAndNeitherReservesNorBlocks() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 6);
    TestJob oversized = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob other = cluster.startJob(cluster.newJob());
    oversized.requestContainers(1, 8);
    fillCluster(other);
    cluster.runFor(10);
    assertThat(oversized.getApp().getDiagnostics())
        .contains("8 GB fits no node; the largest has 6 GB");
  }

  @Test
  void reservedNodeIsBackfilledOnlyByTasksEndingInTime() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 9);
    TestJob longTaskJob = cluster.startJob(cluster.newJob());
    TestJob shortTaskJob = cluster.startJob(cluster.newJob());
    TestJob unknown = cluster.startJob(cluster.newJob().withUser("bob"));
    TestJob large = cluster.startJob(cluster.newJob("deadline=15m"));
    trainTaskDuration(shortTaskJob, 3);
    trainTaskDuration(longTaskJob, 120);
    longTaskJob.requestContainers(3, 1);
    cluster.runFor(2);
    large.requestContainers(1, 4);
    cluster.runFor(2);
    unknown.requestContainers(500, 1);
    shortTaskJob.requestContainers(500, 1);
    cluster.runFor(2);
    assertThat(shortTaskJob.getRunningContainers()).hasSize(2);
    assertThat(unknown.getAllocatedContainers()).isEmpty();
  }

  @Test
  void nodeReservationsAreLimitedByMaxNodeShare() throws Exception {
    cluster = new TestCluster("deadline.holds.max-node-share=0.2");
    TestJob large = startUrgentAndSmallTaskJobs(5).get(0);
    large.requestContainers(5, 3);
    finishOneTaskPerNode();
    assertThat(large.getAllocatedContainers()).isEmpty();
    assertThat(cluster.getFreeGb()).isEqualTo(1);
  }

  @Test
  void reservationIsReleasedWhenJobBlacklistsNode() throws Exception {
    cluster = new TestCluster();
    TestJob large = startUrgentAndSmallTaskJobs(2).get(0);
    large.requestContainers(1, 3);
    finishOneTaskPerNode();
    FiCaSchedulerNode reservedNode = findNodeWithFreeMemory();
    large.addToBlacklist(reservedNode.getNodeName());
    cluster.runFor(2);
    assertThat(reservedNode.getUnallocatedResource().getMemorySize()).isZero();
  }

  @Test
  void reservationIsReleasedWhenRequestFitsAnotherNode() throws Exception {
    cluster = new TestCluster();
    TestJob large = startUrgentAndSmallTaskJobs(2).get(0);
    large.requestContainers(1, 3);
    finishOneTaskPerNode();
    MockNM added = cluster.addNode(1, 3);
    cluster.runFor(2);
    assertThat(large.getAllocatedContainers())
        .extracting(Container::getNodeId)
        .containsExactly(added.getNodeId());
    assertThat(cluster.getFreeGb()).isZero();
  }

  @Test
  void headroomExcludesReservationsOfOtherJobs() throws Exception {
    cluster = new TestCluster();
    List<TestJob> jobs = startUrgentAndSmallTaskJobs(2);
    jobs.get(0).requestContainers(1, 3);
    finishOneTaskPerNode();
    cluster.runFor(1);
    assertThat(jobs)
        .extracting(job -> job.getLastResponse().getAvailableResources().getMemorySize())
        .containsExactly(1024L, 0L);
  }

  @Test
  void retriedMapPrecedesOwnReducesAndUrgentJob() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 6);
    TestJob rerunningJob = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=2m"));
    rerunningJob.requestContainers(
        List.of(TestJob.createRequest("*", TestJob.REDUCE_PRIORITY, 1, 200)));
    cluster.runFor(2);
    urgent.requestContainers(3, 1);
    rerunningJob.requestContainers(List.of(TestJob.createRequest("*", 5, 1, 1)));
    cluster.runFor(2);
    assertThat(rerunningJob.getLastResponse().getAvailableResources().getMemorySize()).isZero();
    rerunningJob.finishContainers(1);
    cluster.runFor(1);
    assertThat(rerunningJob.getAllocatedContainers())
        .last()
        .returns(5, task -> task.getPriority().getPriority());
  }

  @Test
  void amIsNotRetriedOnNodeWhereItFailed() throws Exception {
    cluster =
        new TestCluster("yarn.resourcemanager.am-scheduling.node-blacklisting-disable-threshold=1");
    cluster.addNode(1, 16);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1m").withMaxAppAttempts(2));
    cluster.finishContainers(
        List.of(job.getApp().getCurrentAppAttempt().getMasterContainer()),
        ContainerExitStatus.INVALID);
    MockNM other = cluster.addNode(1, 1);
    cluster.runFor(3);
    assertThat(job.getApp().getCurrentAppAttempt().getAppAttemptId().getAttemptId()).isEqualTo(2);
    assertThat(job.getApp().getCurrentAppAttempt().getMasterContainer().getNodeId())
        .isEqualTo(other.getNodeId());
  }

  @Test
  void idleNodeWithContainerFailuresIsAvoided() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 8);
    TestJob failingJob = cluster.startJob(cluster.newJob());
    TestJob next = cluster.startJob(cluster.newJob().withUser("bob"));
    String failingHost = cluster.addNode(1, 16).getNodeId().getHost();
    failingJob.requestContainers(TestJob.createHostRequests(failingHost, 1, 8));
    cluster.runFor(2);
    cluster.finishContainers(failingJob.getRunningContainers(), 1);
    cluster.runFor(2);
    next.requestContainers(8, 1);
    cluster.runFor(1);
    assertThat(next.getAllocatedContainers())
        .hasSize(8)
        .noneMatch(task -> task.getNodeId().getHost().equals(failingHost));
  }

  @Test
  void anyRequestCountDeterminesDemandRegardlessOfHostRequests() throws Exception {
    cluster = new TestCluster();
    List<MockNM> nodes = cluster.addNodes(3, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    List<ResourceRequest> requests = new ArrayList<>();
    nodes.forEach(node ->
        requests.add(
            TestJob.createRequest(node.getNodeId().getHost(), TestJob.MAP_PRIORITY, 1, 4)));
    requests.add(TestJob.createRequest("/rack1", TestJob.MAP_PRIORITY, 1, 12));
    requests.add(TestJob.createRequest("*", TestJob.MAP_PRIORITY, 1, 4));
    job.requestContainers(requests);
    cluster.runFor(10);
    assertThat(job.getAllocatedContainers()).hasSize(4);
  }

  @Test
  void hostsWithNoNodeManagerAreCountedAndNotWaitedFor() throws Exception {
    cluster = new TestCluster("deadline.placement.max-wait=1m");
    cluster.addNodes(2, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    List<ResourceRequest> requests = new ArrayList<>(TestJob.createHostRequests("localhost", 1, 3));
    requests.add(TestJob.createRequest("127.1.2.3", TestJob.MAP_PRIORITY, 1, 3));
    job.requestContainers(requests);
    cluster.runFor(1);
    assertThat(job.getAllocatedContainers()).hasSize(3);
    cluster.runFor(10);
    assertThat(job.getApp().getDiagnostics())
        .contains("Hosts with no NodeManager", "3 of its tasks");
  }

  @Test
  void localAllocationsAndRepeatedRequestsDoNotResetLocalityDelay() throws Exception {
    cluster = new TestCluster("deadline.placement.max-wait=5s");
    cluster.addNode(1, 40);
    TestJob job = cluster.startJob(cluster.newJob());
    String dataHost = cluster.addNode(2, 1).getNodeId().getHost();
    for (int second = 0; second < 17; second++) {
      job.requestContainers(
          TestJob.createHostRequests(dataHost, 1, 35 - job.getAllocatedContainers().size()));
      cluster.runFor(1);
      cluster.finishContainers(
          job.getRunningContainers().stream()
              .filter(task -> task.getNodeId().getHost().equals(dataHost))
              .toList(),
          0);
    }
    assertThat(job.getAllocatedContainers()).hasSize(35);
  }

  @Test
  void builtInPreemptionNeverKillsAmEvenIfNewestContainer() throws Exception {
    cluster = new TestCluster("deadline.preemption=true");
    cluster.addNode(1, 6);
    TestJob longRunningJob = cluster.startJob(cluster.newJob("runtime=2h"));
    longRunningJob.requestContainers(2, 1);
    cluster.runFor(2);
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=75s", "runtime=40s"));
    List<TestJob> newestJobs =
        List.of(
            cluster.startJob(cluster.newJob("runtime=2h")),
            cluster.startJob(cluster.newJob("runtime=2h")));
    longRunningJob.requestContainers(100, 1);
    urgent.requestContainers(2, 1);
    cluster.runFor(45);
    assertThat(urgent.getRunningContainers()).hasSize(2);
    assertThat(longRunningJob.getAllocatedContainers()).hasSize(2);
    assertThat(newestJobs)
        .allMatch(job -> job.isRunning() && job.getApp().getAppAttempts().size() == 1);
  }

  @Test
  void decommissioningRemovedOrDownsizedNodeIsNotOverallocated() throws Exception {
    cluster = new TestCluster();
    MockNM healthy = cluster.addNode(1, 2);
    TestJob job = cluster.startJob(cluster.newJob());
    List<MockNM> nodes = cluster.addNodes(3, 8);
    cluster.runFor(1);
    nodes.subList(0, 2).forEach(cluster::stopHeartbeats);
    cluster.getResourceManager().sendNodeGracefulDecommission(nodes.get(0), 600);
    cluster.getResourceManager().sendNodeLost(nodes.get(1));
    cluster
        .getResourceManager()
        .getAdminService()
        .updateNodeResource(
            UpdateNodeResourceRequest.newInstance(
                Map.of(
                    nodes.get(2).getNodeId(),
                    ResourceOption.newInstance(Resource.newInstance(2048, 2), -1))));
    job.requestContainers(100, 1);
    cluster.runFor(2);
    assertThat(job.getAllocatedContainers())
        .extracting(Container::getNodeId)
        .containsExactlyInAnyOrder(
            healthy.getNodeId(), nodes.get(2).getNodeId(), nodes.get(2).getNodeId());
  }

  @Test
  void amDoesNotUseIdleNonExclusivePartition() throws Exception {
    cluster = new TestCluster("yarn.node-labels.enabled=true");
    cluster.addNode(1, 2);
    MockNM spot = cluster.addNode(1, 8);
    RMNodeLabelsManager labels = cluster.getResourceManager().getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("spot", false)));
    labels.addLabelsToNode(Map.of(spot.getNodeId(), Set.of("spot")));
    TestJob running = cluster.startJob(cluster.newJob());
    running.requestContainers(3, 1);
    cluster.runFor(3);
    TestJob urgent = cluster.submitJob(cluster.newJob("deadline=30s"));
    cluster.runFor(10);
    assertThat(running.getRunningContainers()).hasSize(3);
    assertThat(cluster.getFreeGb()).isEqualTo(6);
    assertThat(urgent.isRunning()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"MAPREDUCE, 20, 0", "SPARK, 1, 0.1", "TEZ, 2, 0", "Apache Flink, 1, 1"})
  void tagsAreCaseInsensitiveAndApplyToUnmodifiedAmOfAnyFramework(
      String type, int priority, float progress) throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 8);
    TestJob filler = cluster.startJob(cluster.newJob());
    TestJob job = cluster.startJob(cluster.newJob("Deadline=PT2M", "RUNTIME=1M").withAppType(type));
    fillCluster(filler);
    job.reportProgress(progress);
    job.requestContainers(List.of(TestJob.createRequest("*", priority, 1, 4)));
    cluster.runFor(1);
    filler.finishContainers(4);
    cluster.runFor(2);
    assertThat(job.getRunningContainers()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(classes = {DefaultResourceCalculator.class, DominantResourceCalculator.class})
  void allocatedSizePriorityAndRequestIdMatchCapacityScheduler(Class<?> calculator)
      throws Exception {
    String setting = "yarn.scheduler.capacity.resource-calculator=" + calculator.getName();
    List<String> expected;
    try (TestCluster capacitySchedulerCluster =
        new TestCluster(
            setting,
            YarnConfiguration.RM_SCHEDULER + "=" + CapacityScheduler.class.getName(),
            // Its own threads would allocate by the wall clock.
            "yarn.scheduler.capacity.schedule-asynchronously.enable=false")) {
      expected = allocateUnnormalizedRequests(capacitySchedulerCluster);
    }
    cluster = new TestCluster(setting);
    assertThat(allocateUnnormalizedRequests(cluster)).hasSize(4).isEqualTo(expected);
  }

  private static List<String> allocateUnnormalizedRequests(TestCluster cluster) throws Exception {
    cluster.addNodes(2, 16);
    TestJob job = cluster.startJob(cluster.newJob());
    List<ResourceRequest> requests = new ArrayList<>();
    for (int id = 0; id < 4; id++) {
      ResourceRequest request = TestJob.createRequest("*", 7 - id / 2, 1, 1);
      request.setCapability(Resource.newInstance(1 + 900L * id, id));
      request.setAllocationRequestId(id * 10_000_000_000L);
      requests.add(request);
    }
    job.requestContainers(requests);
    cluster.runFor(4);
    return job.getAllocatedContainers().stream()
        .map(task -> task.getAllocationRequestId() + " " + task.getPriority() + task.getResource())
        .sorted()
        .toList();
  }

  /**
   * Runs five tasks of {@code job} for {@code seconds}, so that the scheduler learns its task
   * duration.
   */
  private void trainTaskDuration(TestJob job, int seconds) throws Exception {
    job.requestContainers(5, 1);
    cluster.runFor(1 + seconds);
    job.finishContainers(5);
  }

  /**
   * Adds {@code nodeCount} nodes of 5 GB. Returns an urgent job with no requests yet, and a job
   * that fills the nodes with 1 GB tasks.
   */
  private List<TestJob> startUrgentAndSmallTaskJobs(int nodeCount) throws Exception {
    cluster.addNodes(nodeCount, 5);
    TestJob large = cluster.startJob(cluster.newJob("deadline=5m"));
    smallTaskJob = fillCluster(cluster.startJob(cluster.newJob()));
    return List.of(large, smallTaskJob);
  }

  private void finishOneTaskPerNode() throws Exception {
    Map<NodeId, Container> taskByNode = new HashMap<>();
    smallTaskJob.getRunningContainers().forEach(task -> taskByNode.put(task.getNodeId(), task));
    cluster.runFor(10);
    cluster.finishContainers(taskByNode.values(), ContainerExitStatus.SUCCESS);
    cluster.runFor(2);
  }

  private FiCaSchedulerNode findNodeWithFreeMemory() {
    return cluster.getCapacityScheduler().getAllNodes().stream()
        .filter(node -> node.getUnallocatedResource().getMemorySize() > 0)
        .findAny()
        .orElseThrow();
  }
}
