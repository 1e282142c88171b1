package org.yarndeadline.yarn.preemption;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.index.QueuePriorities;

/**
 * Implements CapacityScheduler's {@code underutilized-preemption}: a large container of a queue
 * under its guarantee may preempt containers of lower-priority queues, even within their
 * guarantees. The monitor does that only for reserved containers, so this class does it for the
 * node reservations that replace them.
 */
public final class PriorityPreemption {
  /** The monitor's default interval. A search reads every node. */
  private static final long PERIOD_MS = 3_000;

  /**
   * Bounds the searches per period, and the running work that is marked for preemption at one time.
   */
  private static final int MAX_PENDING_PREEMPTIONS = 8;

  private record PendingPreemption(NodeVictims victims, long killAtMs) {}

  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final PreemptionGuard preemptionGuard;
  private final List<PendingPreemption> pendingPreemptions = new ArrayList<>();
  private long nextRunAtMs = Long.MIN_VALUE;

  public PriorityPreemption(
      SchedulerAccess access, ClusterIndex index, PreemptionGuard preemptionGuard) {
    this.access = access;
    this.index = index;
    this.preemptionGuard = preemptionGuard;
    scheduler = access.scheduler();
  }

  /** Runs at the end of a round. The next round allocates the freed resources. */
  public void run(Snapshot snapshot, List<NodeReservation> reservations) {
    long nowMs = snapshot.nowMs();
    if (nowMs < nextRunAtMs || (reservations.isEmpty() && pendingPreemptions.isEmpty())) {
      return;
    }
    nextRunAtMs = nowMs + PERIOD_MS;
    if (!isEnabled()) {
      pendingPreemptions.clear();
      return;
    }
    // This round's node reservations do not reflect the resources that a kill frees.
    if (!killExpiredVictims(nowMs)) {
      long sinceMs =
          nowMs - scheduler.getConfiguration().getPUOrderingPolicyUnderUtilizedPreemptionDelay();
      reservations.stream()
          .filter(reservation ->
              Objects.requireNonNull(snapshot.jobs().get(reservation.jobId())).waitingSinceMs()
                  <= sinceMs)
          .flatMap(reservation -> findStarvedRequest(reservation).stream())
          .limit(MAX_PENDING_PREEMPTIONS - pendingPreemptions.size())
          .forEachOrdered(request -> warnVictims(request, nowMs));
    }
  }

  private boolean isEnabled() {
    CapacitySchedulerConfiguration conf = scheduler.getConfiguration();
    return conf.getPUOrderingPolicyUnderUtilizedPreemptionEnabled()
        && conf.getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false)
        && !conf.getBoolean(CapacitySchedulerConfiguration.PREEMPTION_OBSERVE_ONLY, false);
  }

  private boolean killExpiredVictims(long nowMs) {
    List<PendingPreemption> expired =
        pendingPreemptions.stream().filter(preemption -> preemption.killAtMs() <= nowMs).toList();
    pendingPreemptions.removeAll(expired);
    expired.forEach(preemption ->
        preemptionGuard.killVictims(
            preemption.victims(), createVictimFilter(preemption.victims().request())));
    return !expired.isEmpty();
  }

  /**
   * Returns the job's largest request that has no pending preemption and fits in its queue's
   * guarantee.
   */
  private Optional<StarvedRequest> findStarvedRequest(NodeReservation reservation) {
    JobEntry job = index.getJob(reservation.jobId());
    SchedulerApplication<FiCaSchedulerApp> application =
        job == null ? null : scheduler.getSchedulerApplications().get(job.getId());
    FiCaSchedulerApp app = application == null ? null : application.getCurrentAppAttempt();
    if (app == null) {
      return Optional.empty();
    }
    Resource pendingResources = Resource.newInstance(0, 0);
    for (PendingPreemption preemption : pendingPreemptions) {
      StarvedRequest other = preemption.victims().request();
      if (other.app().getCSLeafQueue().equals(app.getCSLeafQueue())) {
        Resources.addTo(pendingResources, other.size());
      }
    }
    return StarvedRequest.findForApplication(app, reservation.partition()).stream()
        .filter(request ->
            pendingPreemptions.stream()
                    .filter(preemption -> preemption.victims().request().isSameRequest(request))
                    .count()
                < request.count())
        .filter(request ->
            fitsInGuarantee(
                app.getCSLeafQueue(),
                Resources.add(pendingResources, request.size()),
                reservation.partition()))
        .max(Comparator.comparing(StarvedRequest::size));
  }

  private void warnVictims(StarvedRequest request, long nowMs) {
    Set<FiCaSchedulerNode> excludedNodes = new HashSet<>();
    pendingPreemptions.forEach(preemption -> excludedNodes.add(preemption.victims().node()));
    NodeVictims.findCheapest(request, excludedNodes, createVictimFilter(request), scheduler)
        .ifPresent(victims -> {
          victims.sendWarnings(scheduler);
          pendingPreemptions.add(
              new PendingPreemption(victims, nowMs + access.getPreemptionWarningMs()));
        });
  }

  private NodeVictims.VictimFilter createVictimFilter(StarvedRequest request) {
    return (container, victim, queueTotal) ->
        !victim.getCSLeafQueue().getPreemptionDisabled()
            && hasHigherPriority(request, victim.getCSLeafQueue());
  }

  /**
   * Compares the priorities of the two queues' ancestors just below their lowest common ancestor.
   * The request must fit in the guarantee of every queue up to there, or the victim would regain
   * the resources and be killed again.
   */
  private boolean hasHigherPriority(StarvedRequest request, CSQueue victim) {
    for (CSQueue requestQueue = request.app().getCSLeafQueue();
        requestQueue.getParent() instanceof AbstractParentQueue parent
            && fitsInGuarantee(requestQueue, request.size(), request.partition());
        requestQueue = parent) {
      for (CSQueue victimQueue = victim;
          victimQueue != null;
          victimQueue = victimQueue.getParent()) {
        if (parent.equals(victimQueue.getParent())) {
          return QueuePriorities.getEffectivePriority(requestQueue)
              > QueuePriorities.getEffectivePriority(victimQueue);
        }
      }
    }
    return false;
  }

  private boolean fitsInGuarantee(CSQueue queue, Resource additional, String partition) {
    return access.fits(
        Resources.add(queue.getQueueResourceUsage().getUsed(partition), additional),
        queue.getEffectiveCapacity(partition));
  }
}
