package org.yarndeadline.forecast;

import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;

/**
 * What is known about the remaining time of a job or a run. Times are relative to now.
 *
 * @param plannedMs the time to its finish in the schedule
 * @param standaloneMs that time if it waited for no resources
 * @param allowedMs the time until its deadline; infinite without one
 * @param spread that of its estimate
 * @param taskCount its work in tasks of a typical size; 0 until it has requested a container
 * @param waiting whether it has unsatisfied requests
 */
record ForecastInput(
    double plannedMs,
    double standaloneMs,
    double allowedMs,
    double spread,
    Estimate.Basis basis,
    double taskCount,
    boolean waiting,
    Contention contention) {

  private static final double TYPICAL_TASK_MB = 2048;

  static ForecastInput of(
      QueuedJob queuedJob, double plannedMs, double allowedMs, Contention contention) {
    Job job = queuedJob.job();
    Estimate estimate = queuedJob.getEstimate();
    boolean sizeUnknown =
        job.stage() != Job.Stage.RUNNING || (job.demands().isEmpty() && estimate.servedMbMs() == 0);
    double totalMbMs = estimate.workMbMs() + estimate.servedMbMs();
    return new ForecastInput(
        plannedMs,
        Math.min(plannedMs, estimate.tailMs()),
        allowedMs,
        estimate.spread(),
        estimate.basis(),
        sizeUnknown ? 0 : totalMbMs / (TYPICAL_TASK_MB * Math.max(1, estimate.taskMs())),
        queuedJob.waitStatus() != null,
        contention);
  }

  /** Returns the input for the same work if it got all that it requests at once. */
  ForecastInput withoutWaiting() {
    return new ForecastInput(
        standaloneMs, standaloneMs, allowedMs, spread, basis, taskCount, false, contention);
  }
}
