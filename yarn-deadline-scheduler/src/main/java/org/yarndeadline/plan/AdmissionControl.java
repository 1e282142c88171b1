package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Reserves capacity for as many deadlines as are feasible together, using the Moore-Hodgson
 * algorithm: jobs are admitted in deadline order, and when one does not fit, the largest so far is
 * rejected.
 */
final class AdmissionControl {
  /** Bounds the planning cost. Later deadlines are examined once earlier ones have passed. */
  static final int MAX_DEADLINES = 5_000;

  /** Factor on the size of a job that the previous schedule admitted; prevents oscillation. */
  private static final double PREVIOUSLY_ADMITTED_WEIGHT = 0.7;

  private final Timeline timeline;
  private final Set<String> previouslyAdmittedIds;

  private final Comparator<TimelineEntry> largestFirst =
      Comparator.comparingDouble(job -> -getWeight(job));
  private final PriorityQueue<TimelineEntry> admitted = new PriorityQueue<>(largestFirst);
  private final Map<Timeline.QueueTimeline, PriorityQueue<TimelineEntry>> admittedByQueue =
      new HashMap<>();

  AdmissionControl(Timeline timeline, Set<String> previouslyAdmittedIds) {
    this.timeline = timeline;
    this.previouslyAdmittedIds = previouslyAdmittedIds;
  }

  /** Runs admission control and returns the number of deadlines beyond {@link #MAX_DEADLINES}. */
  int admitJobs() {
    List<TimelineEntry> deadlineJobs = new ArrayList<>();
    for (Timeline.QueueTimeline queue : timeline.queues.values()) {
      for (TimelineEntry job : queue.entries) {
        if (job.work.entitlement().minimumShareMb() > 0) {
          reserveMinimumShare(job);
        }
        if (job.work.hasDeadline()) {
          deadlineJobs.add(job);
        }
      }
    }
    deadlineJobs.sort(
        Comparator.comparing((TimelineEntry job) -> job.work.state() == JobWork.State.EXPECTED)
            .thenComparingDouble(
                job -> job.work.timing().deadlineMs() - job.work.size().getTailMs()));
    deadlineJobs.stream().limit(MAX_DEADLINES).forEach(this::admitJob);
    return Math.max(0, deadlineJobs.size() - MAX_DEADLINES);
  }

  /**
   * Plans preemption, up to their queues' guarantees, for the jobs whose deadlines were not
   * admitted. Otherwise a tighter deadline could make a job finish later than a looser one.
   */
  void reclaimGuarantees() {
    for (Timeline.QueueTimeline queue : timeline.queues.values()) {
      for (TimelineEntry job : queue.entries) {
        if (!job.admitted) {
          job.reclaimMb = 0;
          job.minReclaimMb = 0;
          if (job.work.entitlement().reclaimsGuarantee()
              && job.work.isActive()
              && job.work.size().pendingMb() > 0) {
            reclaimGuarantee(job);
          }
        }
      }
    }
  }

  private void reclaimGuarantee(TimelineEntry job) {
    double warningMs = job.work.timing().warningMs();
    int firstBucket = Buckets.countStartingBefore(warningMs);
    int leadBucket = Buckets.countStartingBefore(warningMs + Schedule.PREEMPTION_LEAD_MS);
    if (leadBucket >= Buckets.COUNT) {
      return;
    }
    double guaranteedMb = timeline.getGuaranteedMb(job, firstBucket);
    double availableMb =
        Math.max(
            timeline.getAvailableMb(job, firstBucket, Timeline.BorrowScope.SPARE),
            timeline.getAvailableMb(job, leadBucket, Timeline.BorrowScope.SPARE));
    if (guaranteedMb - availableMb >= 1) {
      job.reclaimMb = guaranteedMb - availableMb;
      // The queue's next job must not count on the same part of the guarantee.
      double[] plannedMb = new double[Math.max(job.getEndBucket(), leadBucket + 1)];
      Arrays.setAll(
          plannedMb,
          bucket ->
              bucket < firstBucket || bucket > leadBucket
                  ? job.getMbInBucket(bucket)
                  : guaranteedMb);
      timeline.setPlannedResources(job, plannedMb);
    }
  }

  private void reserveMinimumShare(TimelineEntry job) {
    double minimumShareMb = job.work.entitlement().minimumShareMb();
    double[] plannedMb =
        new double
            [Math.max(
                job.getEndBucket(),
                Buckets.countStartingBefore(job.work.size().mbMs() / minimumShareMb))];
    for (int bucket = 0; bucket < plannedMb.length; bucket++) {
      double availableMb = timeline.getAvailableMb(job, bucket, Timeline.BorrowScope.SHARE);
      plannedMb[bucket] =
          Math.max(job.getMbInBucket(bucket), Math.min(minimumShareMb, availableMb));
    }
    timeline.setPlannedResources(job, plannedMb);
  }

  private void admitJob(TimelineEntry job) {
    PriorityQueue<TimelineEntry> admittedInQueue =
        admittedByQueue.computeIfAbsent(job.queue, queue -> new PriorityQueue<>(largestFirst));
    if (tryReserve(job)
        || tryReplaceLargest(admittedInQueue, job)
        || tryReplaceLargest(admitted, job)) {
      job.admitted = true;
      admittedInQueue.add(job);
      admitted.add(job);
    }
  }

  /**
   * Evicts the largest of {@code admittedJobs} if it is larger than {@code job} and its eviction
   * makes {@code job} fit.
   */
  private boolean tryReplaceLargest(PriorityQueue<TimelineEntry> admittedJobs, TimelineEntry job) {
    while (!admittedJobs.isEmpty() && !admittedJobs.element().admitted) {
      admittedJobs.remove();
    }
    TimelineEntry largest = admittedJobs.peek();
    if (largest == null || getWeight(largest) <= getWeight(job)) {
      return false;
    }
    double[] reservedMb = largest.getPlannedMb();
    timeline.setPlannedResources(largest, null);
    largest.admitted = !tryReserve(job);
    if (largest.admitted) {
      timeline.setPlannedResources(largest, reservedMb);
    }
    return !largest.admitted;
  }

  private boolean tryReserve(TimelineEntry job) {
    JobWork work = job.work;
    return new DeadlineFit(timeline, job, work.timing().targetMs()).tryReserve()
        || (work.timing().targetMs() < work.timing().deadlineMs()
            && new DeadlineFit(timeline, job, work.timing().deadlineMs()).tryReserve());
  }

  private double getWeight(TimelineEntry job) {
    return job.work.size().mbMs()
        * (previouslyAdmittedIds.contains(job.work.id()) ? PREVIOUSLY_ADMITTED_WEIGHT : 1);
  }
}
