package org.yarndeadline.estimate;

import org.yarndeadline.estimate.Estimate.Basis;
import org.yarndeadline.estimate.Estimate.Release;
import org.yarndeadline.estimate.EstimationContext.ModelResult;

/**
 * Estimates a job that has requested no worker: either not yet, or never, as with a launcher or an
 * uber job.
 */
final class AmOnlyModel {
  /**
   * Standard AMs request workers within seconds. After this timeout, the AM is assumed to do the
   * work itself.
   */
  private static final double FIRST_REQUEST_TIMEOUT_MS = 30_000;

  private AmOnlyModel() {}

  static Estimate estimateJob(EstimationContext context) {
    Profile profile = context.profile;
    double ageMs = context.record.getAmAgeMs(context.nowMs);
    double containerMs = profile.getContainerMs(context.job.spec().framework());
    double runMs = containerMs + profile.reduceProbability() * profile.reduceMs();
    double totalMs =
        context.basis == Basis.RUNTIME_TAG
            ? context.getDeclaredRuntimeMs() + EstimationContext.AM_STARTUP_MS
            : runMs;
    boolean amOnly =
        context.basis == Basis.HISTORY ? profile.hadNoWorkers() : ageMs > FIRST_REQUEST_TIMEOUT_MS;
    if (amOnly) {
      double remainingMs =
          context.basis == Basis.PRIOR
              ? Math.max(totalMs - ageMs, ageMs)
              : TaskModel.estimateRemainingMs(totalMs, ageMs);
      Release release =
          new Release(0, remainingMs, 0, context.basis == Basis.PRIOR || ageMs > totalMs);
      return context.buildEstimate(
          new ModelResult(0, remainingMs, 0, remainingMs, remainingMs, release, context.basis));
    }
    double startupMs =
        Math.max(EstimationContext.AM_STARTUP_MS / 2, EstimationContext.AM_STARTUP_MS - ageMs);
    double parallelismMb = profile.workMbMs() / containerMs;
    double scale = context.basis == Basis.RUNTIME_TAG ? context.getDeclaredRuntimeMs() / runMs : 1;
    return context.buildEstimate(
        new ModelResult(
            scale * profile.workMbMs(),
            startupMs + scale * runMs,
            parallelismMb,
            scale * containerMs,
            profile.reduceMs(),
            Release.NONE,
            context.basis));
  }
}
