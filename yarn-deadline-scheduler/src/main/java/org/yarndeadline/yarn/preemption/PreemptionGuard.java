package org.yarndeadline.yarn.preemption;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.yarn.compat.LeafQueueLimits;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.HardConstraints;

/**
 * Prevents kill loops by Hadoop's preemption monitor. The monitor counts resources and ignores
 * nodes, so for a large or constrained request it frees fragments, which are reallocated to the
 * victim and preempted again. A container whose resources no starved request could use is not
 * killed; containers on a single node are preempted instead.
 */
public final class PreemptionGuard {
  /** A search reads every node, so an unsuccessful one is not repeated for each victim. */
  private static final long SEARCH_BACKOFF_MS = 1_000;

  private static final int MAX_REQUESTS_SEARCHED = 8;

  /** The monitor discards a warning after twice its wait time, and runs every few seconds. */
  private static final long RETENTION_MARGIN_MS = 30_000;

  /**
   * The warned victims on one node, and the containers selected by the monitor that they replace.
   */
  private static final class PreemptionPlan {
    final NodeVictims victims;
    final long atMs;
    final Set<ContainerId> replacedContainers = new HashSet<>();
    final Resource replacedResources = Resource.newInstance(0, 0);
    boolean executed;

    PreemptionPlan(NodeVictims victims, long atMs) {
      this.victims = victims;
      this.atMs = atMs;
    }
  }

  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final List<PreemptionPlan> plans = new ArrayList<>();
  private final Map<String, Long> selectedAtMsByLeaf = new HashMap<>();
  private final Map<NodeId, Long> preemptedAtMsByNode = new ConcurrentHashMap<>();
  private long nextSearchAtMs;

  public PreemptionGuard(SchedulerAccess access, ClusterIndex index) {
    this.access = access;
    this.index = index;
    scheduler = access.scheduler();
  }

  /**
   * Returns whether containers on {@code node} were preempted at or after {@code sinceMs}. A round
   * that started earlier may have seen only some of them killed.
   */
  public boolean wasPreemptedSince(NodeId node, long sinceMs) {
    return !preemptedAtMsByNode.isEmpty()
        && preemptedAtMsByNode.getOrDefault(node, Long.MIN_VALUE) >= sinceMs;
  }

  /** Handles the monitor's request to warn the AM of {@code candidate}. */
  public synchronized void onPreemptionWarning(RMContainer candidate, Runnable delegate) {
    long nowMs = index.getNowMs();
    evictBefore(nowMs - getRetentionMs());
    List<StarvedRequest> requests = findUnsatisfiableRequests(candidate);
    if (requests == null) {
      delegate.run();
      return;
    }
    selectedAtMsByLeaf.put(getLeafQueuePath(candidate), nowMs);
    plans.stream()
        .filter(
            plan -> !plan.executed && !isCoveredByReplacedContainers(plan) && !requests.isEmpty())
        .findFirst()
        .or(() -> createPlan(requests, nowMs))
        .ifPresent(plan -> {
          plan.replacedContainers.add(candidate.getContainerId());
          Resources.addTo(plan.replacedResources, candidate.getAllocatedResource());
        });
  }

  /**
   * Handles the monitor's request to kill {@code candidate}. The warning period of any victims that
   * replace it has also expired.
   */
  public synchronized void onKillRequest(RMContainer candidate, Runnable delegate) {
    for (PreemptionPlan plan : plans) {
      if (plan.replacedContainers.remove(candidate.getContainerId())) {
        if (!plan.executed) {
          plan.executed = true;
          killVictims(plan.victims, createMonitorFilter(plan.victims.request()));
        }
        return;
      }
    }
    if (findUnsatisfiableRequests(candidate) == null) {
      delegate.run();
    }
  }

  /**
   * Returns null if the kill may proceed; otherwise the starved requests, none of which could use
   * the resources of {@code candidate}.
   */
  private @Nullable List<StarvedRequest> findUnsatisfiableRequests(RMContainer candidate) {
    FiCaSchedulerNode node = scheduler.getNode(candidate.getNodeId());
    FiCaSchedulerApp victim = scheduler.getApplicationAttempt(candidate.getApplicationAttemptId());
    if (node == null
        || victim == null
        || !access.fits(Resources.none(), node.getUnallocatedResource())) {
      // The same events evict containers from an overcommitted node.
      return null;
    }
    LeafQueueLimits limits =
        new LeafQueueLimits(scheduler, victim.getCSLeafQueue(), node.getPartition());
    List<StarvedRequest> requests =
        StarvedRequest.findForVictim(victim, candidate.getAllocatedResource(), limits);
    if (access.isOnDecommissioningNode(candidate)) {
      return requests;
    }
    if (requests.isEmpty()) {
      return isForIntraQueueOrder(limits) ? requests : null;
    }
    Resource available =
        Resources.add(NodeVictims.getAvailableResources(node), candidate.getAllocatedResource());
    return requests.stream()
            .anyMatch(request ->
                access.fits(request.size(), available)
                    && HardConstraints.isAllowed(request.app(), request.key(), node))
        ? null
        : requests;
  }

  /**
   * Returns whether a kill without a starved request enforces CapacityScheduler's intra-queue
   * order. The monitor preempts for older jobs of other users, and the level 1 order would return
   * the resources to the victim immediately. The only other cause of such a kill is queue
   * balancing.
   */
  private boolean isForIntraQueueOrder(LeafQueueLimits victimLimits) {
    boolean balancingEnabled =
        scheduler
            .getConfiguration()
            .getBoolean(
                CapacitySchedulerConfiguration.PREEMPTION_TO_BALANCE_QUEUES_BEYOND_GUARANTEED,
                false);
    return victimLimits.leaf().getOrderingPolicy() instanceof VictimOrder
        && !victimLimits.leaf().getIntraQueuePreemptionDisabled()
        && !(balancingEnabled && hasPendingInOtherQueues(victimLimits));
  }

  private boolean hasPendingInOtherQueues(LeafQueueLimits victimLimits) {
    return !access.fits(
        scheduler.getRootQueue().getQueueResourceUsage().getPending(victimLimits.partition()),
        victimLimits.leaf().getQueueResourceUsage().getPending(victimLimits.partition()));
  }

  private Optional<PreemptionPlan> createPlan(List<StarvedRequest> requests, long nowMs) {
    if (requests.isEmpty() || nowMs < nextSearchAtMs) {
      return Optional.empty();
    }
    Optional<PreemptionPlan> planned =
        requests.stream()
            .filter(request -> countPendingPlans(request) < request.count())
            .limit(MAX_REQUESTS_SEARCHED)
            .flatMap(request -> findCheapestVictims(request).stream())
            .findFirst()
            .map(victims -> new PreemptionPlan(victims, nowMs));
    if (planned.isEmpty()) {
      nextSearchAtMs = nowMs + SEARCH_BACKOFF_MS;
    } else {
      plans.add(planned.get());
      planned.get().victims.sendWarnings(scheduler);
    }
    return planned;
  }

  private Optional<NodeVictims> findCheapestVictims(StarvedRequest request) {
    Set<FiCaSchedulerNode> excludedNodes = new HashSet<>();
    plans.stream()
        .filter(plan -> !plan.executed)
        .forEach(plan -> excludedNodes.add(plan.victims.node()));
    return NodeVictims.findCheapest(
        request, excludedNodes, createMonitorFilter(request), scheduler);
  }

  /**
   * Restricts victims to queues that the monitor has selected, because only it knows which queues
   * are over their share and which are exempt.
   */
  private NodeVictims.VictimFilter createMonitorFilter(StarvedRequest request) {
    return (container, victim, queueTotal) ->
        selectedAtMsByLeaf.containsKey(victim.getCSLeafQueue().getQueuePath())
            && request.mayPreempt(victim, queueTotal, scheduler);
  }

  /**
   * Kills the {@code warned} victims if they are still needed and {@code filter} still allows them.
   */
  void killVictims(NodeVictims warned, NodeVictims.VictimFilter filter) {
    access.runWithWriteLock(() ->
        warned
            .revalidate(filter, scheduler)
            .filter(confirmedVictims -> !index.getSettings().isWatchMode())
            .ifPresent(confirmedVictims -> {
              confirmedVictims.containers().forEach(scheduler::markContainerForKillable);
              preemptedAtMsByNode.put(confirmedVictims.node().getNodeID(), index.getNowMs());
            }));
  }

  private long countPendingPlans(StarvedRequest request) {
    return plans.stream()
        .filter(plan -> !plan.executed)
        .map(plan -> plan.victims.request())
        .filter(request::isSameRequest)
        .count();
  }

  private boolean isCoveredByReplacedContainers(PreemptionPlan plan) {
    return access.fits(plan.victims.request().size(), plan.replacedResources);
  }

  private void evictBefore(long cutoffMs) {
    plans.removeIf(plan -> plan.atMs < cutoffMs || plan.replacedContainers.isEmpty());
    selectedAtMsByLeaf.values().removeIf(atMs -> atMs < cutoffMs);
    preemptedAtMsByNode.values().removeIf(atMs -> atMs < cutoffMs);
  }

  private long getRetentionMs() {
    return 2 * access.getPreemptionWarningMs() + RETENTION_MARGIN_MS;
  }

  private String getLeafQueuePath(RMContainer container) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
    return app == null ? "" : app.getCSLeafQueue().getQueuePath();
  }
}
