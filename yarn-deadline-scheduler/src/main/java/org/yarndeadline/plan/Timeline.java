package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ResourceMix;

/**
 * One partition's capacity over time, less what is allocated and what is planned. Each queue is
 * entitled to its guarantee for as long as it has work, and spare capacity beyond the guarantees is
 * counted once.
 */
final class Timeline {
  /** Which unused capacity a job may not borrow. */
  enum BorrowScope {
    /** Other queues' guaranteed demand is excluded. Used for reservations and urgent jobs. */
    SPARE,
    /** Their share of the spare capacity, as CapacityScheduler would divide it, is excluded too. */
    SHARE
  }

  /** One leaf queue on the timeline. */
  static final class QueueTimeline {
    final QueueLimits limits;

    /** Has a total of 0, so its free capacity is the negated usage of the queue. */
    final ResourcePool usage;

    final List<TimelineEntry> entries = new ArrayList<>();
    private double workMbMs;
    private double demandMb;

    /** The buckets at which the queue's demand for its guarantee, and for its share, ends. */
    private int guaranteeEndBucket;

    private int shareEndBucket;

    QueueTimeline(QueueLimits limits, int typeCount) {
      this.limits = limits;
      usage = new ResourcePool(new double[typeCount]);
    }

    /**
     * Returns the unused entitlement of the queue, which other queues may not borrow, if its usage
     * were lower by {@code releasedMb}.
     */
    private double getUnusedMb(BorrowScope scope, int bucket, double releasedMb) {
      double entitledMb =
          scope == BorrowScope.SHARE && bucket < shareEndBucket
              ? Math.min(demandMb, limits.shareMb())
              : bucket < guaranteeEndBucket ? limits.guaranteedDemandMb() : 0;
      return Math.max(0, entitledMb - usage.getUsedMb(bucket) + releasedMb);
    }

    /** Returns the part of {@code mb} that the queue holds above its guarantee. */
    private double getBorrowedMb(double[][] mb, int type, int bucket) {
      return Math.max(
          0, Math.min(mb[type][bucket], -usage.unallocatedMb[type][bucket] - limits.guaranteeMb()));
    }

    /** Returns what is planned for the queue beyond its running containers. */
    private double getPlannedMb(int type, int bucket) {
      return usage.unallocatedMb[type][bucket] - usage.freeMb[type][bucket];
    }
  }

  final ResourcePool partition;
  final Map<String, QueueTimeline> queues = new LinkedHashMap<>();

  /** The arrival margin in memory, which long-lived jobs that are not admitted cannot use. */
  final double[] marginMb = new double[Buckets.COUNT];

  private final int typeCount;
  private final Map<String, ResourcePool> poolsByLimitName = new HashMap<>();
  private final double[] unusedGuaranteeMb = new double[Buckets.COUNT];
  private final double[] unusedShareMb = new double[Buckets.COUNT];

  /** Over all queues, the preemptible and the spare resources above their guarantees. */
  private final double[][] borrowedPreemptibleMb;

  private final double[][] borrowedSpareMb;

  /** Whether capacity that a job does not use now may go to containers that will not return it. */
  final boolean hasLongLivedRequests;

  Timeline(Schedule.Input input) {
    hasLongLivedRequests =
        input.work().stream()
            .anyMatch(work -> work.size().isLongLived() && work.size().pendingMb() > 0);
    partition = new ResourcePool(ResourceMix.toMbByType(input.total(), input.cluster()));
    typeCount = partition.typeCount;
    borrowedPreemptibleMb = new double[typeCount][Buckets.COUNT];
    borrowedSpareMb = new double[typeCount][Buckets.COUNT];
    createSharedPools(input);
    input.work().forEach(this::addJob);
    queues.values().forEach(this::addQueue);
    partition.finishInitialization();
    poolsByLimitName.values().forEach(ResourcePool::finishInitialization);
  }

  /**
   * Creates the pools of the limits that a job shares with other jobs or with the arrival margin. A
   * user limit includes one container of the job, so the pool has the largest of its values.
   */
  private void createSharedPools(Schedule.Input input) {
    List<QueueLimits.SharedLimit> limits = new ArrayList<>();
    input.work().forEach(work -> limits.addAll(work.sharedLimits()));
    Set<String> marginLimitNames = new HashSet<>();
    input
        .margins()
        .forEach(
            margin -> margin.sharedLimits().forEach(limit -> marginLimitNames.add(limit.name())));
    limits.stream()
        .collect(Collectors.groupingBy(QueueLimits.SharedLimit::name))
        .forEach((name, values) -> {
          if (values.size() > 1 || marginLimitNames.contains(name)) {
            getOrCreatePool(
                Collections.max(values, Comparator.comparingDouble(QueueLimits.SharedLimit::mb)));
          }
        });
    input.margins().forEach(margin -> getOrCreatePools(margin.sharedLimits()));
  }

  private void addJob(JobWork work) {
    QueueTimeline queue =
        queues.computeIfAbsent(
            work.queue().path(), path -> new QueueTimeline(work.queue(), typeCount));
    List<ResourcePool> limitPools = getOrCreatePools(work.queue().sharedLimits());
    for (QueueLimits.SharedLimit limit : work.sharedLimits()) {
      // Most users have one job, whose parallelism is within the limit, so they need no pool.
      if (work.size().parallelismMb() > limit.mb() || poolsByLimitName.containsKey(limit.name())) {
        ResourcePool pool = getOrCreatePool(limit);
        pool.addJob(work);
        limitPools.add(pool);
      }
    }
    queue.usage.addJob(work);
    queue.entries.add(new TimelineEntry(work, queue, limitPools));
    queue.workMbMs += work.size().safeMbMs();
    queue.demandMb += work.allocated().getTotalMb() + work.size().pendingMb();
  }

  private void addQueue(QueueTimeline queue) {
    partition.addPool(queue.usage);
    getOrCreatePools(queue.limits.sharedLimits()).forEach(pool -> pool.addPool(queue.usage));
    queue.usage.finishInitialization();
    queue.guaranteeEndBucket =
        Buckets.countStartingBefore(
            queue.workMbMs / Math.max(1, queue.limits.guaranteedDemandMb()));
    queue.shareEndBucket =
        Buckets.countStartingBefore(
            queue.workMbMs / Math.max(1, Math.min(queue.demandMb, queue.limits.shareMb())));
    for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
      updateUnusedTotals(queue, bucket, 1);
      for (int type = 0; type < typeCount; type++) {
        borrowedPreemptibleMb[type][bucket] +=
            queue.getBorrowedMb(queue.usage.preemptibleMb, type, bucket);
        borrowedSpareMb[type][bucket] += queue.getBorrowedMb(queue.usage.spareMb, type, bucket);
      }
    }
  }

  /**
   * Returns the maximum that {@code job} could use in {@code bucket}, including what it already has
   * there.
   */
  double getAvailableMb(TimelineEntry job, int bucket, BorrowScope scope) {
    JobWork.Size size = job.work.size();
    if (size.needsNoResources()) {
      return size.parallelismMb();
    }
    double ownMb = job.getMbInBucket(bucket);
    double freeMb = partition.getFreeMb(size.mix(), bucket) + ownMb;
    if (size.strandedMb() > 0) {
      // Fragmentation decreases as containers finish.
      freeMb -= Math.max(0, size.strandedMb() - partition.getReleasedMb(size.mix(), bucket));
    }
    double reservedMb =
        job.admitted || !size.isLongLived() ? 0 : marginMb[bucket] * size.mix().getRatio(0);
    double mb = excludeOtherQueues(job, bucket, scope, freeMb, reservedMb);
    for (int index = 0; index < job.limitPools.size(); index++) {
      mb = Math.min(mb, job.limitPools.get(index).getFreeMb(size.mix(), bucket) + ownMb);
    }
    return Math.max(ownMb, Math.min(mb, size.parallelismMb()));
  }

  /**
   * Like {@link #getAvailableMb}, if other jobs lose what they can spare, and other queues what the
   * guarantee of the job's queue needs.
   */
  double getAvailableWithPreemptionMb(TimelineEntry job, int bucket) {
    double ownMb = job.getMbInBucket(bucket);
    QueueTimeline queue = job.queue;
    ResourceMix mix = job.work.size().mix();
    double[][] spareMb = queue.usage.spareMb;
    double unsparedOwnMb = ownMb - Math.min(ownMb, job.work.allocated().spareMb());
    double freeMb =
        unsparedOwnMb
            + mix.fitIn(
                typeCount,
                type ->
                    partition.freeMb[type][bucket]
                        + spareMb[type][bucket]
                        + borrowedSpareMb[type][bucket]
                        - queue.getBorrowedMb(spareMb, type, bucket));
    // Resources that are preempted within a queue stay there, whatever other queues' demand.
    double inQueueMb =
        unsparedOwnMb
            + mix.fitIn(
                typeCount, type -> spareMb[type][bucket] - queue.getPlannedMb(type, bucket));
    double mb =
        Math.max(
            excludeOtherQueues(job, bucket, BorrowScope.SPARE, freeMb, 0),
            Math.min(freeMb, inQueueMb));
    for (ResourcePool pool : job.limitPools) {
      double limitMb =
          mix.fitIn(typeCount, type -> pool.freeMb[type][bucket] + pool.spareMb[type][bucket]);
      mb = Math.min(mb, limitMb + unsparedOwnMb);
    }
    return Math.max(getGuaranteedMb(job, bucket), Math.min(mb, job.work.size().parallelismMb()));
  }

  /**
   * Returns the maximum that {@code job} could use within its queue's guarantee, if other queues
   * lose what they have borrowed, whatever their deadlines.
   */
  double getGuaranteedMb(TimelineEntry job, int bucket) {
    QueueTimeline queue = job.queue;
    ResourceMix mix = job.work.size().mix();
    double additionalMb =
        Math.min(
            queue.limits.guaranteeMb() - queue.usage.getUsedMb(bucket),
            mix.fitIn(
                typeCount,
                type ->
                    partition.unallocatedMb[type][bucket]
                        + borrowedPreemptibleMb[type][bucket]
                        - queue.getPlannedMb(type, bucket)));
    // Queues' maximums do not bind within a guarantee, but the job's other limits do.
    for (int index = queue.limits.sharedLimits().size(); index < job.limitPools.size(); index++) {
      additionalMb = Math.min(additionalMb, job.limitPools.get(index).getFreeMb(mix, bucket));
    }
    double ownMb = job.getMbInBucket(bucket);
    return Math.max(ownMb, Math.min(ownMb + additionalMb, job.work.size().parallelismMb()));
  }

  /** Returns the part of {@code freeMb} that the job's queue is entitled to, or may borrow. */
  private double excludeOtherQueues(
      TimelineEntry job, int bucket, BorrowScope scope, double freeMb, double reservedMb) {
    double otherQueuesMb =
        (scope == BorrowScope.SHARE ? unusedShareMb : unusedGuaranteeMb)[bucket]
            - job.queue.getUnusedMb(scope, bucket, 0);
    double ownMb = job.getMbInBucket(bucket);
    double entitledMb = job.queue.getUnusedMb(scope, bucket, ownMb);
    double mb = Math.min(freeMb, Math.max(entitledMb, freeMb - otherQueuesMb));
    return reservedMb == 0
        ? mb
        : Math.min(
            mb,
            Math.max(freeMb - reservedMb, job.queue.getUnusedMb(BorrowScope.SPARE, bucket, ownMb)));
  }

  /**
   * Replaces the planned resources of {@code job}. A null {@code mb} resets it to its current
   * allocation.
   */
  void setPlannedResources(TimelineEntry job, double @Nullable [] mb) {
    AllocatedResources allocated = job.work.allocated();
    ResourceMix mix = job.work.size().mix();
    int endBucket =
        Math.max(
            job.getEndBucket(),
            mb == null ? Buckets.countStartingBefore(allocated.untilMs()) : mb.length);
    for (int bucket = 0; bucket < endBucket; bucket++) {
      double nextMb =
          mb == null ? allocated.getMbInBucket(bucket) : bucket < mb.length ? mb[bucket] : 0;
      double deltaMb = nextMb - job.getMbInBucket(bucket);
      if (deltaMb != 0) {
        updateUnusedTotals(job.queue, bucket, -1);
        job.queue.usage.addPlanned(mix, bucket, deltaMb);
        updateUnusedTotals(job.queue, bucket, 1);
        partition.addPlanned(mix, bucket, deltaMb);
        for (int index = 0; index < job.limitPools.size(); index++) {
          job.limitPools.get(index).addPlanned(mix, bucket, deltaMb);
        }
      }
    }
    job.setPlannedMb(mb);
  }

  /**
   * Makes the unused entitlement of {@code queue} spare capacity. Call it once all of the queue's
   * jobs are planned.
   */
  void releaseUnusedShare(QueueTimeline queue) {
    int endBucket = Math.max(queue.guaranteeEndBucket, queue.shareEndBucket);
    for (int bucket = 0; bucket < endBucket; bucket++) {
      updateUnusedTotals(queue, bucket, -1);
    }
    queue.guaranteeEndBucket = 0;
    queue.shareEndBucket = 0;
  }

  List<ResourcePool> getOrCreatePools(List<QueueLimits.SharedLimit> limits) {
    List<ResourcePool> pools = new ArrayList<>(limits.size());
    limits.forEach(limit -> pools.add(getOrCreatePool(limit)));
    return pools;
  }

  private ResourcePool getOrCreatePool(QueueLimits.SharedLimit limit) {
    return poolsByLimitName.computeIfAbsent(
        limit.name(),
        name -> {
          double[] totalMb = new double[typeCount];
          Arrays.setAll(totalMb, type -> limit.mb() * limit.mix().getRatio(type));
          return new ResourcePool(totalMb);
        });
  }

  private void updateUnusedTotals(QueueTimeline queue, int bucket, int sign) {
    if (bucket < queue.guaranteeEndBucket || bucket < queue.shareEndBucket) {
      unusedGuaranteeMb[bucket] += sign * queue.getUnusedMb(BorrowScope.SPARE, bucket, 0);
      unusedShareMb[bucket] += sign * queue.getUnusedMb(BorrowScope.SHARE, bucket, 0);
    }
  }
}
