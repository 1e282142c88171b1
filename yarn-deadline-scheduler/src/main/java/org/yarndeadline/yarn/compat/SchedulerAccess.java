package org.yarndeadline.yarn.compat;

import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The scheduler, with the members that only a subclass can access.
 *
 * @param commit CapacityScheduler's own {@code tryCommit}; requires the write lock
 */
public record SchedulerAccess(
    CapacityScheduler scheduler,
    Lock writeLock,
    Predicate<ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode>> commit) {
  public void runWithWriteLock(Runnable action) {
    writeLock.lock();
    try {
      action.run();
    } finally {
      writeLock.unlock();
    }
  }

  /**
   * Returns whether {@code size} fits in {@code available} according to the configured calculator,
   * which may compare only memory.
   */
  public boolean fits(Resource size, Resource available) {
    return Resources.fitsIn(scheduler.getResourceCalculator(), size, available);
  }

  /** Returns the time between the preemption warning to an AM and the kill of its container. */
  public long getPreemptionWarningMs() {
    return scheduler
        .getConfiguration()
        .getLong(
            CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL,
            CapacitySchedulerConfiguration.DEFAULT_PREEMPTION_WAIT_TIME_BEFORE_KILL);
  }

  /**
   * Returns whether the node of {@code container} is decommissioning now. Such a node gets no new
   * containers, and graceful decommissioning lets the running ones finish.
   */
  public boolean isOnDecommissioningNode(RMContainer container) {
    FiCaSchedulerNode node = scheduler.getNode(container.getNodeId());
    return node != null && node.getRMNode().getState() == NodeState.DECOMMISSIONING;
  }

  /**
   * Kills {@code container} with the PREEMPTED exit status, which no framework counts as a failure.
   * Requires the write lock.
   *
   * @return false, without killing it, if its node is decommissioning
   */
  public boolean tryKillAsPreempted(RMContainer container) {
    if (isOnDecommissioningNode(container)) {
      return false;
    }
    scheduler.completedContainer(
        container,
        SchedulerUtils.createPreemptedContainerStatus(
            container.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER),
        RMContainerEventType.KILL);
    return true;
  }
}
