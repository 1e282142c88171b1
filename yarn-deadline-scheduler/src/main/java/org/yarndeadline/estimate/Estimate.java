package org.yarndeadline.estimate;

import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;

/**
 * The median estimate of a job's remaining work and time.
 *
 * @param workMbMs container size, by {@link Resources#weightMb}, multiplied by container duration
 * @param tailMs the remaining time at maximum parallelism
 * @param widthMb the maximum parallelism: the resources that the job can use concurrently
 * @param taskMs the duration of one worker container on a typical node
 * @param reduceMs the duration of one reduce, from the end of the maps
 * @param spread the standard deviation of the logarithm of the error
 * @param servedMbMs the job's attained service
 * @param runningWorkers the number of running containers, excluding the AM and reduces
 * @param keepsContainers whether a worker runs until the job ends, as an executor does
 * @param service whether the job is known to run indefinitely
 */
public record Estimate(
    double workMbMs,
    double tailMs,
    double widthMb,
    double taskMs,
    double reduceMs,
    double spread,
    Basis basis,
    double servedMbMs,
    int runningWorkers,
    int runningReduces,
    Release release,
    boolean keepsContainers,
    boolean service) {

  /** The fallback for a job that has no estimate. */
  public static final Estimate UNKNOWN =
      new Estimate(
          Profile.UNKNOWN.workMbMs(),
          Profile.UNKNOWN.runMs(),
          Profile.UNKNOWN.workMbMs() / Profile.UNKNOWN.taskMs(),
          Profile.UNKNOWN.taskMs(),
          Profile.UNKNOWN.reduceMs(),
          Basis.PRIOR.getSpread(),
          Basis.PRIOR,
          0,
          0,
          0,
          Release.NONE,
          /* keepsContainers= */ false,
          /* service= */ false);

  /** The assumed number of concurrent tasks, which a profile does not record. */
  private static final int DEFAULT_WAVE_SIZE = 30;

  /** The most reliable data source of an estimate, with its default spread. */
  public enum Basis {
    FINISHED_TASKS(0.2),
    HISTORY(0.3),
    RUNTIME_TAG(0.5),
    PROGRESS(0.5),
    PRIOR(0.8);

    private final double spread;

    Basis(double spread) {
      this.spread = spread;
    }

    double getSpread() {
      return spread;
    }

    /**
     * Returns whether the scheduler measured the data, as opposed to a job-reported value or a
     * prior.
     */
    public boolean isMeasured() {
      return this == FINISHED_TASKS || this == HISTORY;
    }
  }

  /**
   * When the job's active containers end, if it is allocated no more.
   *
   * @param halfRangeMs the offset of the first and the last end time from {@code meanMs}
   * @param guessed whether their duration is unknown, or they have exceeded the estimated duration
   */
  public record Release(double mb, double meanMs, double halfRangeMs, boolean guessed) {
    static final Release NONE = new Release(0, 0, 0, /* guessed= */ true);
  }

  /**
   * Estimates a job that has not been submitted yet from the {@code profile} of its previous runs.
   */
  public static Estimate ofRun(Profile profile, Framework framework) {
    boolean hasTaskContainers = framework.runsOneTaskPerContainer() && !profile.hadNoWorkers();
    double containerMs = profile.getContainerMs(framework);
    double longestMs =
        containerMs * (hasTaskContainers ? TaskModel.computeStragglerFactor(DEFAULT_WAVE_SIZE) : 1);
    return new Estimate(
        profile.workMbMs(),
        EstimationContext.AM_STARTUP_MS
            + longestMs
            + profile.reduceProbability() * profile.reduceMs(),
        profile.workMbMs() / containerMs,
        containerMs,
        profile.reduceMs(),
        profile.getSpread(),
        Basis.HISTORY,
        0,
        0,
        0,
        Release.NONE,
        !framework.runsOneTaskPerContainer(),
        /* service= */ false);
  }

  /** Returns the factor that scales a median to {@code standardDeviations} above it. */
  public double factorAt(double standardDeviations) {
    return Math.exp(standardDeviations * spread);
  }

  /** Returns a copy with the remaining work and durations multiplied by {@code factor}. */
  public Estimate times(double factor) {
    return new Estimate(
        workMbMs * factor,
        tailMs * factor,
        widthMb,
        taskMs * factor,
        reduceMs * factor,
        spread,
        basis,
        servedMbMs,
        runningWorkers,
        runningReduces,
        release,
        keepsContainers,
        service);
  }

  /**
   * Returns a copy with the work multiplied by {@code factor}. More work takes longer: it does not
   * make the job request more containers.
   */
  Estimate withScaledWork(double factor) {
    return new Estimate(
        workMbMs * factor,
        Math.max(tailMs, workMbMs * factor / widthMb),
        widthMb,
        taskMs,
        reduceMs,
        spread,
        basis,
        servedMbMs,
        runningWorkers,
        runningReduces,
        release,
        keepsContainers,
        service);
  }

  /** Returns the remaining time at a constant allocation of {@code capacityMb}. */
  public double timeLeftMs(double capacityMb) {
    return tailMs + Math.max(0, workMbMs / capacityMb - workMbMs / widthMb);
  }

  public double containerMs(Role role) {
    return role == Role.REDUCE ? reduceMs : taskMs;
  }

  /**
   * Returns the remaining duration of {@code task}; infinite for a service, or if the task depends
   * on containers that are still pending.
   */
  public double timeLeftMs(RunningTask task, Job job, long nowMs) {
    boolean dependsOnOtherTasks = task.role() != Role.WORKER || runningWorkers < job.spec().gang();
    if (service || (dependsOnOtherTasks && !job.demands().isEmpty())) {
      return Double.POSITIVE_INFINITY;
    }
    if (task.role() == Role.MASTER) {
      return tailMs;
    }
    return keepsContainers
        ? release.meanMs()
        : TaskModel.estimateRemainingMs(
            containerMs(task.role()) * Slowdown.of(task.pace(), task.remoteness()),
            (double) (nowMs - task.startedAtMs()));
  }
}
