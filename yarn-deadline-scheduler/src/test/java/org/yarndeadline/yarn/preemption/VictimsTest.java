package org.yarndeadline.yarn.preemption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.Answers;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.yarn.compat.SchedulerAccess;

/** Tests preemption victim selection on one node, in states that are rare on a real node. */
class VictimsTest {
  private final CapacityScheduler scheduler = mock(CapacityScheduler.class);
  private final FiCaSchedulerNode node = mock(FiCaSchedulerNode.class, Answers.RETURNS_DEEP_STUBS);
  private final AbstractLeafQueue leaf = mock(AbstractLeafQueue.class);
  private final FiCaSchedulerApp victim = mock(FiCaSchedulerApp.class);
  private final List<RMContainer> running = new ArrayList<>();
  private final Map<ContainerId, RMContainer> marked = new HashMap<>();
  private final ResourceUsage usage = new ResourceUsage();

  @BeforeEach
  void setUpFullNode() {
    when(scheduler.getResourceCalculator()).thenReturn(new DefaultResourceCalculator());
    when(scheduler.getApplicationAttempt(any())).thenReturn(victim);
    when(victim.getCSLeafQueue()).thenReturn(leaf);
    when(leaf.getQueueResourceUsage()).thenReturn(usage);
    when(leaf.getEffectiveCapacity("")).thenReturn(createResourceGb(10));
    usage.setUsed(createResourceGb(20));
    when(node.getPartition()).thenReturn("");
    when(node.getRMNode().getState()).thenReturn(NodeState.RUNNING);
    when(node.getTotalResource()).thenReturn(createResourceGb(8));
    when(node.getUnallocatedResource()).thenReturn(createResourceGb(0));
    when(node.getTotalKillableResources()).thenAnswer(call -> createResourceGb(2L * marked.size()));
    when(node.getKillableContainers()).thenReturn(marked);
    when(node.getCopiedListOfRunningContainers()).thenAnswer(call -> new ArrayList<>(running));
    for (long age = 1; age <= 4; age++) {
      RMContainer container = mock(RMContainer.class);
      ApplicationAttemptId attempt =
          ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);
      when(container.getContainerId()).thenReturn(ContainerId.newContainerId(attempt, age));
      when(container.getCreationTime()).thenReturn(100 - age);
      when(container.getAllocatedResource()).thenReturn(createResourceGb(2));
      when(container.getExecutionType()).thenReturn(ExecutionType.GUARANTEED);
      running.add(container);
    }
  }

  @Test
  void selectsNewestContainersExceptAmAndOpportunistic() {
    when(running.get(0).isAMContainer()).thenReturn(true);
    when(running.get(1).getExecutionType()).thenReturn(ExecutionType.OPPORTUNISTIC);
    assertThat(selectVictims(1)).contains(running.subList(2, 3));
    assertThat(selectVictims(4)).contains(running.subList(2, 4));
    assertThat(selectVictims(5)).isEmpty();
  }

  @Test
  void markedContainersCountAsAvailableResources() {
    markKillable(0);
    assertThat(selectVictims(4)).contains(running.subList(1, 2));
  }

  @Test
  void victimQueueRetainsGuaranteedCapacity() {
    usage.setUsed(createResourceGb(13));
    assertThat(selectVictims(2)).isPresent();
    assertThat(selectVictims(4)).isEmpty();
  }

  @Test
  void decommissioningNodeHasNoVictims() {
    when(node.getRMNode().getState()).thenReturn(NodeState.DECOMMISSIONING);
    assertThat(selectVictims(2)).isEmpty();
  }

  @Test
  void markedContainersAreNotKilledIfFreedResourcesAreInsufficient() {
    markKillable(0);
    KillableContainers markedContainers =
        new KillableContainers(new SchedulerAccess(scheduler, null, null));
    markedContainers.killOnNode(node, createResourceGb(4));
    verify(scheduler, never()).completedContainer(any(), any(), any());
    markedContainers.killOnNode(node, createResourceGb(2));
    verify(scheduler).completedContainer(any(), any(), any());
  }

  private void markKillable(int index) {
    marked.put(running.get(index).getContainerId(), running.get(index));
  }

  private Optional<List<RMContainer>> selectVictims(int gb) {
    FiCaSchedulerApp app = mock(FiCaSchedulerApp.class, Answers.RETURNS_DEEP_STUBS);
    SchedulerRequestKey key = new SchedulerRequestKey(Priority.newInstance(1), 0, null);
    when(app.getAppPlacementAllocator(key).getResourceRequests())
        .thenReturn(Map.of("*", TestJob.createRequest("*", 1, gb, 1)));
    when(node.getRackName()).thenReturn("/rack");
    StarvedRequest request = new StarvedRequest(app, key, "", createResourceGb(gb), 1);
    return NodeVictims.select(
            request,
            node,
            (container, victim, totalResources) ->
                request.mayPreempt(victim, totalResources, scheduler),
            scheduler)
        .map(NodeVictims::containers);
  }

  private static Resource createResourceGb(long amount) {
    return Resource.newInstance(amount * 1024, 0);
  }
}
