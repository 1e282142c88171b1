package org.yarndeadline.forecast;

import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.preschedule.order.Standing;

/**
 * The forecast for one unfinished job.
 *
 * @param missRisk null without a deadline
 * @param finishEstimate null for a service or a permanently blocked job
 * @param run the pipeline run that the job is a stage of
 * @param queuePosition the position in its queue's order, from 1
 * @param waitStatus null if all its requests are satisfied
 * @param blockingJobId the application that uses the largest share of the resources that it waits
 *     for
 */
public record JobForecast(
    JobDetails details,
    String queue,
    Job.Stage stage,
    DeadlineStatus deadlineStatus,
    @Nullable MissRisk missRisk,
    @Nullable FinishEstimate finishEstimate,
    Estimate.Basis basis,
    int queuePosition,
    int jobsInQueue,
    Standing standing,
    @Nullable WaitStatus waitStatus,
    @Nullable String blockingJobId,
    long usedMb,
    long pendingTasks,
    ResourceDeficit deficit,
    @Nullable RunForecast run) {
  public String id() {
    return details.metadata().id();
  }

  /** Returns a copy that is a stage of {@code runForecast}. A stage has at least its run's risk. */
  JobForecast withRun(RunForecast runForecast) {
    boolean runAtRisk =
        deadlineStatus == DeadlineStatus.ON_TRACK
            && runForecast.result() == RunForecast.Result.AT_RISK;
    return new JobForecast(
        details,
        queue,
        stage,
        runAtRisk ? DeadlineStatus.AT_RISK : deadlineStatus,
        missRisk == null || runForecast.missRisk() == null
            ? missRisk
            : missRisk.max(runForecast.missRisk()),
        finishEstimate,
        basis,
        queuePosition,
        jobsInQueue,
        runAtRisk && standing == Standing.ON_TRACK ? Standing.AT_RISK : standing,
        waitStatus,
        blockingJobId,
        usedMb,
        pendingTasks,
        deficit,
        runForecast);
  }
}
