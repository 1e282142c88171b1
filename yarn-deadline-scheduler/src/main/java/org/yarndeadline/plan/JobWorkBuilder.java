package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.ContainerEndEstimator;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Standing;

/** Converts jobs and expected stages to the input of one schedule. */
final class JobWorkBuilder {
  /** From the end of a job's workers to that of its AM: a commit and two heartbeats. */
  private static final double AM_LINGER_MS = 3_000;

  /** Capacity is reserved for this many standard deviations above a job's estimate. */
  private static final double SAFETY_DEVIATIONS = 0.3;

  /** A job with executors is rejected only if it does not fit this far below its estimate. */
  private static final double REJECTION_DEVIATIONS = 0.5;

  /** The fraction of its resources that a job uses, as containers start and wait for each other. */
  private static final double EFFICIENCY = 0.85;

  /** The fraction of its allowed time that an unknown job is assumed to need, up to a bound. */
  private static final double IMPLIED_FRACTION = 0.4;

  private static final double MAX_IMPLIED_MS = 1_800_000;

  /** If no limit binds, a job is activated within a heartbeat or two. */
  private static final long ACTIVATION_MS = 2_000;

  private final Snapshot snapshot;
  private final Resources cluster;
  private final PartitionCapacity capacity;
  private final @Nullable Schedule previous;
  private final double sincePreviousMs;
  private final double warningMs;
  private final ResourceMix clusterMix;

  /**
   * @param warningMs the time between warning a container's AM and preempting the container
   */
  JobWorkBuilder(
      Snapshot snapshot, PartitionCapacity capacity, Ranking previousRanking, double warningMs) {
    this.snapshot = snapshot;
    this.capacity = capacity;
    this.warningMs = warningMs;
    cluster = snapshot.cluster();
    previous = previousRanking.schedules().get(capacity.getPartitions().get(0).name());
    sincePreviousMs = (double) (snapshot.nowMs() - previousRanking.plannedAtMs());
    clusterMix = ResourceMix.of(cluster, cluster);
  }

  @Nullable JobSchedule findPrevious(Job job) {
    return previous == null || job.deadlineMs().isEmpty()
        ? null
        : previous.findJobSchedule(job.id());
  }

  /**
   * @param window the times of the job's pipeline stage, if it is one
   * @param likelihood see {@link JobWork.Evidence}
   */
  JobWork buildForJob(
      Claim claim,
      PriorityGroup group,
      JobWork.Entitlement entitlement,
      PipelineRunPlan.@Nullable Window window,
      double likelihood) {
    Job job = claim.job();
    boolean hasDeadline =
        group.protectsDeadlines()
            && claim.standing() == Standing.RANKED
            && job.deadlineMs().isPresent();
    double nextContainerMb =
        (job.demands().isEmpty() ? snapshot.minimumAllocation() : job.demands().get(0).size())
            .weightMb(cluster);
    List<QueueLimits.SharedLimit> limits =
        createUserLimit(group.limits(), job.user(), job.userWeight(), nextContainerMb);
    double userLimitMb = limits.isEmpty() ? Double.POSITIVE_INFINITY : limits.get(0).mb();
    if (!job.demands().isEmpty()) {
      capacity.findLabelLimit(job.demands().get(0)).ifPresent(limits::add);
    }
    JobSchedule before = findPrevious(job);
    AllocatedResources allocated =
        buildAllocated(claim, group, claim.estimate().release().mb(), entitlement.minimumShareMb());
    boolean requested =
        before == null
            || !job.demands().isEmpty()
            || allocated.getMemoryMb() > before.work().allocated().getMemoryMb();
    JobWork.Evidence evidence =
        new JobWork.Evidence(
            likelihood,
            ContainerEndEstimator.isObserved(claim.estimate()),
            claim.estimate().basis().isMeasured(),
            before == null || requested
                ? 0
                : before.work().evidence().sinceRequestMs() + sincePreviousMs);
    boolean inactive =
        job.stage() == Job.Stage.INACTIVE
            && snapshot.nowMs() - job.submittedAtMs() >= ACTIVATION_MS;
    double deadlineMs =
        hasDeadline
            ? (double) (job.deadlineMs().getAsLong() - snapshot.nowMs())
            : Double.POSITIVE_INFINITY;
    deadlineMs =
        hasDeadline && window != null ? Math.min(deadlineMs, window.latestMs()) : deadlineMs;
    return new JobWork(
        job.id(),
        job.user(),
        group.limits(),
        limits,
        job.priority(),
        inactive ? JobWork.State.INACTIVE : JobWork.State.ACTIVE,
        buildSize(claim, hasDeadline, evidence, userLimitMb, nextContainerMb),
        allocated,
        new JobWork.Timing(
            group.contest().delayMs(),
            hasDeadline && window != null ? Math.min(deadlineMs, window.targetMs()) : deadlineMs,
            deadlineMs,
            // The warning began when a schedule first relied on preemption for the job.
            before == null || before.reclaimMb() == 0
                ? warningMs
                : Math.max(0, before.work().timing().warningMs() - sincePreviousMs)),
        entitlement,
        evidence);
  }

  /** Describes the containers that a job has here while another schedule plans its requests. */
  JobWork buildForOtherPartition(Claim claim, PriorityGroup group, QueueLimits queue) {
    Job job = claim.job();
    double elsewhereMb = job.usedMb(cluster) - capacity.getUsed(job).weightMb(cluster);
    return new JobWork(
        job.id(),
        job.user(),
        queue,
        createUserLimit(queue, job.user(), job.userWeight(), 0),
        job.priority(),
        JobWork.State.OTHER_PARTITION,
        JobWork.Size.NONE,
        buildAllocated(claim, group, Math.max(0, claim.estimate().release().mb() - elsewhereMb), 0),
        new JobWork.Timing(0, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 0),
        JobWork.Entitlement.NONE,
        new JobWork.Evidence(1, /* observed= */ false, /* measured= */ false, 0));
  }

  /**
   * Describes a stage that has no job yet. Any capacity is worth reserving for it, at a constant
   * parallelism, because that must be free from its start.
   */
  JobWork buildForStage(PipelineRunPlan run, PipelineRunPlan.Stage stage, QueueLimits queue) {
    Estimate estimate = Objects.requireNonNull(stage.estimate());
    PipelineRunPlan.Window window = stage.window();
    double parallelismMb = Math.min(estimate.widthMb(), Math.max(1, queue.userLimitMb()));
    String user = run.pipeline().user();
    return new JobWork(
        stage.id(),
        user,
        queue,
        createUserLimit(queue, user),
        0,
        run.hasStarted() ? JobWork.State.LATER_STAGE : JobWork.State.EXPECTED,
        new JobWork.Size(
            stage.mix(),
            estimate.workMbMs(),
            estimate.workMbMs() * getSafetyFactor(estimate),
            0,
            parallelismMb,
            estimate.timeLeftMs(parallelismMb),
            Double.POSITIVE_INFINITY,
            0,
            0,
            0),
        AllocatedResources.NONE,
        new JobWork.Timing(
            window.releaseMs(),
            Math.min(window.targetMs(), window.latestMs()),
            window.latestMs(),
            0),
        JobWork.Entitlement.NONE,
        new JobWork.Evidence(stage.likelihood(), /* observed= */ true, /* measured= */ true, 0));
  }

  /** Returns the limit of a job that has not been submitted, if it can bind. */
  List<QueueLimits.SharedLimit> createUserLimit(QueueLimits queue, String user) {
    return createUserLimit(queue, user, 1, snapshot.minimumAllocation().weightMb(cluster));
  }

  /**
   * Returns the limit if it can bind. CapacityScheduler rounds it up to the minimum allocation, and
   * a user who is at the limit still gets one more container.
   */
  private List<QueueLimits.SharedLimit> createUserLimit(
      QueueLimits queue, String user, double userWeight, double nextContainerMb) {
    List<QueueLimits.SharedLimit> limits = new ArrayList<>(0);
    if (queue.userShareMb() < queue.maximumMb()) {
      double stepMb = (double) Math.max(1, snapshot.minimumAllocation().memoryMb());
      double mb =
          Math.max(
              1, stepMb * Math.ceil(queue.userShareMb() * userWeight / stepMb) + nextContainerMb);
      limits.add(
          new QueueLimits.SharedLimit("user " + user + " in " + queue.path(), mb, clusterMix));
    }
    return limits;
  }

  private static double getSafetyFactor(Estimate estimate) {
    return estimate.factorAt(SAFETY_DEVIATIONS) / EFFICIENCY;
  }

  private JobWork.Size buildSize(
      Claim claim,
      boolean hasDeadline,
      JobWork.Evidence evidence,
      double userLimitMb,
      double nextContainerMb) {
    Job job = claim.job();
    Estimate estimate = claim.estimate();
    double parallelismMb = Math.min(estimate.widthMb(), userLimitMb);
    double mbMs = estimate.service() ? Double.POSITIVE_INFINITY : estimate.workMbMs();
    double criticalPathMs = estimate.timeLeftMs(parallelismMb);
    if (job.stage() != Job.Stage.RUNNING && parallelismMb < nextContainerMb) {
      // It needs resources for its AM, if for nothing else.
      parallelismMb = nextContainerMb;
      mbMs = Math.max(mbMs, parallelismMb * criticalPathMs);
    } else if (evidence.isExpired() && estimate.keepsContainers() && !estimate.service()) {
      // Whatever its tags claim, the job uses only what it has.
      parallelismMb =
          Math.max(1 / criticalPathMs, Math.min(parallelismMb, estimate.release().mb()));
      mbMs = Math.min(mbMs, parallelismMb * criticalPathMs);
    }
    double safeMbMs = mbMs * getSafetyFactor(estimate);
    double minFitFraction =
        estimate.keepsContainers() ? estimate.factorAt(-REJECTION_DEVIATIONS) : 1;
    if (hasDeadline
        && estimate.keepsContainers()
        && !estimate.basis().isMeasured()
        && job.spec().runtimeMs().isEmpty()) {
      // With no other data, a deadline indicates the job's duration.
      double allowedMs = (double) (job.deadlineMs().getAsLong() - job.submittedAtMs());
      double impliedMs = Math.min(MAX_IMPLIED_MS, IMPLIED_FRACTION * allowedMs);
      safeMbMs = Math.max(safeMbMs, parallelismMb * impliedMs - estimate.servedMbMs());
    }
    if (hasDeadline
        && estimate.basis() == Estimate.Basis.PRIOR
        && (estimate.keepsContainers() || estimate.servedMbMs() == 0)) {
      // A deadline is not rejected on a prior: the job may need only half of the remaining time.
      double remainingMs = (double) (job.deadlineMs().getAsLong() - snapshot.nowMs());
      if (remainingMs > 0) {
        minFitFraction = Math.min(minFitFraction, remainingMs / 2 / criticalPathMs);
      }
    }
    double pendingMb = 0;
    for (Demand demand : job.demands()) {
      pendingMb += demand.tasks() * demand.size().weightMb(cluster);
    }
    boolean awaitsGang =
        job.spec().gang() > 1 && job.stage() == Job.Stage.RUNNING && estimate.runningWorkers() == 0;
    JobSchedule before = findPrevious(job);
    return new JobWork.Size(
        before != null && job.demands().isEmpty() && estimate.runningWorkers() == 0
            ? before.work().size().mix()
            : ResourceMix.ofWorkers(job, cluster),
        mbMs,
        safeMbMs,
        minFitFraction,
        parallelismMb,
        criticalPathMs,
        estimate.keepsContainers() ? Double.POSITIVE_INFINITY : estimate.taskMs(),
        pendingMb,
        awaitsGang
            ? Math.min(Math.min(parallelismMb, pendingMb), job.spec().gang() * nextContainerMb)
            : 0,
        job.demands().isEmpty() ? 0 : capacity.getStrandedMb(job.demands().get(0).size()));
  }

  private AllocatedResources buildAllocated(
      Claim claim, PriorityGroup group, double maxWorkersMb, double minimumShareMb) {
    Job job = claim.job();
    Estimate estimate = claim.estimate();
    Resources used = capacity.getUsed(job);
    double usedMb = used.weightMb(cluster);
    double mb = Math.min(usedMb, maxWorkersMb);
    double meanMs = ContainerEndEstimator.estimateRemainingMs(estimate);
    double halfRangeMs = Math.min(meanMs, estimate.release().halfRangeMs());
    double untilMs = meanMs + halfRangeMs;
    double idleUntilMs =
        Math.max(untilMs, estimate.timeLeftMs(group.contest().capacity().shareMb()));
    if (estimate.equals(Estimate.UNKNOWN)) {
      idleUntilMs = Double.POSITIVE_INFINITY;
    } else if (job.spec().gang() > 1 && job.demands().isEmpty() && mb > 0) {
      // A whole gang has no straggler to wait for.
      idleUntilMs = untilMs + AM_LINGER_MS;
    }
    boolean preemptible =
        job.spec().survivesPreemption()
            && group.contest().leaf().preemptible()
            && claim.standing() != Standing.STOCK;
    return new AllocatedResources(
        ResourceMix.of(capacity.excludeDecommissioning(job, used), usedMb, cluster),
        mb,
        meanMs - halfRangeMs,
        mb > 0 ? untilMs : 0,
        estimate.release().guessed(),
        usedMb - mb,
        idleUntilMs,
        preemptible,
        preemptible ? computeSpareMb(claim, mb, minimumShareMb) : 0);
  }

  /** Returns what the job can lose, and still meet a deadline that it is admitted for. */
  private double computeSpareMb(Claim claim, double workersMb, double minimumShareMb) {
    JobSchedule before = findPrevious(claim.job());
    if (before == null || !before.admitted()) {
      return Math.max(0, workersMb - minimumShareMb);
    }
    return workersMb > 0
            && before.slackMs() > Schedule.TURNOVER_MS + estimateRerunMs(claim, workersMb)
        ? Math.max(0, workersMb - before.reservedParallelismMb())
        : 0;
  }

  /**
   * Returns by how much a kill can delay the job. An executor's tasks are not visible, so they may
   * be as old as it is; and in the last wave, they start again only once the others have ended.
   */
  private double estimateRerunMs(Claim claim, double workersMb) {
    Estimate estimate = claim.estimate();
    if (!estimate.keepsContainers()) {
      return estimate.taskMs();
    }
    double ageMs =
        Math.min(
            (double) (snapshot.nowMs() - claim.job().submittedAtMs()),
            estimate.servedMbMs() / workersMb);
    return ageMs + (claim.job().demands().isEmpty() ? estimate.release().meanMs() : 0);
  }
}
