package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.yarndeadline.model.ResourceMix;

/**
 * Capacity over time that a set of jobs shares: that of a partition, of a queue with a maximum, or
 * of a user. Arrays are indexed by resource type, and then by bucket; see {@link ResourceMix}.
 */
final class ResourcePool {
  final int typeCount;
  final double[] totalMb;
  final double[] allocatedMb;

  /** Neither allocated nor planned. Negative where the plan relies on preemption. */
  final double[][] freeMb;

  /** The free capacity if no further container were allocated. */
  final double[][] unallocatedMb;

  /** The part of either that is free only if containers end when they are guessed to. */
  final double[][] uncertainMb;

  /** Likewise, also counting the executors whose end only a tag predicts. */
  final double[][] unconfirmedMb;

  /** What may be preempted for a guarantee, and for a deadline; see {@link AllocatedResources}. */
  final double[][] preemptibleMb;

  final double[][] spareMb;

  private final List<JobWork> jobs = new ArrayList<>();

  ResourcePool(double[] totalMb) {
    this.totalMb = totalMb;
    typeCount = totalMb.length;
    allocatedMb = new double[typeCount];
    freeMb = new double[typeCount][Buckets.COUNT];
    unallocatedMb = new double[typeCount][Buckets.COUNT];
    uncertainMb = new double[typeCount][Buckets.COUNT];
    unconfirmedMb = new double[typeCount][Buckets.COUNT];
    preemptibleMb = new double[typeCount][Buckets.COUNT];
    spareMb = new double[typeCount][Buckets.COUNT];
  }

  void addPool(ResourcePool other) {
    jobs.addAll(other.jobs);
    for (int type = 0; type < typeCount; type++) {
      allocatedMb[type] += other.allocatedMb[type];
      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        unallocatedMb[type][bucket] += other.unallocatedMb[type][bucket];
        uncertainMb[type][bucket] += other.uncertainMb[type][bucket];
        unconfirmedMb[type][bucket] += other.unconfirmedMb[type][bucket];
        preemptibleMb[type][bucket] += other.preemptibleMb[type][bucket];
        spareMb[type][bucket] += other.spareMb[type][bucket];
      }
    }
  }

  /**
   * Adds the allocated resources of {@code work}. Until {@link #finishInitialization}, {@link
   * #unallocatedMb} is the negated sum of those resources.
   */
  void addJob(JobWork work) {
    AllocatedResources allocated = work.allocated();
    jobs.add(work);
    boolean idleUncertain = isIdleReleaseUncertain(work);
    boolean uncertain =
        (allocated.uncertain() && allocated.mb() > 0) || (idleUncertain && allocated.idleMb() > 0);
    boolean unconfirmed = work.size().isLongLived() && !work.evidence().observed();
    int endBucket =
        uncertain || unconfirmed
            ? Buckets.COUNT
            : Buckets.countStartingBefore(Math.max(allocated.untilMs(), allocated.idleUntilMs()));
    for (int type = 0; type < typeCount; type++) {
      double ratio = allocated.mix().getRatio(type);
      allocatedMb[type] += ratio * allocated.getTotalMb();
      for (int bucket = 0; bucket < endBucket && ratio > 0; bucket++) {
        double mb = allocated.getMbInBucket(bucket);
        double idleMb =
            Buckets.getStartMs(bucket) < allocated.idleUntilMs() ? allocated.idleMb() : 0;
        unallocatedMb[type][bucket] -= ratio * (mb + idleMb);
        double guessedMb =
            (allocated.uncertain() ? allocated.mb() - mb : 0)
                + (idleUncertain ? allocated.idleMb() - idleMb : 0);
        uncertainMb[type][bucket] += ratio * guessedMb;
        unconfirmedMb[type][bucket] +=
            ratio * (unconfirmed ? allocated.getTotalMb() - mb - idleMb : guessedMb);
        preemptibleMb[type][bucket] += allocated.preemptible() ? ratio * mb : 0;
        spareMb[type][bucket] += ratio * Math.min(mb, allocated.spareMb());
      }
    }
  }

  /** Computes the free capacity. Call it once, after all jobs and pools are added. */
  void finishInitialization() {
    for (int type = 0; type < typeCount; type++) {
      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        unallocatedMb[type][bucket] += totalMb[type];
        freeMb[type][bucket] = unallocatedMb[type][bucket];
      }
    }
  }

  /** Returns the largest amount of {@code mix} that is free in {@code bucket}. */
  double getFreeMb(ResourceMix mix, int bucket) {
    return typeCount == 1 ? freeMb[0][bucket] : mix.fitIn(typeCount, type -> freeMb[type][bucket]);
  }

  /** Returns the dominant share of what is allocated or planned in {@code bucket}. */
  double getUsedMb(int bucket) {
    double usedMb = 0;
    for (int type = 0; type < typeCount; type++) {
      usedMb = Math.max(usedMb, totalMb[type] - freeMb[type][bucket]);
    }
    return usedMb;
  }

  /** Returns the dominant share of what is allocated now. */
  double getAllocatedMb() {
    return Arrays.stream(allocatedMb).max().orElse(0);
  }

  void addPlanned(ResourceMix mix, int bucket, double mb) {
    for (int type = 0; type < typeCount; type++) {
      freeMb[type][bucket] -= mix.getRatio(type) * mb;
    }
  }

  /** Returns the amount of {@code mix} that running containers have released by {@code bucket}. */
  double getReleasedMb(ResourceMix mix, int bucket) {
    return mix.fitIn(
        typeCount, type -> unallocatedMb[type][bucket] - (totalMb[type] - allocatedMb[type]));
  }

  /**
   * Returns {@link #unallocatedMb} at the instant {@code timeMs} rather than as a bucket mean.
   * Linear in the number of jobs.
   *
   * @param conservative whether containers with a guessed duration are assumed never to finish
   */
  double[] computeUnallocatedMbAt(double timeMs, boolean conservative) {
    double[] resultMb = totalMb.clone();
    for (JobWork work : jobs) {
      AllocatedResources allocated = work.allocated();
      double mb =
          conservative && allocated.uncertain() ? allocated.mb() : allocated.getMbAt(timeMs);
      if (timeMs < allocated.idleUntilMs() || (conservative && isIdleReleaseUncertain(work))) {
        mb += allocated.idleMb();
      }
      for (int type = 0; type < typeCount; type++) {
        resultMb[type] -= allocated.mix().getRatio(type) * mb;
      }
    }
    return resultMb;
  }

  /** A job with pending requests may be blocked on this pool, so its finish time is uncertain. */
  private static boolean isIdleReleaseUncertain(JobWork work) {
    return work.allocated().uncertain() || work.size().pendingMb() > 0;
  }
}
