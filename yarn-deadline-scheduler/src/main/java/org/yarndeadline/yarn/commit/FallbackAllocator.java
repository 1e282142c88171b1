package org.yarndeadline.yarn.commit;

import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.SimpleCandidateNodeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.report.RoundCounters;

/**
 * While rounds keep failing, allocates free capacity with CapacityScheduler's own allocator, which
 * needs neither the index nor the planner. Jobs still get containers, but not in the planned order.
 */
public final class FallbackAllocator {
  private static final Logger LOG = LoggerFactory.getLogger(FallbackAllocator.class);

  /**
   * A failure outweighs a success, because a job that makes commits fail is backed off in every
   * other round.
   */
  private static final int SCORE_PER_FAILURE = 2;

  /** Three consecutive failures. A single failure does not justify abandoning the planned order. */
  private static final int MAX_FAILURE_SCORE = 3 * SCORE_PER_FAILURE;

  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;
  private final RoundCounters counters;
  private int failureScore;
  private boolean activationLogged;

  public FallbackAllocator(SchedulerAccess access, RoundCounters counters) {
    this.access = access;
    this.counters = counters;
    scheduler = access.scheduler();
  }

  public void onRoundSucceeded() {
    failureScore = Math.max(0, failureScore - 1);
    if (activationLogged && failureScore == 0) {
      activationLogged = false;
      LOG.info("Scheduling rounds succeed again; disabling the fallback allocator");
    }
  }

  public void onRoundFailed() {
    failureScore = Math.min(MAX_FAILURE_SCORE, failureScore + SCORE_PER_FAILURE);
    if (failureScore < MAX_FAILURE_SCORE) {
      return;
    }
    if (!activationLogged) {
      activationLogged = true;
      LOG.error("Scheduling rounds keep failing; falling back to CapacityScheduler's allocator");
    }
    counters.fallbackAllocatorRuns.incrementAndGet();
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      access.runWithWriteLock(() -> allocateOnNode(node));
    }
  }

  private void allocateOnNode(FiCaSchedulerNode node) {
    int previousContainerCount = -1;
    while (node.getNumContainers() > previousContainerCount && isSchedulable(node)) {
      previousContainerCount = node.getNumContainers();
      Resource cluster = scheduler.getClusterResource();
      Resource partitionResource =
          scheduler
              .getRMContext()
              .getNodeLabelManager()
              .getResourceByLabel(node.getPartition(), cluster);
      CSAssignment assignment =
          scheduler
              .getRootQueue()
              .assignContainers(
                  cluster,
                  new SimpleCandidateNodeSet<>(node),
                  new ResourceLimits(partitionResource),
                  SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
      // Container reservations are not committed: they would make the node unavailable once rounds
      // recover.
      if (assignment.getAssignmentInformation().getNumAllocations() > 0) {
        scheduler.submitResourceCommitRequest(cluster, assignment);
      }
    }
  }

  private boolean isSchedulable(FiCaSchedulerNode node) {
    return node.getUnallocatedResource().getMemorySize() > 0
        && node.getRMNode().getState() == NodeState.RUNNING
        && SchedulerUtils.isNodeHeartbeated(node, scheduler.getSkipNodeInterval());
  }
}
