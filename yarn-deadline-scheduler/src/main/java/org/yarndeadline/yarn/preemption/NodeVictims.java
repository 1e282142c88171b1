package org.yarndeadline.yarn.preemption;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.yarndeadline.yarn.index.HardConstraints;

/** The containers on one node whose preemption would free enough resources for a request. */
record NodeVictims(StarvedRequest request, FiCaSchedulerNode node, List<RMContainer> containers) {
  /** Least work lost first: by the memory killed, then by the age of the oldest victim. */
  private static final Comparator<NodeVictims> BY_COST =
      Comparator.comparingLong(NodeVictims::getKilledMb)
          .thenComparingLong(victims -> -victims.getOldestCreationTimeMs());

  /** Selects the containers that a request may preempt. */
  interface VictimFilter {
    /**
     * Returns whether {@code container} may be preempted, given that its queue would then lose
     * {@code queueTotal} on the node.
     */
    boolean allows(RMContainer container, FiCaSchedulerApp victim, Resource queueTotal);
  }

  /**
   * Returns the lowest-cost victims over all nodes of the request's partition, except {@code
   * excludedNodes}.
   */
  static Optional<NodeVictims> findCheapest(
      StarvedRequest request,
      Set<FiCaSchedulerNode> excludedNodes,
      VictimFilter filter,
      CapacityScheduler scheduler) {
    return scheduler.getAllNodes().stream()
        .filter(node ->
            node.getPartition().equals(request.partition()) && !excludedNodes.contains(node))
        .flatMap(node -> select(request, node, filter, scheduler).stream())
        .min(BY_COST);
  }

  /** Selects the youngest containers on {@code node}, never an AM container. */
  static Optional<NodeVictims> select(
      StarvedRequest request,
      FiCaSchedulerNode node,
      VictimFilter filter,
      CapacityScheduler scheduler) {
    ResourceCalculator calculator = scheduler.getResourceCalculator();
    if (node.getRMNode().getState() != NodeState.RUNNING
        || !Resources.fitsIn(calculator, request.size(), node.getTotalResource())
        || !HardConstraints.isAllowed(request.app(), request.key(), node)) {
      return Optional.empty();
    }
    Resource available = getAvailableResources(node);
    Map<AbstractLeafQueue, Resource> preemptedByQueue = new HashMap<>();
    List<RMContainer> containers = new ArrayList<>();
    List<RMContainer> running = node.getCopiedListOfRunningContainers();
    running.sort(
        Comparator.comparingLong(RMContainer::getCreationTime)
            .thenComparing(RMContainer::getContainerId)
            .reversed());
    for (RMContainer container : running) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app == null
          || container.isAMContainer()
          || container.getExecutionType() != ExecutionType.GUARANTEED
          || node.getKillableContainers().containsKey(container.getContainerId())
          || Resources.fitsIn(calculator, request.size(), available)) {
        continue;
      }
      AbstractLeafQueue leaf = app.getCSLeafQueue();
      Resource queueTotal =
          Resources.add(
              preemptedByQueue.getOrDefault(leaf, Resources.none()),
              container.getAllocatedResource());
      if (filter.allows(container, app, queueTotal)) {
        preemptedByQueue.put(leaf, queueTotal);
        containers.add(container);
        Resources.addTo(available, container.getAllocatedResource());
      }
    }
    return Resources.fitsIn(calculator, request.size(), available)
        ? Optional.of(new NodeVictims(request, node, containers))
        : Optional.empty();
  }

  void sendWarnings(CapacityScheduler scheduler) {
    containers.forEach(
        victim -> scheduler.markContainerForPreemption(victim.getApplicationAttemptId(), victim));
  }

  /**
   * Selects again from the current state. Returns empty unless the request is still pending and
   * these victims still free enough resources.
   */
  Optional<NodeVictims> revalidate(VictimFilter filter, CapacityScheduler scheduler) {
    return request.app().getOutstandingAsksCount(request.key()) == 0
        ? Optional.empty()
        : select(
            request,
            node,
            (container, victim, queueTotal) ->
                containers.contains(container) && filter.allows(container, victim, queueTotal),
            scheduler);
  }

  /**
   * Returns the unallocated resources of {@code node} plus those of the containers that lazy
   * preemption has marked as killable.
   */
  static Resource getAvailableResources(FiCaSchedulerNode node) {
    return Resources.add(node.getUnallocatedResource(), node.getTotalKillableResources());
  }

  private long getKilledMb() {
    return containers.stream()
        .mapToLong(container -> container.getAllocatedResource().getMemorySize())
        .sum();
  }

  private long getOldestCreationTimeMs() {
    return containers.stream().mapToLong(RMContainer::getCreationTime).min().orElse(0);
  }
}
