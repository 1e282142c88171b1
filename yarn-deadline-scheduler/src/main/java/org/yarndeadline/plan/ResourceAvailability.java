package org.yarndeadline.plan;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The time at which running containers will have released a given amount for one job at once. */
public final class ResourceAvailability {
  /** Bisects two buckets to under a thousandth of the time until then. */
  private static final int BISECTION_STEPS = 8;

  /** Allows for rounding errors. */
  static final double TOLERANCE_MB = 0.5;

  /** By pool, and then by resource type. */
  private final Map<ResourcePool, double[]> requiredMb = new LinkedHashMap<>();

  private final boolean certain;
  private final double delayMs;

  /** By pool, at the instant that was last queried. */
  private final Map<ResourcePool, double[]> unallocatedMb = new HashMap<>();

  private double unallocatedAtMs = Double.NaN;

  /**
   * @param limitMb the amount that is required under each of the job's limits
   * @param partitionMb the amount that is required in the partition
   */
  ResourceAvailability(
      TimelineEntry job, ResourcePool partition, double[] limitMb, double[] partitionMb) {
    job.limitPools.forEach(pool -> requiredMb.put(pool, limitMb));
    requiredMb.put(partition, partitionMb);
    int certainBucket = findFirstBucket(/* conservative= */ true);
    certain = certainBucket < Buckets.COUNT;
    int bucket = certain ? certainBucket : findFirstBucket(/* conservative= */ false);
    delayMs = bucket == Buckets.COUNT ? Double.POSITIVE_INFINITY : findFirstInstantMs(bucket);
  }

  /** Returns whether it depends only on containers whose duration is known. */
  public boolean isCertain() {
    return certain;
  }

  /** Returns the time from planning; infinite if the containers that end do not free enough. */
  public double getDelayMs() {
    return delayMs;
  }

  /** Returns how much of {@code type} in {@code pool} the job does not need at {@code timeMs}. */
  double getSurplusMb(ResourcePool pool, int type, double timeMs) {
    double[] poolRequiredMb = requiredMb.get(pool);
    if (poolRequiredMb == null || poolRequiredMb[type] == 0) {
      return Double.POSITIVE_INFINITY;
    }
    if (timeMs != unallocatedAtMs) {
      unallocatedAtMs = timeMs;
      unallocatedMb.clear();
    }
    double[] poolMb =
        unallocatedMb.computeIfAbsent(
            pool, unused -> pool.computeUnallocatedMbAt(timeMs, /* conservative= */ true));
    return poolMb[type] - poolRequiredMb[type];
  }

  /** A bucket's amount is a mean, so the instant is in {@code bucket} or in the one before. */
  private double findFirstInstantMs(int bucket) {
    double earlyMs = Buckets.getStartMs(Math.max(0, bucket - 1));
    double lateMs = Buckets.getStartMs(bucket + 1);
    for (int step = 0; step < BISECTION_STEPS; step++) {
      double middleMs = (earlyMs + lateMs) / 2;
      boolean fits = true;
      for (ResourcePool pool : requiredMb.keySet()) {
        double[] poolMb = pool.computeUnallocatedMbAt(middleMs, certain);
        fits &= fitsIn(pool, type -> poolMb[type]);
      }
      earlyMs = fits ? earlyMs : middleMs;
      lateMs = fits ? middleMs : lateMs;
    }
    return lateMs;
  }

  private int findFirstBucket(boolean conservative) {
    return IntStream.range(0, Buckets.COUNT)
        .filter(bucket ->
            requiredMb.keySet().stream()
                .allMatch(pool ->
                    fitsIn(
                        pool,
                        type ->
                            pool.unallocatedMb[type][bucket]
                                - (conservative ? pool.uncertainMb[type][bucket] : 0))))
        .findFirst()
        .orElse(Buckets.COUNT);
  }

  private boolean fitsIn(ResourcePool pool, IntToDoubleFunction availableMbByType) {
    double[] poolRequiredMb = Objects.requireNonNull(requiredMb.get(pool));
    return IntStream.range(0, pool.typeCount)
        .allMatch(type ->
            poolRequiredMb[type] == 0
                || availableMbByType.applyAsDouble(type) + TOLERANCE_MB >= poolRequiredMb[type]);
  }
}
