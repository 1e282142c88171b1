package org.yarndeadline.estimate;

import org.yarndeadline.estimate.Estimate.Basis;
import org.yarndeadline.estimate.Estimate.Release;
import org.yarndeadline.estimate.EstimationContext.ModelResult;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Role;

/**
 * Estimates a job that runs one task per container, from its task counts and the durations of its
 * finished tasks.
 */
final class TaskModel {
  /**
   * While no container of a phase has ended, its duration is assumed to be this multiple of its
   * age.
   */
  private static final double AGE_TO_DURATION_FACTOR = 1.5;

  /**
   * Fitted to the maximum of n task durations that vary by a fifth, on nodes whose speeds vary by a
   * third.
   */
  private static final double STRAGGLER_COEFFICIENT = 0.15;

  private static final int MAX_WAVE_SIZE = 1_000;

  /** The minimum remaining time of a running container, as a fraction of its duration. */
  private static final double MIN_REMAINING_FRACTION = 0.15;

  /** The weight of an expected duration that is not from the job's history, in finished tasks. */
  private static final double PRIOR_WEIGHT = 0.3;

  /** MapReduce reports 0.05 for set-up and, if it has reduces, 0.45 for all of its maps. */
  private static final double SETUP_PROGRESS = 0.05;

  private static final double MAP_PROGRESS = 0.45;

  /** Progress lags the containers by a heartbeat or two. */
  private static final double PROGRESS_NOISE = 0.03;

  private record ReduceEstimate(
      double workMbMs, double tailMs, double durationMs, Release release) {}

  private final EstimationContext context;
  private final JobRecord record;
  private final Profile profile;
  private final long nowMs;

  TaskModel(EstimationContext context) {
    this.context = context;
    record = context.record;
    profile = context.profile;
    nowMs = context.nowMs;
  }

  Estimate estimateJob() {
    double expectedMs = getExpectedTaskMs();
    long visibleTasks = record.getRunningWorkerCount() + context.job.pendingTasks();
    double workMbMs = 0;
    double taskMs = 0;
    double tailMs = 0;
    for (Demand demand : context.job.demands()) {
      if (demand.role() == Role.WORKER) {
        double durationMs =
            estimateDurationMs(record.getPhase(Role.WORKER, demand.phase()), expectedMs);
        workMbMs += context.getDemandMb(demand) * durationMs;
        taskMs = Math.max(taskMs, durationMs);
        tailMs = taskMs * computeStragglerFactor(visibleTasks);
      }
    }
    double finishedMbMs = 0;
    double runningMbMs = 0;
    double halfRangeMs = 0;
    boolean overdue = false;
    for (Phase phase : record.getWorkerPhases()) {
      finishedMbMs += phase.getFinishedMbMs();
      if (phase.getRunningCount() > 0) {
        double ageMs = phase.getMeanAgeMs(nowMs);
        double durationMs = estimateDurationMs(phase, expectedMs);
        runningMbMs += phase.getRunningMb() * estimateRemainingMs(durationMs, ageMs);
        halfRangeMs = Math.max(halfRangeMs, phase.getAgeHalfRangeMs());
        overdue |= durationMs <= ageMs;
        taskMs = Math.max(taskMs, durationMs);
        tailMs =
            Math.max(
                tailMs,
                estimateRemainingMs(
                    durationMs * computeStragglerFactor(phase.getRunningCount()), ageMs));
      }
    }
    workMbMs += runningMbMs;
    taskMs = taskMs > 0 ? taskMs : expectedMs;
    Basis basis = record.getFinishedWorkerCount() > 0 ? Basis.FINISHED_TASKS : context.basis;
    Release release =
        new Release(
            context.runningMb,
            runningMbMs / Math.max(1, context.runningMb),
            halfRangeMs,
            overdue || basis == Basis.PRIOR);
    double parallelismMb = context.runningMb + context.pendingMb;
    double unrequestedMbMs =
        parallelismMb > 0
            ? Math.max(0, estimateTotalWorkMbMs(finishedMbMs) - finishedMbMs - workMbMs)
            : 0;
    // Work that is not requested yet runs in further waves, at the current parallelism.
    tailMs += unrequestedMbMs / Math.max(1, parallelismMb);
    workMbMs += unrequestedMbMs;
    if (context.job.spec().framework() != Framework.MAPREDUCE) {
      return context.buildEstimate(
          new ModelResult(
              workMbMs, tailMs, parallelismMb, taskMs, profile.reduceMs(), release, basis));
    }
    ReduceEstimate reduceEstimate = estimateReduces(workMbMs, finishedMbMs);
    return context.buildEstimate(
        new ModelResult(
            workMbMs + reduceEstimate.workMbMs(),
            tailMs + reduceEstimate.tailMs(),
            parallelismMb
                + context.getPendingMb(Role.REDUCE)
                + record.getReducePhase().getRunningMb(),
            taskMs,
            reduceEstimate.durationMs(),
            workMbMs > 0 ? release : reduceEstimate.release(),
            basis));
  }

  static double estimateRemainingMs(double durationMs, double ageMs) {
    return Math.max(durationMs - ageMs, MIN_REMAINING_FRACTION * Math.max(durationMs, ageMs));
  }

  /**
   * Returns the total work of all workers if the job appears to request them incrementally;
   * otherwise 0.
   */
  private double estimateTotalWorkMbMs(double finishedMbMs) {
    if (context.job.spec().framework() != Framework.MAPREDUCE) {
      return context.basis == Basis.HISTORY ? profile.workMbMs() : 0;
    }
    // A limit on running maps hides the other maps' requests, but progress includes all maps.
    boolean hasReduces =
        record.getReducePhase().getRunningCount() > 0 || context.getPendingMb(Role.REDUCE) > 0;
    double finishedMapFraction =
        (context.progress - SETUP_PROGRESS) / (hasReduces ? MAP_PROGRESS : 2 * MAP_PROGRESS);
    return record.detectIncrementalRequests(context.runningMb + context.pendingMb)
            && finishedMapFraction > 0
            && finishedMapFraction < 1
        ? finishedMbMs / finishedMapFraction
        : 0;
  }

  private ReduceEstimate estimateReduces(double remainingMapMbMs, double finishedMapMbMs) {
    Phase phase = record.getReducePhase();
    double pendingMb = context.getPendingMb(Role.REDUCE);
    double ageMs =
        remainingMapMbMs > 0
            ? 0
            : Math.min(phase.getMeanAgeMs(nowMs), (double) (nowMs - record.getLastWorkerEndMs()));
    double durationMs = estimateDurationMs(phase, profile.reduceMs(), ageMs);
    double remainingMs = estimateRemainingMs(durationMs, ageMs);
    double requestedMbMs = pendingMb * durationMs + phase.getRunningMb() * remainingMs;
    Release release =
        new Release(
            phase.getRunningMb(),
            remainingMs,
            0,
            phase.getFinishedCount() == 0 || durationMs <= ageMs);
    if (remainingMapMbMs == 0) {
      double tailMs = pendingMb > 0 ? durationMs : requestedMbMs > 0 ? remainingMs : 0;
      return new ReduceEstimate(requestedMbMs, tailMs, durationMs, release);
    }
    double probability = requestedMbMs > 0 ? 1 : estimateReduceProbability();
    double historicalMbMs =
        probability * profile.reduceWorkShare() * (remainingMapMbMs + finishedMapMbMs);
    return new ReduceEstimate(
        Math.max(requestedMbMs, historicalMbMs), probability * durationMs, durationMs, release);
  }

  /**
   * Returns the probability that the job has reduces, before it requests any. Maps advance progress
   * twice as fast in a job that has none.
   */
  private double estimateReduceProbability() {
    int finishedCount = record.getFinishedWorkerCount();
    int startedCount = finishedCount + record.getRunningWorkerCount();
    double mapCount = (double) (startedCount + context.job.pendingTasks());
    double mapProgress = context.progress - SETUP_PROGRESS;
    if (mapProgress > MAP_PROGRESS * startedCount / mapCount + PROGRESS_NOISE) {
      return 0;
    }
    return context.progress > 0
            && mapProgress < 2 * MAP_PROGRESS * finishedCount / mapCount - PROGRESS_NOISE
        ? 1
        : profile.reduceProbability();
  }

  /**
   * Returns the ratio of the longest duration in a wave of {@code taskCount} tasks to the typical
   * duration.
   */
  static double computeStragglerFactor(long taskCount) {
    return 1
        + STRAGGLER_COEFFICIENT
            * Math.log((double) Math.max(1, Math.min(taskCount, MAX_WAVE_SIZE)));
  }

  /** Returns the expected task duration before any task has finished. */
  private double getExpectedTaskMs() {
    if (context.basis != Basis.RUNTIME_TAG) {
      return profile.taskMs();
    }
    double waveCount = Math.ceil((context.runningMb + context.pendingMb) / context.standaloneMb);
    double taskAndReduceMs = profile.taskMs() + profile.reduceProbability() * profile.reduceMs();
    boolean mapReduce = context.job.spec().framework() == Framework.MAPREDUCE;
    return context.getDeclaredRuntimeMs()
        * (mapReduce ? profile.taskMs() / taskAndReduceMs : 1)
        / Math.max(1, waveCount);
  }

  private double estimateDurationMs(Phase phase, double expectedMs) {
    return estimateDurationMs(phase, expectedMs, phase.getMeanAgeMs(nowMs));
  }

  private double estimateDurationMs(Phase phase, double expectedMs, double ageMs) {
    double weight = context.basis == Basis.HISTORY ? 1 : PRIOR_WEIGHT;
    double meanMs =
        (phase.getFinishedMs() + weight * expectedMs) / (phase.getFinishedCount() + weight);
    boolean priorOnly = phase.getFinishedCount() == 0 && context.basis == Basis.PRIOR;
    return Math.max(meanMs, ageMs * (priorOnly ? AGE_TO_DURATION_FACTOR : 1));
  }
}
