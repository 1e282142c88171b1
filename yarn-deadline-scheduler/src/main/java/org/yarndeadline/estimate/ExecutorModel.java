package org.yarndeadline.estimate;

import org.yarndeadline.estimate.Estimate.Basis;
import org.yarndeadline.estimate.Estimate.Release;
import org.yarndeadline.estimate.EstimationContext.ModelResult;
import org.yarndeadline.model.Framework;

/**
 * Estimates a job whose containers run many tasks, as with Spark, Tez and Flink. Tasks are not
 * visible, so the model uses the job's total work and its runtime on an empty cluster.
 */
final class ExecutorModel {
  /** Progress below this is too small to extrapolate from. */
  private static final double MIN_PROGRESS = 0.1;

  /**
   * The assumed work of the stages after the current one, as a fraction of the work up to its end.
   */
  private static final double LATER_STAGES_WORK_RATIO = 0.3;

  private ExecutorModel() {}

  static Estimate estimateJob(EstimationContext context) {
    ExecutorUsageTracker usage = context.record.executorUsage;
    usage.updateUsage(context);
    double parallelismMb = Math.max(1, usage.getParallelismMb());
    // Parallelism varies between stages, so the current value is averaged with the mean so far.
    double expectedParallelismMb =
        usage.getStandaloneMs() > 0
            ? (parallelismMb + usage.getMeanParallelismMb()) / 2
            : parallelismMb;
    double totalMs =
        context.basis == Basis.RUNTIME_TAG
            ? context.getDeclaredRuntimeMs()
            : context.profile.runMs();
    // With only a prior, the remaining time is at least the elapsed time.
    double minRemainingRatio =
        context.basis == Basis.PRIOR ? 1 : EstimationContext.MIN_REMAINING_RATIO_UNMEASURED;
    double remainingMs =
        Math.max(totalMs - usage.getStandaloneMs(), minRemainingRatio * usage.getStandaloneMs());
    double workMbMs =
        switch (context.basis) {
          case HISTORY ->
              Math.max(
                  context.profile.workMbMs() - usage.getServedMbMs(),
                  minRemainingRatio * usage.getServedMbMs());
          case RUNTIME_TAG -> remainingMs * expectedParallelismMb;
          default ->
              Math.max(
                  remainingMs * expectedParallelismMb,
                  context.pendingMb * Profile.UNKNOWN.taskMs());
        };
    Basis basis = context.basis;
    boolean unreliable = basis == Basis.PRIOR || usage.getStandaloneMs() > totalMs;
    double observedWorkMbMs = usage.estimateWorkFromBacklog(context.runningMb);
    if (context.job.spec().framework() == Framework.TEZ && context.progress > MIN_PROGRESS) {
      observedWorkMbMs = Math.max(1, usage.estimateWorkFromProgress());
    } else if (observedWorkMbMs > 0 && basis == Basis.PRIOR) {
      observedWorkMbMs += LATER_STAGES_WORK_RATIO * (observedWorkMbMs + usage.getServedMbMs());
    }
    if (observedWorkMbMs > workMbMs || (observedWorkMbMs > 0 && basis == Basis.PRIOR)) {
      basis = Basis.PROGRESS;
      workMbMs = observedWorkMbMs;
      remainingMs = 0;
      unreliable = false;
    }
    remainingMs =
        Math.max(
            remainingMs,
            workMbMs
                / (basis == Basis.HISTORY
                    ? context.standaloneMb
                    : Math.max(parallelismMb, usage.getMeanParallelismMb())));
    double releaseMs =
        context.runningMb > 0 ? Math.max(remainingMs, workMbMs / context.runningMb) : remainingMs;
    Release release = new Release(context.runningMb, releaseMs, 0, unreliable);
    return context.buildEstimate(
        new ModelResult(
            workMbMs, remainingMs, parallelismMb, remainingMs, remainingMs, release, basis));
  }
}
