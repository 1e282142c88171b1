package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.model.ResourceMix;

/**
 * The reservations of one schedule, and their sums in each resource pool. Work that has requested
 * its resources needs no reservation, because it is served first.
 */
final class PlannedReservations {
  /** The maximum fraction of a partition that is reserved. */
  private static final double MAX_RESERVED_SHARE = 0.6;

  /** More admitted jobs than this at once show that deadline jobs arrive steadily. */
  private static final int MAX_FEW_DEADLINES = 2;

  /** Reservations that bind the same requests. */
  enum Category {
    /** They bind every long-lived container. */
    FIRM,
    /** Those of running jobs. Admission has fitted other jobs' planned parallelism beside them. */
    RUNNING,
    /** They do not bind the deadline jobs that the margin is for. */
    MARGIN
  }

  /** Sums by category, resource type and bucket. */
  static final class Totals {
    private final Map<Category, double[][]> mbByCategory = new EnumMap<>(Category.class);

    /** Returns the sum over {@code categories}, by bucket. */
    double[] sum(Set<Category> categories, int type) {
      double[] sumMb = new double[Buckets.COUNT];
      mbByCategory.forEach((category, mb) -> {
        for (int bucket = 0; bucket < Buckets.COUNT && categories.contains(category); bucket++) {
          sumMb[bucket] += mb[type][bucket];
        }
      });
      return sumMb;
    }

    private void scale(double[] factorByBucket) {
      for (double[][] mbByType : mbByCategory.values()) {
        for (double[] mb : mbByType) {
          Arrays.setAll(mb, bucket -> mb[bucket] * factorByBucket[bucket]);
        }
      }
    }

    private void add(Category category, int typeCount, ResourceMix mix, double[] mb) {
      double[][] sumMb =
          mbByCategory.computeIfAbsent(category, unused -> new double[typeCount][Buckets.COUNT]);
      addTo(sumMb, mix, mb);
    }
  }

  /** The reservations in one pool. */
  static final class PoolTotals {
    final Totals totals = new Totals();
    final Map<String, Totals> totalsByQueue = new HashMap<>();

    /** The capacity that would certainly be free if nothing were reserved. */
    final double[][] certainMb;

    private final double[][] reservedMb;

    private PoolTotals(ResourcePool pool) {
      reservedMb = new double[pool.typeCount][Buckets.COUNT];
      certainMb = new double[pool.typeCount][Buckets.COUNT];
      for (int type = 0; type < pool.typeCount; type++) {
        for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
          certainMb[type][bucket] = pool.freeMb[type][bucket] - pool.unconfirmedMb[type][bucket];
        }
      }
    }
  }

  private final ResourcePool partition;
  private int admittedCount;
  private final List<Reservation> reservations = new ArrayList<>();
  private final Map<String, Reservation> reservationsByOwnerId = new HashMap<>();
  private final Map<ResourcePool, PoolTotals> totalsByPool = new HashMap<>();
  private final Map<String, Integer> maxPriorityByQueue = new HashMap<>();

  /** Reads {@code timeline} after admission control, and adds the arrival margin to it. */
  PlannedReservations(Timeline timeline, List<ArrivalMargin.Part> margins) {
    partition = timeline.partition;
    for (Timeline.QueueTimeline queue : timeline.queues.values()) {
      for (TimelineEntry job : queue.entries) {
        admittedCount += job.admitted && job.work.isActive() ? 1 : 0;
        // A job of short tasks loses nothing by a gap in its requests, unless executors fill it.
        if (job.admitted
            && job.work.state() != JobWork.State.INACTIVE
            && (job.work.size().isLongLived() || timeline.hasLongLivedRequests)) {
          reserveUnrequested(job);
        }
      }
    }
    for (ArrivalMargin.Part margin : margins) {
      double[] mb = new double[Buckets.countStartingBefore(margin.expiryMs())];
      int startBucket = Math.min(mb.length, Buckets.countStartingBefore(Schedule.TURNOVER_MS));
      Arrays.fill(mb, startBucket, mb.length, margin.mb());
      add(
          new Reservation(
              ReservationKind.ARRIVAL_MARGIN, "", margin.queue(), margin.user(), margin.mix(), mb),
          Category.MARGIN,
          timeline.getOrCreatePools(margin.sharedLimits()),
          mb);
      for (int bucket = startBucket; bucket < mb.length; bucket++) {
        timeline.marginMb[bucket] += mb[bucket] * margin.mix().getRatio(0);
      }
    }
    scaleToMaximumShare();
  }

  /** Returns whether so few jobs are admitted that they need not leave the margin to others. */
  boolean hasFewDeadlines() {
    return admittedCount <= MAX_FEW_DEADLINES;
  }

  private void scaleToMaximumShare() {
    double[] factors = new double[Buckets.COUNT];
    Arrays.fill(factors, 1);
    for (int type = 0; type < partition.typeCount && !reservations.isEmpty(); type++) {
      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        double mb = 0;
        for (Reservation reservation : reservations) {
          mb += reservation.getMb(type, bucket);
        }
        factors[bucket] =
            Math.min(
                factors[bucket], mb > 0 ? MAX_RESERVED_SHARE * partition.totalMb[type] / mb : 1);
      }
    }
    reservations.replaceAll(reservation -> reservation.times(factors));
    reservationsByOwnerId.replaceAll((ownerId, reservation) -> reservation.times(factors));
    for (PoolTotals poolTotals : totalsByPool.values()) {
      poolTotals.totals.scale(factors);
      poolTotals.totalsByQueue.values().forEach(totals -> totals.scale(factors));
    }
  }

  List<Reservation> getAll() {
    return Collections.unmodifiableList(reservations);
  }

  @Nullable Reservation findByOwner(String ownerId) {
    return reservationsByOwnerId.get(ownerId);
  }

  @Nullable PoolTotals findTotals(ResourcePool pool) {
    return totalsByPool.get(pool);
  }

  /** Returns the highest application priority that has a reservation in {@code queue}. */
  int getMaxPriority(String queue) {
    return maxPriorityByQueue.getOrDefault(queue, 0);
  }

  /** A running job counts too: it will request again the executors that it released. */
  private void reserveUnrequested(TimelineEntry job) {
    JobWork work = job.work;
    if (work.evidence().isExpired()) {
      return;
    }

    double[] mb = new double[job.getEndBucket()];
    for (int bucket = 0; bucket < mb.length; bucket++) {
      mb[bucket] =
          Math.max(0, job.getMbInBucket(bucket) - work.allocated().mb() - work.size().pendingMb());
    }
    if (Arrays.stream(mb).allMatch(bucketMb -> bucketMb < 1)) {
      return;
    }
    // The timeline has subtracted this from its free capacity already.
    for (ResourcePool pool : withPartition(job.limitPools)) {
      addTo(totalsByPool.computeIfAbsent(pool, PoolTotals::new).certainMb, work.size().mix(), mb);
    }
    Arrays.setAll(mb, bucket -> mb[bucket] * work.evidence().likelihood());
    Category category = work.isActive() ? Category.RUNNING : Category.FIRM;
    Reservation reservation =
        new Reservation(
            work.isActive() ? ReservationKind.DEADLINE : ReservationKind.EXPECTED_RUN,
            work.id(),
            work.queue().path(),
            work.user(),
            work.size().mix(),
            mb);
    if (add(reservation, category, job.limitPools, mb)) {
      reservationsByOwnerId.put(work.id(), reservation);
      maxPriorityByQueue.merge(work.queue().path(), work.priority(), Math::max);
    }
  }

  private static void addTo(double[][] sumMb, ResourceMix mix, double[] mb) {
    for (int type = 0; type < sumMb.length; type++) {
      for (int bucket = 0; bucket < mb.length; bucket++) {
        sumMb[type][bucket] += mix.getRatio(type) * mb[bucket];
      }
    }
  }

  private List<ResourcePool> withPartition(List<ResourcePool> limitPools) {
    return Stream.concat(Stream.of(partition), limitPools.stream()).toList();
  }

  /**
   * Reduces {@code mb}, the amounts of {@code reservation}, so that the sum of all reservations
   * stays within each limit. Returns whether anything is left to reserve.
   *
   * @param limitPools outermost first
   */
  private boolean add(
      Reservation reservation, Category category, List<ResourcePool> limitPools, double[] mb) {
    List<ResourcePool> pools = withPartition(limitPools);
    ResourceMix mix = reservation.getMix();
    for (ResourcePool pool : pools) {
      double[][] reservedMb = totalsByPool.computeIfAbsent(pool, PoolTotals::new).reservedMb;
      limitTo(mb, mix, (type, bucket) -> pool.totalMb[type] - reservedMb[type][bucket]);
    }
    // An outer pool reserves only what the inner limits would let the owner use.
    double[] usableMb = mb.clone();
    for (int index = pools.size() - 1; index >= 0; index--) {
      ResourcePool pool = pools.get(index);
      PoolTotals poolTotals = Objects.requireNonNull(totalsByPool.get(pool));
      double[] poolMb = usableMb.clone();
      limitTo(
          usableMb,
          mix,
          (type, bucket) -> pool.unallocatedMb[type][bucket] - poolTotals.reservedMb[type][bucket]);
      addTo(poolTotals.reservedMb, mix, poolMb);
      poolTotals.totals.add(category, pool.typeCount, mix, poolMb);
      poolTotals
          .totalsByQueue
          .computeIfAbsent(reservation.getQueue(), queue -> new Totals())
          .add(category, pool.typeCount, mix, poolMb);
    }
    return reservation.getPeakMb(mb.length) >= 1 && reservations.add(reservation);
  }

  private interface Limit {
    double getMb(int type, int bucket);
  }

  private void limitTo(double[] mb, ResourceMix mix, Limit limit) {
    for (int type = 0; type < partition.typeCount; type++) {
      double ratio = mix.getRatio(type);
      for (int bucket = 0; bucket < mb.length && ratio > 0; bucket++) {
        mb[bucket] = Math.max(0, Math.min(mb[bucket], limit.getMb(type, bucket) / ratio));
      }
    }
  }
}
