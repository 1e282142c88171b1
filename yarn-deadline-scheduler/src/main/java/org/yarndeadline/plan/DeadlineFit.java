package org.yarndeadline.plan;

import java.util.Arrays;

/** Finds a reservation that meets one job's deadline, given the current state of the timeline. */
final class DeadlineFit {
  /** Preemption is planned unless the available capacity covers this multiple of the safe work. */
  private static final double PREEMPTION_MARGIN = 1.5;

  /**
   * A constant parallelism is sized for this multiple of the safe work, because some stages have
   * too few tasks to use it.
   */
  private static final double PARALLELISM_MARGIN = 1.15;

  /** This fraction of the job's maximum parallelism counts as full parallelism. */
  private static final double FULL_PARALLELISM_FRACTION = 0.97;

  /** Gives a resolution of about 0.1% of the job's maximum parallelism. */
  private static final int BISECTION_STEPS = 10;

  private final Timeline timeline;
  private final TimelineEntry job;
  private final JobWork.Size size;
  private final double releaseMs;
  private final double deadlineMs;

  /**
   * The time by which the reserved capacity must have completed the work: the deadline less the
   * tail.
   */
  private final double workDeadlineMs;

  private final int endBucket;
  private final double[] allocatedMb;
  private final double[] availableMb;

  DeadlineFit(Timeline timeline, TimelineEntry job, double deadlineMs) {
    this.deadlineMs = deadlineMs;
    this.timeline = timeline;
    this.job = job;
    size = job.work.size();
    releaseMs = job.work.timing().releaseMs();
    boolean criticalPathExceedsDeadline = releaseMs + size.criticalPathMs() > deadlineMs;
    workDeadlineMs =
        deadlineMs - (criticalPathExceedsDeadline ? size.minFitFraction() : 1) * size.getTailMs();
    endBucket = Buckets.countStartingBefore(workDeadlineMs);
    allocatedMb = new double[endBucket];
    availableMb = new double[endBucket];
    for (int bucket = 0; bucket < endBucket; bucket++) {
      allocatedMb[bucket] = job.getMbInBucket(bucket);
      availableMb[bucket] = timeline.getAvailableMb(job, bucket, Timeline.BorrowScope.SPARE);
    }
  }

  /** Reserves capacity and returns true if the job's median work fits. */
  boolean tryReserve() {
    if (releaseMs + size.minFitFraction() * size.criticalPathMs() > deadlineMs) {
      return false;
    }
    double feasibleMbMs = computeWorkMbMs(availableMb);
    double safeMbMs =
        Math.min(
            PREEMPTION_MARGIN * size.safeMbMs(),
            FULL_PARALLELISM_FRACTION * size.parallelismMb() * (workDeadlineMs - releaseMs));
    if (job.work.queue().preempts()
        && job.work.evidence().justifiesPreemption()
        && feasibleMbMs < safeMbMs
        && tryReserveWithPreemption()) {
      return true;
    }
    if (feasibleMbMs < size.minFitFraction() * size.mbMs()) {
      return false;
    }
    if (deadlineMs > job.work.timing().targetMs()) {
      // The job cannot meet its target time, so none of its capacity is offered for backfill.
      reserveAround(0);
      job.constantParallelismMb = size.parallelismMb();
    } else if (size.isLongLived() || timeline.hasLongLivedRequests) {
      // Resources allocated above the constant parallelism are not counted, so that preemption may
      // reclaim them.
      double[] constantMb = new double[endBucket];
      job.constantParallelismMb =
          findMinParallelismMb(
              PARALLELISM_MARGIN * size.safeMbMs(), new double[endBucket], availableMb, constantMb);
      reserveWithAllocated(constantMb);
    } else {
      // Short tasks release their resources quickly, so other jobs can backfill until a slow run
      // would need them.
      reserveAround(deadlineMs - size.criticalPathMs() * size.safeMbMs() / size.mbMs());
    }
    return true;
  }

  /**
   * Reserves backward from {@code safeEndMs} and then, if work remains, forward from there to the
   * deadline.
   */
  private void reserveAround(double safeEndMs) {
    double[] mb = allocatedMb.clone();
    int safeEndBucket = Math.min(endBucket, Buckets.countStartingBefore(safeEndMs));
    double missingMbMs = size.safeMbMs() - computeWorkMbMs(allocatedMb);

    for (int step = 0; step < endBucket && missingMbMs > 0; step++) {
      int bucket = step < safeEndBucket ? safeEndBucket - 1 - step : step;
      double lengthMs = getUsableMs(bucket);
      double additionalMb =
          Math.min(availableMb[bucket] - allocatedMb[bucket], missingMbMs / lengthMs);
      if (lengthMs > 0 && additionalMb > 0) {
        mb[bucket] += additionalMb;
        missingMbMs -= additionalMb * lengthMs;
        job.reservedFromMs = Math.min(job.reservedFromMs, Buckets.getStartMs(bucket));
      }
    }
    job.reservedUntilMs = Math.max(job.reservedFromMs, safeEndMs);
    reserveWithAllocated(mb);
  }

  /**
   * Reserves the minimum safe parallelism, which preempts the fewest containers, starting at the
   * end of the preemption warning.
   */
  private boolean tryReserveWithPreemption() {
    double warningMs = job.work.timing().warningMs();
    int firstBucket = Math.min(endBucket, Buckets.countStartingBefore(warningMs));
    double[] maxMb = availableMb.clone();
    for (int bucket = firstBucket; bucket < endBucket; bucket++) {
      maxMb[bucket] = Math.max(maxMb[bucket], timeline.getAvailableWithPreemptionMb(job, bucket));
    }
    // Tasks run in whole waves, so the time after the last complete wave is unusable.
    double windowMs = workDeadlineMs - Math.max(releaseMs, Buckets.getStartMs(firstBucket));
    double waveCount = Math.floor(windowMs / size.containerMs());
    double roundingFactor =
        Double.isFinite(size.containerMs()) && waveCount > 0
            ? workDeadlineMs / (waveCount * size.containerMs())
            : 1;
    double neededMbMs =
        Math.min(
            roundingFactor * size.mbMs(),
            FULL_PARALLELISM_FRACTION * size.parallelismMb() * windowMs);
    if (firstBucket == endBucket
        || computeWorkMbMs(maxMb) < size.minFitFraction() * Math.max(size.mbMs(), neededMbMs)) {
      return false;
    }
    double[] mb = new double[endBucket];
    int leadBucket =
        Math.min(
            endBucket - 1, Buckets.countStartingBefore(warningMs + Schedule.PREEMPTION_LEAD_MS));
    double leadAvailableMb = Math.max(availableMb[firstBucket], availableMb[leadBucket]);
    job.minReclaimMb =
        Math.max(
            0,
            findMinParallelismMb(size.minFitFraction() * neededMbMs, availableMb, maxMb, mb)
                - leadAvailableMb);
    job.constantParallelismMb =
        findMinParallelismMb(
            PARALLELISM_MARGIN * roundingFactor * size.safeMbMs(), availableMb, maxMb, mb);
    job.reclaimMb =
        !job.work.isActive()
            ? 0
            : Math.max(
                0, Math.min(job.constantParallelismMb, maxMb[firstBucket]) - leadAvailableMb);
    reserveWithAllocated(mb);
    return true;
  }

  /**
   * Returns the minimum constant parallelism that completes {@code workMbMs}, or as much of it as
   * is feasible.
   *
   * @param mb output: that parallelism, clamped to {@code minMb} and {@code maxMb} in each bucket
   */
  private double findMinParallelismMb(
      double workMbMs, double[] minMb, double[] maxMb, double[] mb) {
    double lowMb = 0;
    double highMb = size.parallelismMb();
    for (int step = 0; step <= BISECTION_STEPS; step++) {
      double parallelismMb = step == BISECTION_STEPS ? highMb : (lowMb + highMb) / 2;
      double doneMbMs = 0;
      for (int bucket = 0; bucket < endBucket; bucket++) {
        double lengthMs = getUsableMs(bucket);
        mb[bucket] =
            lengthMs > 0 ? Math.max(minMb[bucket], Math.min(parallelismMb, maxMb[bucket])) : 0;
        doneMbMs += mb[bucket] * lengthMs;
      }
      if (doneMbMs >= workMbMs) {
        highMb = parallelismMb;
      } else {
        lowMb = parallelismMb;
      }
    }
    return highMb;
  }

  private double computeWorkMbMs(double[] mb) {
    double mbMs = 0;
    for (int bucket = 0; bucket < endBucket; bucket++) {
      mbMs += mb[bucket] * getUsableMs(bucket);
    }
    return mbMs;
  }

  private double getUsableMs(int bucket) {
    return Buckets.getOverlapMs(bucket, allocatedMb[bucket] > 0 ? 0 : releaseMs, workDeadlineMs);
  }

  /**
   * Reserves {@code mb} merged with the job's existing resources. Those count only until the
   * deadline, because the job will have finished by then.
   */
  private void reserveWithAllocated(double[] mb) {
    int allocatedEndBucket = Math.min(job.getEndBucket(), Buckets.countStartingBefore(deadlineMs));
    double[] mergedMb = Arrays.copyOf(mb, Math.max(endBucket, allocatedEndBucket));
    for (int bucket = 0; bucket < mergedMb.length; bucket++) {
      mergedMb[bucket] = Math.max(mergedMb[bucket], job.getMbInBucket(bucket));
    }
    timeline.setPlannedResources(job, mergedMb);
  }
}
