package org.yarndeadline.estimate;

import org.yarndeadline.model.Role;

/** Estimates when containers release their resources, for the timeline and for all backfilling. */
public final class ContainerEndEstimator {
  /** A container is assumed to end this many standard deviations after its median estimate. */
  private static final double END_DEVIATIONS = 0.4;

  /** Launching a container and reporting its end, which a {@code runtime} tag may omit. */
  private static final double LAUNCH_MS = 3_000;

  /** With no data: longer than nearly all tasks, and than most jobs, in public traces. */
  private static final double UNKNOWN_TASK_MS = 600_000;

  private static final double UNKNOWN_JOB_MS = 3_600_000;

  private ContainerEndEstimator() {}

  /** Returns the mean time until the job's running workers end. */
  public static double estimateRemainingMs(Estimate estimate) {
    return estimate.service()
        ? Double.POSITIVE_INFINITY
        : estimate.release().meanMs()
            * (estimate.keepsContainers() ? estimate.factorAt(END_DEVIATIONS) : 1);
  }

  /**
   * Returns the duration of a new container with {@code role}.
   *
   * @param jobFinishMs the job's planned finish, for a container that runs until then
   * @param trustsTag whether a {@code runtime} tag counts as evidence. If not, a duration that the
   *     scheduler has not observed is unknown
   */
  public static double estimateDurationMs(
      Estimate estimate, Role role, double jobFinishMs, boolean trustsTag) {
    boolean overran =
        estimate.keepsContainers() && estimate.runningWorkers() > 0 && estimate.release().guessed();
    boolean unknown =
        trustsTag ? estimate.basis() == Estimate.Basis.PRIOR : !isObserved(estimate) || overran;
    double factor = estimate.factorAt(END_DEVIATIONS);
    return runsOneTask(estimate, role)
        ? Math.max(estimate.containerMs(role) * factor + LAUNCH_MS, unknown ? UNKNOWN_TASK_MS : 0)
        : Math.max(jobFinishMs * factor, unknown ? UNKNOWN_JOB_MS : 0);
  }

  /** Returns whether {@code estimate} rests on this job's behaviour or on its previous runs. */
  public static boolean isObserved(Estimate estimate) {
    return estimate.basis().isMeasured() || estimate.basis() == Estimate.Basis.PROGRESS;
  }

  /** AMs, executors, and reduces that wait for maps run until their job ends. */
  private static boolean runsOneTask(Estimate estimate, Role role) {
    return !estimate.keepsContainers()
        && (role == Role.WORKER || (role == Role.REDUCE && estimate.runningWorkers() == 0));
  }
}
