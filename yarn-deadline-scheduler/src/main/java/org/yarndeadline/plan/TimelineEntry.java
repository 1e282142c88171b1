package org.yarndeadline.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One job's resources on a timeline, and the decisions of the planning passes for it. */
final class TimelineEntry {

  final JobWork work;
  final Timeline.QueueTimeline queue;

  /**
   * The pools of the limits that apply to the job, excluding those of the partition and the leaf
   * queue.
   */
  final List<ResourcePool> limitPools;

  /** Indexed by bucket. Null while the job has only its current allocation. */
  private double @Nullable [] plannedMb;

  boolean admitted;

  /** Start time of the part of the reservation that is not allocated yet. */
  double reservedFromMs = Double.POSITIVE_INFINITY;

  /** End time of the reservation of a deferrable job. */
  double reservedUntilMs = Double.POSITIVE_INFINITY;

  /** The reserved parallelism, if the reservation is constant over time. */
  double constantParallelismMb;

  double reclaimMb;
  double minReclaimMb;
  boolean urgent;
  boolean ordered;

  /** The remaining amount of work of small jobs that may still be ordered before this job. */
  double bypassBudgetMbMs;

  double startMs = Double.POSITIVE_INFINITY;
  double finishMs = Double.POSITIVE_INFINITY;

  TimelineEntry(JobWork work, Timeline.QueueTimeline queue, List<ResourcePool> limitPools) {
    this.work = work;
    this.queue = queue;
    this.limitPools = limitPools;
  }

  /**
   * Returns the workers that the job may have whatever is reserved for other deadlines. A deadline
   * counts only if the job's size is observed, since tags can claim anything.
   */
  double getExemptMb() {
    // Reservations would keep idle the little that is free, and make its miss certain.
    if (isBehind() && work.timing().deadlineMs() > 0) {
      return Double.POSITIVE_INFINITY;
    }

    return Math.max(
        work.entitlement().exemptMb(),
        admitted && work.evidence().observed() ? constantParallelismMb : 0);
  }

  /**
   * Returns the workers up to which the job may use the arrival margin.
   *
   * @param fewDeadlines see {@link PlannedReservations#hasFewDeadlines}
   */
  double getMarginLimitMb(boolean fewDeadlines) {
    if (admitted) {
      return fewDeadlines ? Double.POSITIVE_INFINITY : constantParallelismMb;
    }
    boolean starvedGang = work.entitlement().starved() && work.size().gangMb() > 0;
    // The margin was learned from jobs like this one, whose deadline is known to have been
    // possible.
    return starvedGang || isBehind() ? Double.POSITIVE_INFINITY : 0;
  }

  /** Returns whether measurements show a possible deadline, for which too little is free. */
  private boolean isBehind() {
    return !admitted && work.hasDeadline() && work.evidence().measured();
  }

  double getMbInBucket(int bucket) {
    if (plannedMb == null) {
      return work.allocated().getMbInBucket(bucket);
    }
    return bucket < plannedMb.length ? plannedMb[bucket] : 0;
  }

  /** Returns the first bucket from which the job has no resources. */
  int getEndBucket() {
    return plannedMb == null
        ? Buckets.countStartingBefore(work.allocated().untilMs())
        : plannedMb.length;
  }

  /**
   * Called only by {@link Timeline}. A null {@code mb} resets the job to its current allocation.
   */
  void setPlannedMb(double @Nullable [] mb) {
    plannedMb = mb;
  }

  double @Nullable [] getPlannedMb() {
    return plannedMb;
  }
}
