package org.yarndeadline.yarn.commit;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerHealth;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerAllocationProposal;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Locality;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.HardConstraints;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.index.NodeEntry;
import org.yarndeadline.yarn.index.RequestGroup;
import org.yarndeadline.yarn.preemption.KillableContainers;
import org.yarndeadline.yarn.preemption.PreemptionGuard;
import org.yarndeadline.yarn.report.ExceptionGuard;
import org.yarndeadline.yarn.report.RoundCounters;

/**
 * Commits planned allocations as containers. Each is validated again, because the cluster may have
 * changed since planning.
 */
public final class Committer {
  /** About a millisecond of commits, after which the lock is released for heartbeats. */
  private static final int BATCH_SIZE = 32;

  private static final long LOCK_YIELD_NANOS = 20_000;

  private enum Result {
    COMMITTED,
    /** The cluster changed after planning; the next round sees the change. */
    STALE,
    /** CapacityScheduler rejected the commit, for which it reports no reason. */
    REJECTED,
    /** The commit threw an exception. */
    FAILED
  }

  /**
   * The result of one round's commits.
   *
   * @param rejectedJobIds the jobs with an allocation that was rejected or threw an exception
   * @param hasFailures whether any allocation threw an exception
   */
  public record Summary(Set<String> rejectedJobIds, boolean hasFailures) {}

  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final PreemptionGuard preemptionGuard;
  private final KillableContainers killableContainers;
  private final RoundCounters counters;
  private final ExceptionGuard exceptionGuard;
  private boolean hasKillableContainers;
  private @Nullable RMContainer lastCommitted;

  public Committer(
      SchedulerAccess access,
      ClusterIndex index,
      PreemptionGuard preemptionGuard,
      RoundCounters counters,
      ExceptionGuard exceptionGuard) {
    this.access = access;
    this.index = index;
    this.preemptionGuard = preemptionGuard;
    this.counters = counters;
    this.exceptionGuard = exceptionGuard;
    scheduler = access.scheduler();
    killableContainers = new KillableContainers(access);
  }

  /** Commits each of {@code allocations} that is still valid. */
  public Summary commit(List<ContainerAllocation> allocations, long nowMs, long roundStartNanos) {
    Set<String> rejectedJobIds = new HashSet<>();
    boolean hasFailures = false;
    int committedCount = 0;
    hasKillableContainers = !allocations.isEmpty() && killableContainers.hasKillableContainers();
    for (int batchStart = 0; batchStart < allocations.size(); batchStart += BATCH_SIZE) {
      access.writeLock().lock();
      try {
        for (ContainerAllocation allocation :
            allocations.subList(
                batchStart, Math.min(allocations.size(), batchStart + BATCH_SIZE))) {
          Result result = commitGuarded(allocation, nowMs);
          if (result == Result.COMMITTED) {
            committedCount++;
          } else if (result != Result.STALE) {
            hasFailures |= result == Result.FAILED;
            rejectedJobIds.add(allocation.job().id());
          }
        }
      } finally {
        access.writeLock().unlock();
      }
      if (batchStart + BATCH_SIZE < allocations.size()
          && !index.getSettings().getSchedulerSettings().inlineRounds()) {
        // The lock is not fair, and would otherwise be taken again before a waiter woke.
        LockSupport.parkNanos(LOCK_YIELD_NANOS);
      }
    }
    counters.allocations.addAndGet(committedCount);
    counters.rejections.addAndGet(allocations.size() - committedCount);
    updateSchedulerHealth(committedCount, roundStartNanos);
    return new Summary(rejectedJobIds, hasFailures);
  }

  private Result commitGuarded(ContainerAllocation allocation, long nowMs) {
    try {
      return commit(allocation, nowMs);
    } catch (RuntimeException exception) {
      exceptionGuard.accept(exception);
      return Result.FAILED;
    }
  }

  private Result commit(ContainerAllocation allocation, long nowMs) {
    JobEntry job = index.getJob(allocation.job().id());
    NodeEntry nodeEntry = index.getNode(allocation.node().id());
    if (job == null || nodeEntry == null || index.getSettings().isWatchMode()) {
      return Result.STALE;
    }
    index.markDirty(nodeEntry);
    Result result = Result.STALE;
    try {
      result = commit(allocation, job, nodeEntry, nowMs);
      return result;
    } finally {
      if (result != Result.COMMITTED) {
        index.markDirty(job);
      }
    }
  }

  private Result commit(
      ContainerAllocation allocation, JobEntry job, NodeEntry nodeEntry, long nowMs) {
    RequestGroup ask = job.getRequestGroup(allocation.group());
    FiCaSchedulerApp app = ask.getApp();
    FiCaSchedulerNode node = nodeEntry.getNode();
    SchedulerRequestKey key = ask.findNextPendingKey(nowMs);
    if (key == null
        || !isSameInstance(scheduler.getNode(node.getNodeID()), node)
        || !node.getPartition().equals(allocation.partition())
        || !job.isIndexedInQueue(app.getCSLeafQueue())
        || node.getRMNode().getState() != NodeState.RUNNING
        || preemptionGuard.wasPreemptedSince(node.getNodeID(), nowMs)
        || !ask.isUnchanged(key)
        || !HardConstraints.isAllowed(app, key, node)) {
      return Result.STALE;
    }
    if (allocation.requiresPreemption()) {
      killableContainers.killOnNode(node, ask.getSize());
    }
    if (!Resources.fitsIn(
        scheduler.getResourceCalculator(), ask.getSize(), node.getUnallocatedResource())) {
      return Result.STALE;
    }
    if (hasKillableContainers) {
      killableContainers.killForParentHeadroom(
          app.getCSLeafQueue(), allocation.partition(), ask.getSize());
    }
    Container container =
        BuilderUtils.newContainer(
            null,
            node.getNodeID(),
            node.getRMNode().getHttpAddress(),
            ask.getSize(),
            key.getPriority(),
            null,
            key.getAllocationRequestId());
    RMContainer rmContainer = app.allocate(node, key, container);
    if (rmContainer == null) {
      return Result.STALE;
    }
    app.incUnconfirmedRes(ask.getSize());
    Locality locality = ask.getLocality(key, node);
    ContainerAllocationProposal<FiCaSchedulerApp, FiCaSchedulerNode> proposal =
        new ContainerAllocationProposal<>(
            new SchedulerContainer<>(app, node, rmContainer, node.getPartition(), true),
            null,
            null,
            toNodeType(locality),
            toNodeType(locality),
            allocation.borrowsPartition()
                ? SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY
                : SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
            ask.getSize());
    if (!access.commit().test(new ResourceCommitRequest<>(List.of(proposal), null, null))) {
      return Result.REJECTED;
    }
    index.onAllocationCommitted(allocation, key, rmContainer, locality);
    lastCommitted = rmContainer;
    return Result.COMMITTED;
  }

  /** Compares by identity, because a reconnected node equals the node that it replaces. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isSameInstance(
      @Nullable FiCaSchedulerNode current, FiCaSchedulerNode planned) {
    return current == planned;
  }

  /**
   * Updates CapacityScheduler's health and metrics. Each container's allocation time is an equal
   * share of the round's duration.
   */
  private void updateSchedulerHealth(int committedCount, long roundStartNanos) {
    long nanosPerContainer = (System.nanoTime() - roundStartNanos) / Math.max(1, committedCount);
    for (int i = 0; i < committedCount; i++) {
      CapacitySchedulerMetrics.getMetrics().addAllocate(nanosPerContainer);
    }
    SchedulerHealth health = scheduler.getSchedulerHealth();
    long wallMs = scheduler.getClock().getTime();
    RMContainer last = lastCommitted;
    lastCommitted = null;
    if (last != null) {
      health.updateAllocation(wallMs, last.getNodeId(), last.getContainerId(), last.getQueueName());
      // SchedulerHealth's "last run" covers only the last container; the others count only in the
      // aggregate.
      health.updateSchedulerAllocationCounts(committedCount - 1L);
    }
    health.updateSchedulerAllocationCounts(last == null ? 0 : 1);
    health.updateSchedulerRunDetails(
        wallMs, last == null ? Resources.none() : last.getAllocatedResource(), Resources.none());
  }

  private static NodeType toNodeType(Locality locality) {
    return switch (locality) {
      case NODE -> NodeType.NODE_LOCAL;
      case RACK -> NodeType.RACK_LOCAL;
      case ANY -> NodeType.OFF_SWITCH;
    };
  }
}
