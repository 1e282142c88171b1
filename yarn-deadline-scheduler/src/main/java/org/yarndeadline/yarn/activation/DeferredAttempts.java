package org.yarndeadline.yarn.activation;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractAutoCreatedLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.yarn.compat.LeafQueueLimits;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;

/**
 * Defers an AM's launch while its job could not get containers, so that a scarce AM limit remains
 * available to jobs that can. CapacityScheduler activates an attempt when it is added, so adding
 * the attempt is what is deferred.
 */
public final class DeferredAttempts {
  /**
   * Orders change no more often than this, and a review reads the order of each leaf queue that has
   * a deferred attempt.
   */
  private static final long REVIEW_INTERVAL_MS = 500;

  /**
   * Adding an attempt takes CapacityScheduler time linear in the number of pending applications.
   */
  private static final int MAX_RELEASES_PER_ROUND = 16;

  private record DeferredAttempt(
      ApplicationId id, LeafQueueLimits limits, Resource size, long untilMs, Runnable addAttempt) {}

  private final SchedulerAccess access;
  private final CapacityScheduler scheduler;
  private final ClusterIndex index;

  /** Keyed by job id. Modified only under the write lock. */
  private final Map<String, DeferredAttempt> deferred = new ConcurrentHashMap<>();

  private volatile long nextReviewAtMs;

  DeferredAttempts(SchedulerAccess access, ClusterIndex index) {
    this.access = access;
    this.index = index;
    scheduler = access.scheduler();
  }

  /** Runs {@code addAttempt} now or defers it. A retried or recovered attempt is never deferred. */
  public void add(AppAttemptAddedSchedulerEvent event, Runnable addAttempt) {
    ApplicationId id = event.getApplicationAttemptId().getApplicationId();
    access.runWithWriteLock(() -> {
      DeferredAttempt job =
          event.getApplicationAttemptId().getAttemptId() == 1 && !event.getIsAttemptRecovering()
              ? createDeferredAttempt(id, addAttempt)
              : null;
      if (job != null && isNearMaxApplications(job.limits().leaf())) {
        // CapacityScheduler counts attempts against the application limit, so none may still be
        // deferred when that limit is reached.
        releaseFirst(2, deferred.values().stream(), Set.of());
      } else if (job != null && shouldDefer(job)) {
        deferred.put(id.toString(), job);
        nextReviewAtMs = 0;
        return;
      }
      addAttempt.run();
    });
  }

  /**
   * Adds the application's attempt if it is deferred. Call before any CapacityScheduler operation
   * on the attempt.
   */
  public void release(ApplicationId id) {
    if (!deferred.isEmpty()) {
      access.runWithWriteLock(() -> {
        DeferredAttempt job = deferred.remove(id.toString());
        if (job != null) {
          job.addAttempt().run();
        }
      });
    }
  }

  public void releaseAll() {
    releaseFirst(Integer.MAX_VALUE, deferred.values().stream(), Set.of());
  }

  /**
   * Adds the attempts that should no longer be deferred. Call after a round's commits, when any
   * remaining free capacity is unusable by the jobs earlier in the order.
   */
  public void releaseEligible(Snapshot snapshot, Map<String, LeafOrder> orders) {
    if (deferred.isEmpty() || snapshot.nowMs() < nextReviewAtMs) {
      return;
    }
    Set<String> headJobIds = new HashSet<>();
    deferred.values().stream()
        .map(DeferredAttempt::limits)
        .distinct()
        .forEach(limits -> collectHeadJobs(limits, snapshot, orders, headJobIds));
    reviewAttempts(snapshot.nowMs(), headJobIds);
  }

  /**
   * Adds the attempts that have reached {@code masters.max-hold} or whose queue is no longer
   * saturated. Needs no snapshot and no order, so it also works after a round that failed.
   */
  public void releaseEligibleWithoutOrder() {
    long nowMs = index.getNowMs();
    if (!deferred.isEmpty() && nowMs >= nextReviewAtMs) {
      reviewAttempts(nowMs, Set.of());
    }
  }

  private void reviewAttempts(long nowMs, Set<String> headJobIds) {
    nextReviewAtMs = nowMs + REVIEW_INTERVAL_MS;
    int releasedCount =
        releaseFirst(
            MAX_RELEASES_PER_ROUND,
            deferred.values().stream()
                .filter(job ->
                    headJobIds.contains(job.id().toString())
                        || nowMs >= job.untilMs()
                        || !shouldDefer(job)),
            headJobIds);
    if (releasedCount == MAX_RELEASES_PER_ROUND) {
      nextReviewAtMs = 0;
    }
  }

  /**
   * Adds to {@code headJobIds} each job that is urgent or pooled, or whose predecessors' demand
   * does not exceed the queue's used memory.
   */
  private static void collectHeadJobs(
      LeafQueueLimits limits,
      Snapshot snapshot,
      Map<String, LeafOrder> orders,
      Set<String> headJobIds) {
    LeafOrder order = orders.get(limits.leaf().getQueuePath());
    long queueUsedMb =
        limits.leaf().getQueueResourceUsage().getUsed(limits.partition()).getMemorySize();
    double precedingDemandMb = 0;
    for (Claim claim : order == null ? List.<Claim>of() : order.claims()) {
      Job job = claim.job();
      if (precedingDemandMb <= queueUsedMb || claim.pressing() || claim.pooled()) {
        headJobIds.add(job.id());
      }
      Job current = snapshot.jobs().get(job.id());
      if (current != null && current.wantsContainers() && Double.isInfinite(claim.upToMb())) {
        for (Demand demand : current.demands()) {
          if (demand.partition().equals(limits.partition())) {
            precedingDemandMb += demand.memoryMb();
          }
        }
      }
    }
  }

  /**
   * Returns null if the job has no AM container, or its queue is resized by a reservation plan or a
   * management policy, or uses CapacityScheduler's order.
   */
  private @Nullable DeferredAttempt createDeferredAttempt(ApplicationId id, Runnable addAttempt) {
    SchedulerApplication<?> application = scheduler.getSchedulerApplications().get(id);
    RMApp app = scheduler.getRMContext().getRMApps().get(id);
    List<ResourceRequest> asks = app == null ? null : app.getAMResourceRequests();
    if (asks == null
        || asks.isEmpty()
        || application == null
        || !(application.getQueue() instanceof AbstractLeafQueue leaf)
        || leaf instanceof AbstractAutoCreatedLeafQueue
        || index.getSettings().usesCapacitySchedulerOrder(leaf.getQueuePath())) {
      return null;
    }
    String partition =
        Objects.requireNonNullElse(asks.get(0).getNodeLabelExpression(), Partition.DEFAULT);
    return new DeferredAttempt(
        id,
        new LeafQueueLimits(scheduler, leaf, partition),
        asks.get(0).getCapability(),
        index.getNowMs() + index.getSettings().getMaxAmDeferral().toMillis(),
        addAttempt);
  }

  /**
   * Returns true only if the queue has running containers, no headroom for the AM, a backlog, and
   * less than half of its AM limit left.
   */
  private boolean shouldDefer(DeferredAttempt job) {
    LeafQueueLimits limits = job.limits();
    ResourceUsage usage = limits.leaf().getQueueResourceUsage();
    String partition = limits.partition();
    Resource projectedAmUsage = Resources.add(usage.getAMUsed(partition), job.size());
    return job.untilMs() > index.getNowMs()
        && usage.getUsed(partition).getMemorySize() > 0
        && !limits.fits(job.size(), limits.getHeadroom())
        && !limits.fits(usage.getPending(partition), usage.getUsed(partition))
        && !limits.fits(Resources.multiply(projectedAmUsage, 2), usage.getAMLimit(partition))
        // The preemption monitor must see the full demand of a queue under its guarantee.
        && !limits.isUnderGuarantee();
  }

  private boolean isNearMaxApplications(AbstractLeafQueue leaf) {
    return leaf.getNumApplications() + 2L * deferred.size() + 1
        >= Math.min(leaf.getMaxApplications(), leaf.getMaxApplicationsPerUser());
  }

  /**
   * Releases up to {@code maxCount} attempts, those in {@code headJobIds} first, then the oldest.
   * Returns the number released.
   */
  private int releaseFirst(int maxCount, Stream<DeferredAttempt> jobs, Set<String> headJobIds) {
    Map<Boolean, List<ApplicationId>> idsByHead =
        jobs.map(DeferredAttempt::id)
            .sorted()
            .collect(Collectors.partitioningBy(id -> headJobIds.contains(id.toString())));
    List<ApplicationId> selectedIds =
        Stream.of(true, false)
            .flatMap(isHead -> idsByHead.getOrDefault(isHead, List.of()).stream())
            .limit(maxCount)
            .toList();
    selectedIds.forEach(this::release);
    return selectedIds.size();
  }
}
