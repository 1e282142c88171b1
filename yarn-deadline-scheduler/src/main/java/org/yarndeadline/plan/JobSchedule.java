package org.yarndeadline.plan;

/**
 * The result of a schedule for one job.
 *
 * @param admitted whether capacity is reserved for the job's deadline
 * @param reservedParallelismMb the parallelism that the job gets before any other job's demand
 * @param slackMs how long other jobs can backfill its capacity; infinite unless {@code admitted}
 * @param urgent whether its queue's share is too small to meet the deadline with a safety margin
 * @param startMs when it first has resources; infinite if it never does
 * @param finishMs the median finish time; infinite if it never has resources, and for a service
 * @param reclaimMb the amount to preempt for it now: for its deadline if it is admitted, and
 *     otherwise for its queue's guarantee
 * @param minReclaimMb the minimum worth preempting
 */
public record JobSchedule(
    JobWork work,
    boolean admitted,
    double reservedParallelismMb,
    double slackMs,
    boolean urgent,
    double startMs,
    double finishMs,
    double reclaimMb,
    double minReclaimMb) {

  static JobSchedule of(TimelineEntry entry) {
    JobWork work = entry.work;
    double slackMs = Math.min(entry.reservedFromMs, work.timing().targetMs() - entry.finishMs);
    return new JobSchedule(
        work,
        entry.admitted,
        Math.max(
            work.entitlement().minimumShareMb(), entry.admitted ? entry.constantParallelismMb : 0),
        entry.admitted ? slackMs : Double.POSITIVE_INFINITY,
        entry.urgent,
        entry.startMs,
        entry.finishMs,
        entry.reclaimMb,
        entry.minReclaimMb);
  }
}
