package org.yarndeadline.estimate;

/**
 * Tracks the resource usage of a job with long-lived containers between estimates. Its backlog is
 * its running plus pending resources, which for Spark is the current stage's unfinished tasks.
 */
final class ExecutorUsageTracker {
  /** A larger drop in progress indicates a restart, as with each DAG of a Tez session. */
  private static final double RESTART_PROGRESS_DROP = 0.2;

  private double servedMbMs;
  private double parallelismMb;
  private double standaloneMs;

  /**
   * The attained service at the start of the current unit of work. Only a session has more than one
   * unit.
   */
  private double workUnitStartMbMs;

  private double workUnitStartStandaloneMs;
  private double progress;
  private double progressStartMbMs;
  private double backlogMb;
  private boolean hasPendingRequests;

  /** The backlog when it started to decrease; zero if it is not decreasing. */
  private double drainStartMb;

  private double drainStartMbMs;
  private double drainMinimumMb;

  /** The service consumed per unit of backlog in the latest decrease by a full wave; or zero. */
  private double taskMs;

  void updateUsage(EstimationContext context) {
    updateAttainedService(context.servedMbMs);
    double currentBacklogMb = context.runningMb + context.pendingMb;
    // Spark's target moves up and down by a few executors within one stage.
    if (currentBacklogMb > drainMinimumMb + context.runningMb / 2 || context.pendingMb == 0) {
      drainStartMb = 0;
    }
    if (drainStartMb == 0 && currentBacklogMb < backlogMb && context.pendingMb > 0) {
      drainStartMb = currentBacklogMb;
      drainStartMbMs = servedMbMs;
      drainMinimumMb = currentBacklogMb;
    }
    drainMinimumMb = Math.min(drainMinimumMb, currentBacklogMb);
    double drainedMb = drainStartMb - currentBacklogMb;
    if (drainedMb > 0 && drainedMb >= context.runningMb) {
      taskMs = (servedMbMs - drainStartMbMs) / drainedMb;
    }
    backlogMb = currentBacklogMb;
    hasPendingRequests = context.pendingMb > 0;
    parallelismMb = Math.max(context.runningMb, Math.min(currentBacklogMb, context.standaloneMb));
    if (context.progress == 0 || context.progress < progress - RESTART_PROGRESS_DROP) {
      progressStartMbMs = servedMbMs;
    }
    progress = context.progress;
  }

  /** Sets the job's cumulative attained service to {@code totalMbMs}. */
  void updateAttainedService(double totalMbMs) {
    standaloneMs += parallelismMb > 0 ? (totalMbMs - servedMbMs) / parallelismMb : 0;
    servedMbMs = totalMbMs;
  }

  boolean hasPendingRequests() {
    return hasPendingRequests;
  }

  void startWorkUnit() {
    workUnitStartMbMs = servedMbMs;
    workUnitStartStandaloneMs = standaloneMs;
    taskMs = 0;
  }

  /** Returns the resources that the job could use now on an empty cluster. */
  double getParallelismMb() {
    return parallelismMb;
  }

  double getMeanParallelismMb() {
    return getStandaloneMs() > 0 ? getServedMbMs() / getStandaloneMs() : 0;
  }

  double getServedMbMs() {
    return servedMbMs - workUnitStartMbMs;
  }

  /** Returns how long the current unit's work so far would have taken on an empty cluster. */
  double getStandaloneMs() {
    return standaloneMs - workUnitStartStandaloneMs;
  }

  /**
   * Returns the remaining work, assuming that reported progress is proportional to attained
   * service.
   */
  double estimateWorkFromProgress() {
    return (servedMbMs - progressStartMbMs) * (1 - progress) / progress;
  }

  /**
   * Returns the work in the backlog, at the latest measured task duration; zero if there is none,
   * or if no request is pending. Half of the running wave ({@code runningMb}) is assumed to be
   * done.
   */
  double estimateWorkFromBacklog(double runningMb) {
    return hasPendingRequests ? (backlogMb - runningMb / 2) * taskMs : 0;
  }
}
