package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.ContainerEndEstimator;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.plan.PlannedReservations.Category;

/**
 * Everything that is reserved under one schedule, and everything that has been allocated since it
 * was computed. It decides all backfilling by one test: a container may start if it ends before a
 * reservation starts, or if enough is left beside it. Only the round's thread uses it.
 */
public final class ReservationLedger {
  /**
   * A reservation that starts within this time is not surplus in YARN's metrics. It is about the
   * time that an autoscaler needs to add a node.
   */
  private static final double IMMINENT_MS = 300_000;

  /**
   * Backfill before an exclusive reservation must end in time even if it overruns by this factor.
   */
  private static final double EXCLUSIVE_OVERRUN_FACTOR = 2;

  private final Schedule schedule;
  private final long plannedAtMs;

  /** By pool, resource type, and the bucket from which the containers have ended. */
  private final Map<ResourcePool, double[][]> committedMb = new HashMap<>();

  /** The same, with what the current round has offered. */
  private final Map<ResourcePool, double[][]> chargedMb = new HashMap<>();

  private final List<AtomicReservation> atomicReservations = new ArrayList<>();
  private long nowMs;

  /** A bucket whose reservations refused a request in the current round, or -1. */
  private int blockingBucket = -1;

  public ReservationLedger(Schedule schedule, long plannedAtMs) {

    this.schedule = schedule;
    this.plannedAtMs = plannedAtMs;

    nowMs = plannedAtMs;
  }

  /** Drops the previous round's offers and atomic reservations. */
  public void beginRound(long roundAtMs) {
    nowMs = roundAtMs;
    blockingBucket = -1;
    atomicReservations.clear();
    chargedMb.clear();
    committedMb.forEach((pool, mb) ->
        chargedMb.put(pool, Arrays.stream(mb).map(double[]::clone).toArray(double[][]::new)));
  }

  public boolean isEmpty() {
    return atomicReservations.isEmpty() && schedule.getReservations().isEmpty();
  }

  public long getPlannedAtMs() {
    return plannedAtMs;
  }

  public void add(AtomicReservation reservation) {
    atomicReservations.add(reservation);
  }

  /**
   * Returns when running containers will have released {@code amount} for the job; null if it is
   * not in the schedule, or if queues under their guarantees would take part of that amount.
   *
   * @param partitionAmount what it needs in the partition, where fragments are of no use to it
   */
  public @Nullable ResourceAvailability findAvailability(
      String jobId, Resources amount, Resources partitionAmount) {
    TimelineEntry job = schedule.findEntry(jobId);
    return job == null || amount.weightMb(schedule.cluster) > job.queue.limits.maxBorrowableMb() + 1
        ? null
        : new ResourceAvailability(
            job, schedule.timeline.partition, toMbByType(amount), toMbByType(partitionAmount));
  }

  /** Returns the expected duration of a new container of the job. */
  public double estimateDurationMs(String jobId, Estimate estimate, Role role) {
    return estimateDurationMs(schedule.findEntry(jobId), estimate, role, /* trustsTag= */ true);
  }

  /** Returns the reservation that {@code request} would delay, or null if it may start. */
  public @Nullable Deferral findConflict(ContainerRequest request, String partition) {
    if (isEmpty()) {
      return null;
    }
    Deferral conflict = findDeadlineConflict(request);
    return conflict != null
        ? conflict
        : findAtomicConflict(
            request,
            partition,
            estimateDurationMs(request.job().id(), request.estimate(), request.role()));
  }

  /** Like {@link #findConflict}, for atomic reservations only and a given {@code durationMs}. */
  public @Nullable Deferral findAtomicConflict(
      ContainerRequest request, String partition, double durationMs) {
    TimelineEntry job = schedule.findEntry(request.job().id());
    for (AtomicReservation reservation : atomicReservations) {
      if (reservation.partition().equals(partition)
          && reservation.binds(request)
          && (reservation.exclusive()
              ? getElapsedMs() + EXCLUSIVE_OVERRUN_FACTOR * durationMs > reservation.startMs()
              : getElapsedMs() + durationMs > reservation.startMs()
                  && !fitsBeside(reservation, request, job))) {
        return Deferral.of(reservation.owner());
      }
    }
    return null;
  }

  private boolean fitsBeside(
      AtomicReservation reservation, ContainerRequest request, @Nullable TimelineEntry job) {
    double[] mb = toMbByType(reservation.getConsumed(request.size()).times(request.count()));
    int bucket = Math.max(0, Buckets.countStartingBefore(reservation.startMs()) - 1);
    // A job that was submitted after planning is assumed to share the owner's limits.
    for (ResourcePool pool :
        getPools(job != null ? job : schedule.findEntry(reservation.owner().id()))) {
      for (int type = 0; type < mb.length; type++) {
        if (mb[type] > 0
            && getChargedMb(pool, type, bucket) + mb[type]
                > reservation.availability().getSurplusMb(pool, type, reservation.startMs())) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Like {@link #findConflict}, for the schedule's reservations only. They do not bind AMs and
   * short tasks, whose resources a deadline job can wait for.
   */
  public @Nullable Deferral findDeadlineConflict(ContainerRequest request) {
    TimelineEntry job = schedule.findEntry(request.job().id());
    Estimate estimate = request.estimate();
    if (job == null
        || schedule.getReservations().isEmpty()
        || request.role() == Role.MASTER
        || !(estimate.keepsContainers()
            || estimate.containerMs(request.role()) > JobWork.LONG_LIVED_MS)) {
      return null;
    }
    double sizeMb = request.size().weightMb(schedule.cluster);
    double workersMb = request.allocatedMb() - job.work.allocated().idleMb();
    // A deadline depends on this, so a tag that nothing has confirmed is not enough.
    double durationMs = estimateDurationMs(job, estimate, request.role(), /* trustsTag= */ false);
    double beforeLastMb = workersMb + (request.count() - 1) * sizeMb;
    if (beforeLastMb < job.getExemptMb() || durationMs <= Schedule.TURNOVER_MS) {
      return null;
    }
    // A gang is within its queue's guarantee only if its last container starts there.
    boolean underGuarantee =
        request.underGuarantee()
            && (request.count() == 1
                || job.queue.usage.getAllocatedMb() + (request.count() - 1) * sizeMb
                    < job.queue.limits.guaranteeMb());
    Set<Category> categories = EnumSet.of(Category.FIRM);
    if (!job.admitted || beforeLastMb >= job.constantParallelismMb) {
      categories.add(Category.RUNNING);
    }
    if (beforeLastMb >= job.getMarginLimitMb(schedule.reservations.hasFewDeadlines())) {
      categories.add(Category.MARGIN);
    }

    double[] mb = toMbByType(request.size().times(request.count()));
    int endBucket = Buckets.countStartingBefore(getElapsedMs() + durationMs);
    for (ResourcePool pool : getPools(job)) {
      for (int type = 0; type < mb.length; type++) {
        Deferral conflict =
            mb[type] == 0
                ? null
                : findConflictInPool(
                    job, pool, type, mb[type], endBucket, underGuarantee, categories);
        if (conflict != null) {
          return conflict;
        }
      }
    }
    return null;
  }

  private @Nullable Deferral findConflictInPool(
      TimelineEntry job,
      ResourcePool pool,
      int type,
      double mb,
      int endBucket,
      boolean underGuarantee,
      Set<Category> categories) {
    PlannedReservations.PoolTotals poolTotals = schedule.reservations.findTotals(pool);
    if (poolTotals == null) {
      return null;
    }
    String queue = job.queue.limits.path();

    double[] allMb = poolTotals.totals.sum(categories, type);
    PlannedReservations.Totals queueTotals = poolTotals.totalsByQueue.get(queue);
    double[] queueMb =
        queueTotals == null ? new double[Buckets.COUNT] : queueTotals.sum(categories, type);
    // The job's containers end before its successors start, however late that is.
    for (String ownerId : schedule.successorIds.getOrDefault(job.work.id(), List.of())) {
      Reservation successor = schedule.reservations.findByOwner(ownerId);
      for (int bucket = 0; successor != null && bucket < endBucket; bucket++) {
        allMb[bucket] -= successor.getMb(type, bucket);
        queueMb[bucket] -= successor.getQueue().equals(queue) ? successor.getMb(type, bucket) : 0;
      }
    }
    Reservation own = schedule.reservations.findByOwner(job.work.id());
    boolean outranks = job.work.priority() > schedule.reservations.getMaxPriority(queue);
    double guaranteeLeftMb =
        job.queue.limits.guaranteeMb()
            - job.queue.usage.allocatedMb[type]
            - getChargedMb(job.queue.usage, type, 0);
    double[][] endingMb = chargedMb.get(pool);
    double usedMb = getChargedMb(pool, type, -1) + mb;
    for (int bucket = 0; bucket < endBucket; bucket++) {
      usedMb -= endingMb == null ? 0 : endingMb[type][bucket];

      double inQueueMb = Math.max(0, queueMb[bucket] - (own == null ? 0 : own.getMb(type, bucket)));
      // A queue's reservations count against its guarantee. Otherwise each queue's large jobs would
      // take what the other queues' jobs had left for the reservations.
      boolean fillsGuarantee = inQueueMb >= 1 && inQueueMb + mb > guaranteeLeftMb;
      double otherQueuesMb =
          underGuarantee && !fillsGuarantee ? 0 : Math.max(0, allMb[bucket] - queueMb[bucket]);
      double reservedMb = otherQueuesMb + (outranks ? 0 : inQueueMb);
      // Capacity that is free now beyond the reservations is never left idle.
      double availableMb =
          Math.max(poolTotals.certainMb[type][bucket], pool.totalMb[type] - pool.allocatedMb[type]);
      if (reservedMb >= 1
          && availableMb - reservedMb + ResourceAvailability.TOLERANCE_MB < usedMb) {
        blockingBucket = bucket;
        return createDeferral(
            job,
            type,
            bucket,
            otherQueuesMb > inQueueMb,
            categories.contains(Category.MARGIN),
            reservedMb);
      }
    }
    return null;
  }

  /** Names the largest reservation, of the job's own queue or of the others. */
  private Deferral createDeferral(
      TimelineEntry job,
      int type,
      int bucket,
      boolean inOtherQueue,
      boolean includesMargin,
      double reservedMb) {
    Comparator<Reservation> relevance =
        Comparator.<Reservation, Boolean>comparing(reservation ->
                reservation.getMb(type, bucket) > 0
                    && !reservation.getOwnerId().equals(job.work.id())
                    && (includesMargin || reservation.getKind() != ReservationKind.ARRIVAL_MARGIN))
            .thenComparing(reservation ->
                reservation.getQueue().equals(job.queue.limits.path()) != inOtherQueue)
            .thenComparingDouble(reservation -> reservation.getMb(type, bucket));
    Reservation largest = Collections.max(schedule.getReservations(), relevance);
    ResourceMix mix = largest.getMix();
    double memoryMb =
        mix.getRatio(type) > 0 ? reservedMb * mix.getRatio(0) / mix.getRatio(type) : 0;
    return new Deferral(
        largest.getKind(), largest.getOwnerId(), largest.getQueue(), (long) memoryMb);
  }

  /** Charges containers that the current round offers, until the round ends. */
  public void chargeOffer(ContainerRequest request) {
    charge(request, chargedMb);
  }

  /** Charges one committed container of {@code demand}, until the next schedule includes it. */
  public void chargeAllocation(Job job, Estimate estimate, Demand demand) {
    charge(
        new ContainerRequest(
            job, estimate, demand.role(), demand.size(), 1, 0, /* underGuarantee= */ false),
        committedMb);
  }

  private void charge(ContainerRequest request, Map<ResourcePool, double[][]> charges) {
    if (isEmpty()) {
      return;
    }
    TimelineEntry job = schedule.findEntry(request.job().id());
    // Deadline reservations bind only long-lived containers, which are never assumed to end early.
    boolean trustsTag =
        !request.estimate().keepsContainers() || schedule.getReservations().isEmpty();
    double durationMs = estimateDurationMs(job, request.estimate(), request.role(), trustsTag);
    int endBucket = Buckets.countStartingBefore(getElapsedMs() + durationMs);
    double[] mb = toMbByType(request.size().times(request.count()));
    List<ResourcePool> pools = getPools(job);
    if (job != null) {
      pools.add(job.queue.usage);
    }
    for (ResourcePool pool : pools) {
      double[][] endingMb =
          charges.computeIfAbsent(pool, unused -> new double[mb.length][Buckets.COUNT + 1]);
      for (int type = 0; type < mb.length; type++) {
        endingMb[type][endBucket] += mb[type];
      }
    }
  }

  /**
   * Returns the reservations that make free capacity unavailable: those that refused a request in
   * this round, or that start soon.
   *
   * @param free the unreserved resources of {@code partition}, which bound the sum
   */
  public List<ReservedCapacity> getReservedCapacity(Partition partition, Resources free) {
    List<ReservedCapacity> reserved = new ArrayList<>();
    Resources remaining = free;
    for (AtomicReservation reservation : atomicReservations) {
      Job owner = reservation.owner();
      if (reservation.partition().equals(partition.name())) {
        Resources amount = reservation.amount().cappedAt(remaining);
        remaining = remaining.minus(amount);
        ReservationKind kind = Deferral.of(owner).kind();
        reserved.add(
            new ReservedCapacity(
                kind, owner.id(), partition.name(), owner.queue(), owner.user(), amount));
      }
    }
    int bucket = blockingBucket >= 0 ? blockingBucket : Buckets.countStartingBefore(IMMINENT_MS);
    for (Reservation reservation : schedule.getReservations()) {
      if (blockingBucket >= 0 || reservation.getKind() != ReservationKind.ARRIVAL_MARGIN) {
        // A non-exclusive partition shares the schedule, and has its share of each reservation.
        double mb =
            reservation.getMb(bucket)
                * Math.min(1, partition.total().weightMb(schedule.cluster) / schedule.getTotalMb());
        Resources amount =
            reservation.getMix().toResources(mb, schedule.cluster).cappedAt(remaining);
        remaining = remaining.minus(amount);
        reserved.add(
            new ReservedCapacity(
                reservation.getKind(),
                reservation.getOwnerId(),
                partition.name(),
                reservation.getQueue(),
                reservation.getUser(),
                amount));
      }
    }
    reserved.removeIf(capacity -> capacity.amount().isNone());
    return reserved;
  }

  /** Returns the charged containers that have not ended before {@code bucket}. */
  private double getChargedMb(ResourcePool pool, int type, int bucket) {
    double[][] endingMb = chargedMb.get(pool);
    double mb = 0;
    for (int endBucket = bucket + 1; endingMb != null && endBucket <= Buckets.COUNT; endBucket++) {
      mb += endingMb[type][endBucket];
    }
    return mb;
  }

  private List<ResourcePool> getPools(@Nullable TimelineEntry job) {
    List<ResourcePool> pools = new ArrayList<>(job == null ? List.of() : job.limitPools);
    pools.add(0, schedule.timeline.partition);
    return pools;
  }

  private static double estimateDurationMs(
      @Nullable TimelineEntry job, Estimate estimate, Role role, boolean trustsTag) {
    double finishMs = job == null ? estimate.tailMs() : job.finishMs;
    return ContainerEndEstimator.estimateDurationMs(estimate, role, finishMs, trustsTag);
  }

  private double getElapsedMs() {
    return (double) (nowMs - plannedAtMs);
  }

  private double[] toMbByType(Resources amount) {
    return ResourceMix.toMbByType(amount, schedule.cluster);
  }
}
