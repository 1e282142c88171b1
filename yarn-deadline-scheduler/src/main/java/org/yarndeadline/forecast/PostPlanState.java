package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;

/** The cluster's state after a round: the snapshot plus the plan's allocations. */
final class PostPlanState {
  private final AllocationPlan plan;
  private final IdentityHashMap<Demand, Integer> allocatedTaskCounts = new IdentityHashMap<>();
  private final Map<String, Resources> committedByNode = new HashMap<>();
  private final Map<String, List<ContainerAllocation>> allocationsByLeaf = new HashMap<>();
  private final Map<String, NodeReservation> reservationsByJob = new HashMap<>();
  private final IdentityHashMap<Queue, Resources> usedByQueue = new IdentityHashMap<>();

  PostPlanState(AllocationPlan plan) {
    this.plan = plan;
    for (ContainerAllocation allocation : plan.allocations()) {
      allocatedTaskCounts.merge(allocation.demand(), 1, Integer::sum);
      committedByNode.merge(allocation.node().id(), allocation.demand().size(), Resources::plus);
      allocationsByLeaf
          .computeIfAbsent(allocation.job().queue(), path -> new ArrayList<>())
          .add(allocation);
    }
    for (NodeReservation reservation : plan.nodeReservations()) {
      reservationsByJob.putIfAbsent(reservation.jobId(), reservation);
      committedByNode.merge(reservation.nodeId(), reservation.reserved(), Resources::plus);
    }
  }

  int countPendingTasks(Demand demand) {
    return demand.tasks()
        - (allocatedTaskCounts.isEmpty() ? 0 : allocatedTaskCounts.getOrDefault(demand, 0));
  }

  /** Returns the resources of {@code node} that are neither allocated nor reserved. */
  Resources getFreeResources(Node node) {
    Resources committed = committedByNode.get(node.id());
    return committed == null ? node.free() : node.free().minus(committed);
  }

  List<ContainerAllocation> getAllocations(Queue leaf, Partition partition) {
    return allocationsByLeaf.getOrDefault(leaf.path(), List.of()).stream()
        .filter(allocation -> allocation.partition().equals(partition.name()))
        .toList();
  }

  Resources getUsedResources(Queue queue, Partition partition) {
    Resources sum = usedByQueue.get(queue);
    if (sum == null) {
      sum = queue.used();
      for (Queue child : queue.children()) {
        sum = sum.plus(getUsedResources(child, partition).minus(child.used()));
      }
      for (ContainerAllocation allocation : getAllocations(queue, partition)) {
        sum = sum.plus(allocation.demand().size());
      }
      usedByQueue.put(queue, sum);
    }
    return sum;
  }

  List<NodeReservation> getReservations(Partition partition) {
    return plan.nodeReservations().stream()
        .filter(reservation -> reservation.partition().equals(partition.name()))
        .toList();
  }

  @Nullable NodeReservation findReservation(Job job) {
    return reservationsByJob.get(job.id());
  }

  @Nullable Deferral findDeferral(Job job) {
    return plan.deferrals().get(job.id());
  }

  boolean hasDelayedTasks() {
    return plan.hasWaitingTasks();
  }
}
