package org.yarndeadline.estimate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;

/** Computes job estimates from container start and end events. Not thread-safe. */
public final class Estimator {
  /** A task that is faster than its peers by more than this factor is treated as failed. */
  private static final double MAX_PLAUSIBLE_SPEEDUP = 3.5;

  /**
   * Input data alone causes this much variation between peers, so a smaller speedup is not
   * attributed to a failure even if a retry follows.
   */
  private static final double MIN_SUSPECT_SPEEDUP = 1.4;

  private final Map<String, JobRecord> records = new HashMap<>();

  /** Per profile key, a running job whose estimate is the fallback for jobs with the same key. */
  private final Map<History.Key, JobRecord> referenceJobs = new HashMap<>();

  private final History history = new History();
  private final BiasCorrector biasCorrector = new BiasCorrector();
  private final List<String> revertedNodeIds = new ArrayList<>();
  private final NodeSpeeds nodeSpeeds = new NodeSpeeds();
  private final ToDoubleFunction<String> progressByJobId;

  /**
   * @param progressByJobId returns the last reported progress of the job with the given id
   */
  public Estimator(ToDoubleFunction<String> progressByJobId) {
    this.progressByJobId = progressByJobId;
  }

  public NodeSpeeds getNodeSpeeds() {
    return nodeSpeeds;
  }

  public EstimatorState exportState(long nowMs) {
    return new EstimatorState(
        history.exportProfiles(),
        history.exportPriors(),
        nodeSpeeds.exportHosts(nowMs),
        biasCorrector.exportCorrections());
  }

  /** Merges {@code storedState}, exported by a previous estimator. */
  public void restoreState(EstimatorState storedState, long nowMs) {
    history.restoreState(storedState);
    biasCorrector.restoreCorrections(storedState.corrections());
    nodeSpeeds.restoreHosts(storedState.hosts(), nowMs);
  }

  public void onJobAdded(JobSpec job) {
    records.put(job.id(), new JobRecord(job));
  }

  /**
   * Updates the job's spec: a rule may change the profile or runtime of a running job. Its recorded
   * usage is retained.
   */
  public void onJobChanged(JobSpec job) {
    JobRecord record = records.get(job.id());
    if (record != null && !record.spec.equals(job)) {
      referenceJobs.remove(record.key, record);
      record.setSpec(job);
    }
  }

  public void onJobRecovered(String jobId) {
    JobRecord record = records.get(jobId);
    if (record != null) {
      record.markRecovered();
    }
  }

  /**
   * Updates the history and returns the job's run as a profile, or null if the run is not a valid
   * sample.
   */
  public @Nullable Profile onJobSucceeded(String jobId, long nowMs) {
    JobRecord record = records.get(jobId);
    Profile run = record == null ? null : record.toProfile(nowMs).orElse(null);
    if (record == null || run == null) {
      return null;
    }
    history.recordRun(record.spec, run);
    biasCorrector.updateBiases(
        record.spec.framework(), record.checkpoints, record.getServedMbMs(nowMs));
    return Profile.UNKNOWN.withRun(run);
  }

  /**
   * Sets the {@code profile} of the job's pipeline stage. It takes precedence over the profile for
   * the job's name, which other jobs may share.
   */
  public void setStageProfile(String jobId, Profile profile) {
    JobRecord record = records.get(jobId);
    if (record != null) {
      record.stageProfile = profile;
    }
  }

  public void onJobRemoved(String jobId) {
    JobRecord record = records.remove(jobId);
    if (record != null) {
      referenceJobs.remove(record.key, record);
    }
  }

  /** Records that a session has started a new unit of work. */
  public void onWorkRestarted(String jobId, long nowMs) {
    JobRecord record = records.get(jobId);
    if (record != null) {
      record.startWorkUnit(nowMs);
    }
  }

  public WorkerActivity getWorkerActivity(JobSpec job) {
    JobRecord record = records.computeIfAbsent(job.id(), id -> new JobRecord(job));
    Profile profile = history.findProfile(record);
    return new WorkerActivity(
        record.getRunningWorkerCount(),
        record.getStartedWorkerCount(),
        progressByJobId.applyAsDouble(job.id()),
        profile != null && profile.isConsistent());
  }

  public void onTaskStarted(RunningTask task, Resources cluster) {
    JobRecord record = records.get(task.jobId());
    if (record != null && task.role() == Role.MASTER) {
      record.onAmStarted(task.startedAtMs());
    } else if (record != null) {
      record.onTaskStarted(task, task.size().weightMb(cluster));
    }
  }

  public void onTaskEnded(RunningTask task, ContainerExit exit, long nowMs, Resources cluster) {
    JobRecord record = records.get(task.jobId());
    if (record == null) {
      return;
    }
    double sizeMb = task.size().weightMb(cluster);
    if (task.role() != Role.MASTER) {
      record.onTaskEnded(task, sizeMb, nowMs);
    }
    if (exit == ContainerExit.FAILED) {
      recordNodeFailure(task.jobId(), task.nodeId(), nowMs);
    }
    if (task.role() == Role.MASTER) {
      return;
    }
    // A container that exits while its job has pending requests was not reused, so it ran exactly
    // one task.
    if ((exit == ContainerExit.EXITED || exit == ContainerExit.STOPPED)
        && (record.spec.framework().runsOneTaskPerContainer()
            || record.executorUsage.hasPendingRequests())) {
      recordTaskDuration(record, task, exit, sizeMb, nowMs);
    }
  }

  /**
   * Records a blacklisting as a node failure. A blacklist received before any of the job's workers
   * has ended comes from configuration, and is ignored.
   */
  public void onNodeBlacklisted(String jobId, String nodeId, long nowMs) {
    JobRecord record = records.get(jobId);
    if (record != null && record.hasEndedWorker()) {
      recordNodeFailure(jobId, nodeId, nowMs);
    }
  }

  /** Returns and clears the ids of the nodes whose failures were reverted since the last call. */
  public List<String> drainRevertedNodeIds() {
    List<String> nodeIds = List.copyOf(revertedNodeIds);
    revertedNodeIds.clear();
    return nodeIds;
  }

  /**
   * Records that a container of {@code jobId} failed on {@code nodeId}, or ended implausibly early.
   */
  private void recordNodeFailure(String jobId, String nodeId, long nowMs) {
    JobRecord record = records.get(jobId);
    if (record == null) {
      return;
    }
    if (record.tryAttributeFailure(nodeId)) {
      nodeSpeeds.recordFailure(nodeId, record.spec.user(), nowMs);
      record.getWorkerPhases().forEach(phase -> phase.discardPeerSample(nodeId));
    }
    record
        .revertAttributedFailures()
        .forEach((revertedNodeId, failureCount) -> {
          nodeSpeeds.revertFailures(revertedNodeId, failureCount, nowMs);
          revertedNodeIds.add(revertedNodeId);
        });
  }

  /**
   * Records that the job's AM requested a retry of a failed task. Returns the ids of the nodes
   * where the task probably failed.
   */
  public List<String> onRetryRequested(String jobId, long nowMs) {
    JobRecord record = records.get(jobId);
    List<String> nodeIds = record == null ? List.of() : record.retryCorrelator.recordRetry(nowMs);
    nodeIds.forEach(nodeId -> recordNodeFailure(jobId, nodeId, nowMs));
    return nodeIds;
  }

  private void recordTaskDuration(
      JobRecord record, RunningTask task, ContainerExit exit, double sizeMb, long nowMs) {
    boolean isReduce = task.role() == Role.REDUCE;
    long fromMs = Math.max(task.startedAtMs(), isReduce ? record.getLastWorkerEndMs() : 0);
    double normalizedMs = (nowMs - fromMs) / Slowdown.of(task.pace(), task.remoteness());
    if (normalizedMs <= 0) {
      return;
    }
    Phase phase = record.getPhase(task.role(), task.phase());
    // Reduce durations depend on key skew and on waiting time, so they do not measure node speed.
    double peerMedianMs =
        isReduce ? Double.NaN : phase.recordAndGetPeerMedianMs(task.nodeId(), normalizedMs);
    if (normalizedMs * MAX_PLAUSIBLE_SPEEDUP < peerMedianMs
        || (normalizedMs * MIN_SUSPECT_SPEEDUP < peerMedianMs
            && record.retryCorrelator.correlateEarlyExit(task.nodeId(), nowMs))) {
      if (exit == ContainerExit.EXITED) {
        recordNodeFailure(task.jobId(), task.nodeId(), nowMs);
      }
      return;
    }
    phase.recordCompletion(sizeMb, normalizedMs);
    if (!Double.isNaN(peerMedianMs)) {
      double speed = task.pace().speed() * peerMedianMs / normalizedMs;
      nodeSpeeds.recordSpeed(task.nodeId(), record.spec.user(), speed, nowMs);
    }
  }

  /**
   * Estimates the remaining work and time of {@code job}.
   *
   * @param standaloneMb the maximum allocation of the job on an empty cluster
   */
  public Estimate estimateJob(Job job, Snapshot snapshot, double standaloneMb) {
    JobSpec spec = job.spec();
    JobRecord record = records.computeIfAbsent(spec.id(), id -> new JobRecord(spec));
    Profile ownProfile = snapshot.settings().useHistory() ? history.findProfile(record) : null;
    Profile fallbackProfile = ownProfile == null ? getFallbackProfile(record) : ownProfile;
    EstimationContext context =
        new EstimationContext(
            job,
            record,
            ownProfile,
            fallbackProfile,
            progressByJobId.applyAsDouble(spec.id()),
            snapshot,
            standaloneMb);
    if (context.hasNoWorkers()) {
      return AmOnlyModel.estimateJob(context);
    }
    if (record.latestEstimate == null && !spec.profile().equals(ProfileNames.NONE)) {
      referenceJobs.putIfAbsent(record.key, record);
    }
    record.latestEstimate =
        spec.framework().runsOneTaskPerContainer()
            ? new TaskModel(context).estimateJob()
            : ExecutorModel.estimateJob(context);
    record.recordCheckpoint(record.latestEstimate, snapshot.nowMs());
    return biasCorrector.applyCorrection(record.latestEstimate, spec.framework());
  }

  /**
   * Returns the profile for a job with no previous run: the framework's prior or, until the job
   * requests workers, one derived from a running job with the same profile key.
   */
  private Profile getFallbackProfile(JobRecord record) {
    Profile prior = history.getPrior(record.spec.framework());
    if (record.latestEstimate != null) {
      return prior;
    }
    JobRecord referenceJob = referenceJobs.get(record.key);
    Estimate referenceEstimate = referenceJob == null ? null : referenceJob.latestEstimate;
    if (referenceJob == null || referenceEstimate == null) {
      return prior;
    }
    double runMs = referenceJob.executorUsage.getStandaloneMs() + referenceEstimate.tailMs();
    return new Profile(
        0,
        referenceEstimate.taskMs(),
        referenceEstimate.servedMbMs() + referenceEstimate.workMbMs(),
        runMs,
        prior.reduceMs(),
        prior.reduceProbability(),
        prior.reduceWorkShare(),
        0,
        0);
  }
}
