package org.yarndeadline.estimate;

import org.yarndeadline.model.Framework;

/**
 * Statistics of previous runs, weighted towards the most recent. Means are geometric, because sizes
 * are heavy-tailed.
 *
 * @param taskMs the duration of a worker container
 * @param workMbMs the work of all containers except the AM
 * @param runMs the time from the first worker's start to the job's end; with executors, normalized
 *     to an empty cluster
 * @param reduceMs the duration of a reduce after the last map
 * @param reduceProbability the fraction of runs that had reduces
 * @param reduceWorkShare reduce work divided by worker work, in the runs that had reduces
 * @param workVariance the variance of the logarithm of the work
 * @param declaredRuntimeMs the latest {@code runtime} that a run declared; 0 if none did
 */
public record Profile(
    int runCount,
    double taskMs,
    double workMbMs,
    double runMs,
    double reduceMs,
    double reduceProbability,
    double reduceWorkShare,
    double workVariance,
    double declaredRuntimeMs) {

  /** The initial prior: a few half-minute tasks, like the median job of public traces. */
  static final Profile UNKNOWN =
      new Profile(0, 20_000, 4 * 1024 * 20_000.0, 60_000, 15_000, 0.5, 0.2, 0, 0);

  /** Represents zero work, because geometric means need positive values. */
  static final double NO_WORK = 1;

  /**
   * Returns whether the job ran only an AM. Both {@code taskMs} and {@code runMs} are then the AM's
   * duration.
   */
  boolean hadNoWorkers() {
    return workMbMs <= NO_WORK;
  }

  /** A recurring job drifts with its data, so only its last few runs count. */
  private static final int WINDOW_RUNS = 4;

  /** Runs that differ by more than about 3x are unrelated jobs that share a name. */
  private static final double MAX_WORK_VARIANCE = 1.2;

  /** Returns whether the runs agree well enough to predict the next. */
  public boolean isConsistent() {
    return workVariance < MAX_WORK_VARIANCE;
  }

  /**
   * Returns the spread of an estimate from these runs. One run shows nothing of their variation.
   */
  double getSpread() {
    return runCount > 1
        ? Math.max(Estimate.Basis.HISTORY.getSpread(), Math.sqrt(workVariance))
        : 2 * Estimate.Basis.HISTORY.getSpread();
  }

  /** Returns this profile updated with one more {@code run} of the same job. */
  public Profile withRun(Profile run) {
    return mergeRun(run, WINDOW_RUNS);
  }

  /** Returns the duration of one worker container on an empty cluster. */
  double getContainerMs(Framework framework) {
    return framework.runsOneTaskPerContainer() ? taskMs : runMs;
  }

  /** Merges {@code run} into a moving average over {@code windowRuns} runs. */
  Profile mergeRun(Profile run, int windowRuns) {
    double weight = 1.0 / Math.min(runCount + 1, windowRuns);
    double reduceWeight =
        run.reduceProbability == 0 ? 0 : weight / (weight + (1 - weight) * reduceProbability);
    double logError = runCount == 0 ? 0 : Math.log(run.workMbMs / workMbMs);
    return new Profile(
        Math.min(runCount + 1, windowRuns),
        computeGeometricMean(taskMs, run.taskMs, weight),
        computeGeometricMean(workMbMs, run.workMbMs, weight),
        computeGeometricMean(runMs, run.runMs, weight),
        computeGeometricMean(reduceMs, run.reduceMs, reduceWeight),
        reduceProbability + weight * (run.reduceProbability - reduceProbability),
        computeGeometricMean(reduceWorkShare, run.reduceWorkShare, reduceWeight),
        workVariance + weight * (logError * logError - workVariance),
        run.declaredRuntimeMs > 0 ? run.declaredRuntimeMs : declaredRuntimeMs);
  }

  private static double computeGeometricMean(double previous, double latest, double weight) {
    return weight == 0 ? previous : previous * Math.pow(latest / previous, weight);
  }
}
