package org.yarndeadline.estimate;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate.Basis;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.Snapshot;

/** The inputs for estimating one job. Each kind of job has a model that reads them. */
final class EstimationContext {
  /** The time for an AM's JVM start and first two heartbeats, as seen on real clusters. */
  static final double AM_STARTUP_MS = 5_000;

  /** The time to commit output and unregister. */
  private static final double AM_SHUTDOWN_MS = 2_000;

  /** Unless it is measured, the remaining work is at least this fraction of attained service. */
  static final double MIN_REMAINING_RATIO_UNMEASURED = 0.15;

  /** Two runtimes that differ by more than this factor are not those of one job. */
  private static final double MAX_RUNTIME_RATIO = 3;

  /** A {@code runtime} tag takes precedence over a profile with fewer runs than this. */
  private static final int MIN_RUNS_OVER_TAG = 3;

  final Job job;
  final JobRecord record;

  /** The profile of the job's previous runs or, if there are none, of similar jobs. */
  final Profile profile;

  /** The basis of the estimate before the job's own containers are considered. */
  final Basis basis;

  /** From 0 to 1, as the AM last reported it. */
  final double progress;

  final long nowMs;
  final Resources cluster;

  /** The maximum allocation of the job on an empty cluster. */
  final double standaloneMb;

  final double servedMbMs;

  /** The total size of the running workers, excluding the AM and reduces. */
  final double runningMb;

  final double pendingMb;

  /**
   * @param ownProfile the profile of the job's previous runs, or null if there are none
   */
  EstimationContext(
      Job job,
      JobRecord record,
      @Nullable Profile ownProfile,
      Profile fallbackProfile,
      double progress,
      Snapshot snapshot,
      double standaloneMb) {
    this.job = job;
    this.record = record;
    this.progress = progress > 0 && progress <= 1 ? progress : 0;
    this.standaloneMb = standaloneMb;
    profile = Objects.requireNonNullElse(ownProfile, fallbackProfile);
    basis = selectBasis(job.spec(), ownProfile);
    nowMs = snapshot.nowMs();
    cluster = snapshot.cluster();
    servedMbMs = record.getServedMbMs(nowMs);
    runningMb = record.getRunningWorkersMb();
    pendingMb = getPendingMb(Role.WORKER);
  }

  private static Basis selectBasis(JobSpec job, @Nullable Profile ownProfile) {
    if (job.runtimeMs().isEmpty()) {
      return ownProfile != null && ownProfile.isConsistent() ? Basis.HISTORY : Basis.PRIOR;
    }
    // A tag that contradicts the runs means another job of the same name, unless they had it too.
    double runtimeMs = (double) job.runtimeMs().getAsLong();
    boolean preferHistory =
        ownProfile != null
            && ownProfile.runCount() >= MIN_RUNS_OVER_TAG
            && Math.sqrt(ownProfile.workVariance()) < Basis.RUNTIME_TAG.getSpread()
            && (isSimilar(runtimeMs, ownProfile.runMs())
                || isSimilar(runtimeMs, ownProfile.declaredRuntimeMs()));
    return preferHistory ? Basis.HISTORY : Basis.RUNTIME_TAG;
  }

  private static boolean isSimilar(double firstMs, double secondMs) {
    return Math.max(firstMs, secondMs) <= MAX_RUNTIME_RATIO * Math.min(firstMs, secondMs);
  }

  /**
   * Returns whether the job has neither been allocated nor requested any container except its AM.
   */
  boolean hasNoWorkers() {
    return pendingMb == 0 && servedMbMs == 0 && runningMb == 0;
  }

  double getPendingMb(Role role) {
    double totalMb = 0;
    for (Demand demand : job.demands()) {
      totalMb += demand.role() == role ? getDemandMb(demand) : 0;
    }
    return totalMb;
  }

  double getDemandMb(Demand demand) {
    return demand.tasks() * demand.size().weightMb(cluster);
  }

  /** Returns the {@code runtime} tag minus the AM's startup time, but at least half of the tag. */
  double getDeclaredRuntimeMs() {
    double runtimeMs = (double) job.spec().runtimeMs().orElseThrow();
    return Math.max(runtimeMs / 2, runtimeMs - AM_STARTUP_MS);
  }

  /** A model's result: see {@link Estimate} for each component. */
  record ModelResult(
      double workMbMs,
      double tailMs,
      double parallelismMb,
      double taskMs,
      double reduceMs,
      Estimate.Release release,
      Basis basis) {}

  Estimate buildEstimate(ModelResult result) {
    double minRemainingRatio = result.basis().isMeasured() ? 0 : MIN_REMAINING_RATIO_UNMEASURED;
    double workMbMs = Math.max(1, Math.max(result.workMbMs(), minRemainingRatio * servedMbMs));
    double tailMs = result.tailMs() + AM_SHUTDOWN_MS;
    return new Estimate(
        workMbMs,
        tailMs,
        Math.max(result.parallelismMb(), workMbMs / tailMs),
        result.taskMs(),
        result.reduceMs(),
        result.basis() == Basis.HISTORY ? profile.getSpread() : result.basis().getSpread(),
        result.basis(),
        servedMbMs,
        record.getRunningWorkerCount(),
        record.getReducePhase().getRunningCount(),
        result.release(),
        !job.spec().framework().runsOneTaskPerContainer(),
        job.spec().service());
  }
}
