package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Assigns each job, in its queue's order, the earliest capacity that overlaps no other job's
 * reservation. A job that would still have pending demand when a reservation starts is ordered
 * after that reservation's job.
 */
final class ForwardPass {
  /**
   * Jobs whose total work is within this fraction of a deferrable job's work may precede it even
   * after its reservation starts.
   */
  private static final double BYPASS_FRACTION = 0.05;

  /** Iteration state over the jobs of one queue. */
  private static final class QueueCursor {
    final Timeline.QueueTimeline queue;
    final List<TimelineEntry> order = new ArrayList<>();

    /** Admitted jobs whose capacity others may backfill for now, earliest deadline first. */
    final List<TimelineEntry> deferrableJobs = new ArrayList<>();

    final List<TimelineEntry> inactiveJobs = new ArrayList<>();
    int firstDeferrableIndex;
    int nextIndex;
    double plannedMbMs;

    QueueCursor(Timeline.QueueTimeline queue) {
      this.queue = queue;
      for (TimelineEntry job : queue.entries) {
        if (job.admitted && Double.isFinite(job.reservedFromMs) && job.constantParallelismMb == 0) {
          job.bypassBudgetMbMs = BYPASS_FRACTION * job.work.size().mbMs();
          deferrableJobs.add(job);
        }
      }
      deferrableJobs.sort(Comparator.comparingDouble(job -> job.work.timing().deadlineMs()));
    }

    /**
     * Returns when the next job would finish on the queue's share. Queues are served in order of
     * this value.
     */
    double getVirtualFinishMs() {
      return (plannedMbMs + queue.entries.get(nextIndex).work.size().mbMs())
          / Math.max(1, queue.limits.shareMb());
    }
  }

  private final Timeline timeline;

  /**
   * The latest trial: the resources that it used, by bucket. The following fields are its results.
   */
  private final double[] trialMb = new double[Buckets.COUNT];

  private int trialEndBucket;
  private double trialStartMs;
  private double trialFinishMs;
  private double trialConstrainedUntilMs;
  private boolean trialNeedsReservation;

  ForwardPass(Timeline timeline) {
    this.timeline = timeline;
  }

  /** Returns all jobs, with those of each queue in the order in which to serve them. */
  List<TimelineEntry> planJobs() {
    PriorityQueue<QueueCursor> cursors =
        new PriorityQueue<>(Comparator.comparingDouble(QueueCursor::getVirtualFinishMs));
    timeline.queues.values().forEach(queue -> cursors.add(new QueueCursor(queue)));
    List<TimelineEntry> order = new ArrayList<>();
    while (!cursors.isEmpty()) {
      QueueCursor cursor = cursors.remove();
      TimelineEntry job = cursor.queue.entries.get(cursor.nextIndex++);
      if (!job.ordered) {
        scheduleInOrder(job, cursor);
      }
      if (cursor.nextIndex < cursor.queue.entries.size()) {
        cursors.add(cursor);
      } else {
        planInactive(cursor);
        timeline.releaseUnusedShare(cursor.queue);
        order.addAll(cursor.order);
      }
    }
    return order;
  }

  private void scheduleInOrder(TimelineEntry job, QueueCursor cursor) {
    runEarliestTrial(job, job.work.timing().releaseMs(), Timeline.BorrowScope.SHARE);
    int lastIndex = findLastPrecedingDeferrableIndex(job, cursor);
    if (lastIndex >= cursor.firstDeferrableIndex) {
      for (; cursor.firstDeferrableIndex <= lastIndex; cursor.firstDeferrableIndex++) {
        TimelineEntry deferrable = cursor.deferrableJobs.get(cursor.firstDeferrableIndex);
        if (!deferrable.ordered) {
          runEarliestTrial(
              deferrable, deferrable.work.timing().releaseMs(), Timeline.BorrowScope.SHARE);
          scheduleJob(deferrable, cursor);
        }
      }
      runEarliestTrial(job, job.work.timing().releaseMs(), Timeline.BorrowScope.SHARE);
    }
    scheduleJob(job, cursor);
  }

  /**
   * Returns the index of the last deferrable job that needs its reservation while {@code job},
   * according to its trial, still has pending demand; -1 if there is none.
   */
  private int findLastPrecedingDeferrableIndex(TimelineEntry job, QueueCursor cursor) {
    for (int index = cursor.deferrableJobs.size() - 1;
        index >= cursor.firstDeferrableIndex;
        index--) {
      TimelineEntry deferrable = cursor.deferrableJobs.get(index);
      if (!deferrable.ordered
          && deferrable.reservedUntilMs < trialConstrainedUntilMs
          && deferrable.work.priority() >= job.work.priority()
          && !(job.admitted
              && job.work.timing().deadlineMs() <= deferrable.work.timing().deadlineMs())) {
        if (job.work.size().mbMs() > deferrable.bypassBudgetMbMs) {
          return index;
        }
        deferrable.bypassBudgetMbMs -= job.work.size().mbMs();
      }
    }
    return -1;
  }

  /** Appends {@code job} to the order. Must be called directly after the job's trial. */
  private void scheduleJob(TimelineEntry job, QueueCursor cursor) {
    job.ordered = true;
    cursor.order.add(job);
    cursor.plannedMbMs += Double.isFinite(job.work.size().mbMs()) ? job.work.size().mbMs() : 0;
    if (job.work.state() == JobWork.State.INACTIVE) {
      cursor.inactiveJobs.add(job);
    } else {
      commitTrial(job, job.work.timing().releaseMs());
    }
  }

  /** Plans the inactive jobs; each starts when another job of its queue has finished. */
  private void planInactive(QueueCursor cursor) {
    if (cursor.inactiveJobs.isEmpty()) {
      return;
    }
    PriorityQueue<Double> finishTimesMs = new PriorityQueue<>();
    for (TimelineEntry job : cursor.order) {
      if (job.work.state() == JobWork.State.ACTIVE && Double.isFinite(job.finishMs)) {
        finishTimesMs.add(job.finishMs);
      }
    }
    for (TimelineEntry job : cursor.inactiveJobs) {
      double releaseMs =
          Math.max(
              job.work.timing().releaseMs(), finishTimesMs.isEmpty() ? 0 : finishTimesMs.remove());
      runEarliestTrial(job, releaseMs, Timeline.BorrowScope.SHARE);
      commitTrial(job, releaseMs);
      finishTimesMs.add(job.finishMs);
    }
  }

  /**
   * Commits the trial. If the queue's share cannot meet the deadline with a safety margin, first
   * repeats it with all spare capacity.
   */
  private void commitTrial(TimelineEntry job, double releaseMs) {
    JobWork.Size size = job.work.size();
    double safeFinishMs = trialFinishMs * size.safeMbMs() / size.mbMs();
    job.urgent =
        job.admitted
            && (trialNeedsReservation
                || job.work.timing().targetMs() - safeFinishMs < Schedule.TURNOVER_MS);
    if (job.urgent) {
      runEarliestTrial(job, releaseMs, Timeline.BorrowScope.SPARE);
    }
    job.startMs = trialStartMs;
    job.finishMs = trialFinishMs;
    if (Double.isFinite(trialFinishMs)) {
      timeline.setPlannedResources(job, Arrays.copyOf(trialMb, trialEndBucket));
    }
  }

  private void runEarliestTrial(TimelineEntry job, double releaseMs, Timeline.BorrowScope scope) {
    JobWork.Size size = job.work.size();
    trialStartMs = Double.POSITIVE_INFINITY;
    trialFinishMs = Double.POSITIVE_INFINITY;
    trialConstrainedUntilMs = 0;
    trialNeedsReservation = false;
    double remainingMbMs = size.mbMs();
    int bucket = 0;
    for (;
        bucket < Buckets.COUNT && remainingMbMs > 0 && Double.isFinite(remainingMbMs);
        bucket++) {
      double allocatedMb = job.work.allocated().getMbInBucket(bucket);
      double lengthMs =
          Buckets.getOverlapMs(bucket, allocatedMb > 0 ? 0 : releaseMs, Double.POSITIVE_INFINITY);
      double mb =
          Buckets.getStartMs(bucket + 1) <= releaseMs
              ? allocatedMb
              : timeline.getAvailableMb(job, bucket, scope);
      // Discard rounding residue below 1 MB, on which no container could run.
      mb = mb < 1 && !size.needsNoResources() ? 0 : mb;
      // A gang cannot start on less than its size.
      mb = mb + 1 < size.gangMb() && Double.isInfinite(trialStartMs) ? 0 : mb;
      double fromMs = Buckets.getStartMs(bucket + 1) - lengthMs;
      double usedMs = mb > 0 ? Math.min(lengthMs, remainingMbMs / mb) : lengthMs;
      if (mb > 0) {
        trialStartMs = Math.min(trialStartMs, fromMs);
      }
      if (mb < size.parallelismMb()) {
        trialConstrainedUntilMs = fromMs + usedMs;
        trialNeedsReservation |=
            mb > allocatedMb && mb == job.getMbInBucket(bucket) && job.constantParallelismMb == 0;
      }
      remainingMbMs = usedMs < lengthMs ? 0 : remainingMbMs - mb * usedMs;
      trialMb[bucket] = mb * usedMs / Buckets.getLengthMs(bucket);
      if (remainingMbMs <= 0) {
        trialFinishMs =
            Math.max(fromMs + usedMs + size.getTailMs(), releaseMs + size.criticalPathMs());
      }
    }
    // Allocated containers occupy their resources until they finish.
    trialEndBucket =
        Math.max(
            bucket,
            Buckets.countStartingBefore(Math.min(trialFinishMs, job.work.allocated().untilMs())));
    for (int laterBucket = Math.max(0, bucket - 1); laterBucket < trialEndBucket; laterBucket++) {
      double fraction =
          Buckets.getOverlapMs(laterBucket, 0, trialFinishMs) / Buckets.getLengthMs(laterBucket);
      trialMb[laterBucket] =
          Math.max(
              laterBucket < bucket ? trialMb[laterBucket] : 0,
              fraction * job.work.allocated().getMbInBucket(laterBucket));
    }
  }
}
