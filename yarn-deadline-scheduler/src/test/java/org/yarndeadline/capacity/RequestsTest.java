package org.yarndeadline.capacity;

import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTagWithNamespace;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.RACK;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.RejectedSchedulingRequest;
import org.apache.hadoop.yarn.api.records.RejectionReason;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Each kind of request that an AM can make of CapacityScheduler. */
class RequestsTest extends ClusterTestBase {
  private static final String CONSTRAINT_HANDLER_SETTING =
      "yarn.resourcemanager.placement-constraints.handler=";

  @AfterAll
  static void resetResourceTypes() {
    ResourceUtils.resetResourceTypes(new YarnConfiguration());
  }

  @Test
  void gpusAreAccountedAndDoNotBlockTasksWithoutGpus() throws Exception {
    cluster =
        new TestCluster(
            "yarn.resource-types=yarn.io/gpu",
            "yarn.resource-types.yarn.io/gpu.maximum-allocation=8",
            "yarn.scheduler.capacity.resource-calculator="
                + DominantResourceCalculator.class.getName());
    cluster.addNode(1, 8);
    MockNM gpuNode = cluster.addNode(1, Resource.newInstance(8192, 8, Map.of("yarn.io/gpu", 3L)));
    TestJob training = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob memoryOnlyJob = cluster.startJob(cluster.newJob());
    ResourceRequest gpuRequest = TestJob.createRequest("*", 1, 1, 5);
    gpuRequest.setCapability(Resource.newInstance(1024, 1, Map.of("yarn.io/gpu", 1L)));
    training.requestContainers(List.of(gpuRequest));
    cluster.runFor(2);
    memoryOnlyJob.requestContainers(4, 1);
    cluster.runFor(2);
    assertThat(getAllocatedNodeIds(training)).hasSize(3).containsOnly(gpuNode.getNodeId());
    assertThat(memoryOnlyJob.getRunningContainers()).hasSize(4);
  }

  @Test
  void antiAffinityAllowsOneContainerPerNodeAndBlocksNoOtherJob() throws Exception {
    cluster = new TestCluster(CONSTRAINT_HANDLER_SETTING + "scheduler");
    cluster.addNodes(3, 4);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob other = cluster.startJob(cluster.newJob());
    requestWithConstraint(job, 5, targetNotIn(NODE, allocationTag("server")));
    cluster.runFor(3);
    fillCluster(other);
    assertThat(getAllocatedNodeIds(job)).hasSize(3).doesNotHaveDuplicates();

    cluster.addNode(1, 1);
    cluster.runFor(2);
    assertThat(getAllocatedNodeIds(job)).hasSize(4).doesNotHaveDuplicates();
  }

  @Test
  void rackScopedConstraintIsEnforcedWithinOneRound() throws Exception {
    cluster = new TestCluster(CONSTRAINT_HANDLER_SETTING + "scheduler");
    cluster.addNodes(4, 4);
    cluster.addNode(2, 4);
    TestJob job = cluster.startJob(cluster.newJob());
    requestWithConstraint(job, 4, targetNotIn(RACK, allocationTag("server")));
    cluster.runFor(5);
    assertThat(getAllocatedNodeIds(job))
        .extracting(node -> LoopbackRacks.resolveRack(node.getHost()))
        .containsExactlyInAnyOrder("/rack1", "/rack2");
  }

  @Test
  void aConstraintThatCannotBeEvaluatedIsRejectedAfterItsAttempts() throws Exception {
    cluster = new TestCluster(CONSTRAINT_HANDLER_SETTING + "scheduler");
    cluster.addNodes(1, 4);
    TestJob job = cluster.startJob(cluster.newJob());
    requestWithConstraint(
        job, 1, targetIn(NODE, allocationTagWithNamespace("no-such-namespace", "server")));
    cluster.runFor(5);
    assertThat(job.getAllocatedContainers()).isEmpty();
    assertThat(job.getLastResponse().getRejectedSchedulingRequests())
        .extracting(RejectedSchedulingRequest::getReason)
        .containsExactly(RejectionReason.COULD_NOT_SCHEDULE_ON_NODE);
  }

  @Test
  void roundsAccountForPlacementProcessorAllocations() throws Exception {
    cluster = new TestCluster(CONSTRAINT_HANDLER_SETTING + "placement-processor");
    cluster.addNodes(3, 4);
    TestJob job = cluster.startJob(cluster.newJob());
    requestWithConstraint(job, 3, targetNotIn(NODE, allocationTag("server")));
    GenericTestUtils.waitFor(
        () -> {
          assertThatCode(() -> cluster.runFor(1)).doesNotThrowAnyException();
          return job.getAllocatedContainers().size() == 3;
        },
        20,
        60_000);
    assertThat(getAllocatedNodeIds(job)).doesNotHaveDuplicates();
    fillCluster(cluster.startJob(cluster.newJob()));
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void containerIncreaseSucceedsOnItsNodeDespiteCompetingDemand() throws Exception {
    cluster = new TestCluster();
    MockNM node = cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=2m"));
    TestJob smallTaskJob = cluster.startJob(cluster.newJob());
    job.requestContainers(1, 1);
    cluster.runFor(1);
    Container task = job.getAllocatedContainers().get(0);
    launchContainer(node, task);
    fillCluster(smallTaskJob);

    updateContainer(
        job, task, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(4096, 1), null);
    for (int freed = 0; freed < 3; freed++) {
      assertThat(getSizeGb(task)).isEqualTo(1);
      smallTaskJob.finishContainers(1);
      cluster.runFor(1);
    }
    assertThat(getSizeGb(task)).isEqualTo(4);
    assertThat(job.getLastResponse().getUpdatedContainers()).hasSize(1);
  }

  @Test
  void resourcesFreedByContainerDecreaseAreReallocated() throws Exception {
    cluster = new TestCluster();
    MockNM node = cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    TestJob other = cluster.startJob(cluster.newJob());
    job.requestContainers(1, 4);
    cluster.runFor(1);
    Container task = job.getAllocatedContainers().get(0);
    launchContainer(node, task);
    fillCluster(other);
    updateContainer(
        job, task, ContainerUpdateType.DECREASE_RESOURCE, Resource.newInstance(1024, 1), null);
    cluster.runFor(2);
    assertThat(getSizeGb(task)).isEqualTo(1);
    assertThat(other.getRunningContainers()).hasSize(5);
  }

  @Test
  void demotionReleasesResourcesAndPromotionReallocatesThem() throws Exception {
    cluster =
        new TestCluster("yarn.resourcemanager.opportunistic-container-allocation.enabled=true");
    MockNM node = cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(1, 4);
    cluster.runFor(1);
    Container task = job.getAllocatedContainers().get(0);
    launchContainer(node, task);

    updateContainer(
        job, task, ContainerUpdateType.DEMOTE_EXECUTION_TYPE, null, ExecutionType.OPPORTUNISTIC);
    cluster.runFor(2);
    assertThat(cluster.getFreeGb()).isEqualTo(7);
    updateContainer(
        job, task, ContainerUpdateType.PROMOTE_EXECUTION_TYPE, null, ExecutionType.GUARANTEED);
    cluster.runFor(2);
    assertThat(cluster.getFreeGb()).isEqualTo(3);
    assertThat(getCurrentContainer(task).getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
  }

  @Test
  void unmanagedAmIsAllocatedTaskContainersButNoAmContainer() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 4);
    RMApp app =
        MockRMAppSubmitter.submit(
            cluster.getResourceManager(),
            cluster
                .newJob("deadline=5m")
                .withUnmanagedAM(true)
                .withWaitForAppAcceptedState(true)
                .build());
    MockAM am = MockRM.launchUAM(app, cluster.getResourceManager(), cluster.addNode(1, 4));
    am.registerAppAttempt();
    am.allocate(List.of(TestJob.createRequest("*", 1, 1, 20)), List.of());
    cluster.runFor(2);
    assertThat(am.schedule().getAllocatedContainers()).hasSize(8);
  }

  private static List<NodeId> getAllocatedNodeIds(TestJob job) {
    return job.getAllocatedContainers().stream().map(Container::getNodeId).toList();
  }

  private static void requestWithConstraint(
      TestJob job, int count, PlacementConstraint.AbstractConstraint constraint) throws Exception {
    SchedulingRequest request =
        SchedulingRequest.newBuilder()
            .allocationRequestId(1)
            .priority(Priority.newInstance(1))
            .executionType(ExecutionTypeRequest.newInstance())
            .allocationTags(Set.of("server"))
            .placementConstraintExpression(constraint.build())
            .resourceSizing(ResourceSizing.newInstance(count, Resource.newInstance(1024, 1)))
            .build();
    job.sendAllocateRequest(
        AllocateRequest.newBuilder().schedulingRequests(new ArrayList<>(List.of(request))));
  }

  private void launchContainer(MockNM node, Container task) throws Exception {
    node.nodeHeartbeat(
        task.getId().getApplicationAttemptId(),
        task.getId().getContainerId(),
        ContainerState.RUNNING);
    cluster.getResourceManager().drainEvents();
  }

  private void updateContainer(
      TestJob job, Container task, ContainerUpdateType type, Resource size, ExecutionType execution)
      throws Exception {
    job.sendAllocateRequest(
        AllocateRequest.newBuilder()
            .updateRequests(
                List.of(
                    UpdateContainerRequest.newInstance(
                        getCurrentContainer(task).getVersion(),
                        task.getId(),
                        type,
                        size,
                        execution))));
    assertThat(job.getLastResponse().getUpdateErrors()).isEmpty();
  }

  private Container getCurrentContainer(Container task) {
    return cluster.getCapacityScheduler().getRMContainer(task.getId()).getContainer();
  }

  private long getSizeGb(Container task) {
    return getCurrentContainer(task).getResource().getMemorySize() / TestCluster.GB;
  }
}
