package org.yarndeadline.yarn.preemption;

import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.preemption.PreemptionManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.yarndeadline.model.Partition;
import org.yarndeadline.yarn.compat.LeafQueueLimits;
import org.yarndeadline.yarn.compat.SchedulerAccess;

/**
 * Kills the containers that lazy preemption has marked as killable, which Hadoop leaves to the
 * allocator.
 */
public final class KillableContainers {
  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;

  public KillableContainers(SchedulerAccess access) {
    this.access = access;
    scheduler = access.scheduler();
  }

  /** Returns whether any container in any partition is marked as killable. */
  public boolean hasKillableContainers() {
    PreemptionManager preemptionManager = scheduler.getPreemptionManager();
    String root = scheduler.getRootQueue().getQueuePath();
    return preemptionManager.getKillableContainers(root, Partition.DEFAULT).hasNext()
        || scheduler.getRMContext().getNodeLabelManager().getClusterNodeLabelNames().stream()
            .anyMatch(
                partition -> preemptionManager.getKillableContainers(root, partition).hasNext());
  }

  /**
   * Kills marked containers on {@code node} until {@code size} fits. Kills none if it still would
   * not fit.
   */
  public void killOnNode(FiCaSchedulerNode node, Resource size) {
    if (access.fits(size, NodeVictims.getAvailableResources(node))) {
      killUntil(
          node.getKillableContainers(), () -> access.fits(size, node.getUnallocatedResource()));
    }
  }

  public void killForParentHeadroom(AbstractLeafQueue leaf, String partition, Resource size) {
    for (CSQueue ancestor = leaf.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
      CSQueue parent = ancestor;
      BooleanSupplier requestFits =
          () -> access.fits(size, LeafQueueLimits.getHeadroomUnderMaximum(parent, partition));
      if (!requestFits.getAsBoolean()) {
        killUntil(
            scheduler
                .getPreemptionManager()
                .getKillableContainersMap(parent.getQueuePath(), partition),
            requestFits);
      }
    }
  }

  private void killUntil(Map<ContainerId, RMContainer> killable, BooleanSupplier requestFits) {
    for (RMContainer victim : List.copyOf(killable.values())) {
      if (!requestFits.getAsBoolean() && !access.tryKillAsPreempted(victim)) {
        // While it is marked, rounds and the monitor count its resources as available.
        scheduler.handle(
            new ContainerPreemptEvent(
                victim.getApplicationAttemptId(),
                victim,
                SchedulerEventType.MARK_CONTAINER_FOR_NONKILLABLE));
      }
    }
  }
}
