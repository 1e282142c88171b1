package org.yarndeadline.estimate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;

/** The execution statistics of one job. */
final class JobRecord {
  /** A job that uses more request priorities than this has the rest counted as one phase. */
  private static final int MAX_PHASES = 32;

  private static final int OTHER_PHASES = Integer.MIN_VALUE;

  /** Retries and speculative attempts increase a job's task count by at most this fraction. */
  private static final double MAX_RETRY_FRACTION = 0.5;

  /**
   * By this time, a job that doubles its request every second has reached its maximum parallelism.
   */
  private static final double FIRST_CHECKPOINT_MS = 10_000;

  /**
   * The number of nodes to which a job may attribute failures. It increases by one for every {@code
   * FINISHED_TASKS_PER_FAILED_NODE} finished workers.
   */
  private static final int BASE_FAILED_NODE_LIMIT = 2;

  private static final int FINISHED_TASKS_PER_FAILED_NODE = 20;
  private static final int MAX_FAILED_NODES = 64;

  JobSpec spec;
  History.Key key;

  /** The keys under which history files of earlier versions have its profile. */
  List<History.Key> formerKeys;

  final ExecutorUsageTracker executorUsage = new ExecutorUsageTracker();

  /** The fallback for jobs with the same profile key that have not started. */
  @Nullable Estimate latestEstimate;

  @Nullable Profile stageProfile;

  final List<BiasCorrector.Checkpoint> checkpoints = new ArrayList<>(0);
  final RetryCorrelator retryCorrelator = new RetryCorrelator();

  /** The number of this job's failures attributed to each node. */
  private final Map<String, Integer> failuresByNodeId = new HashMap<>();

  private int failureCount;
  private boolean failuresCausedByJob;

  private final Map<Integer, Phase> workerPhases = new TreeMap<>();
  private final Phase reducePhase = new Phase(Role.REDUCE);

  /** The last phase looked up; consecutive containers nearly always have the same phase. */
  private @Nullable Phase cachedPhase;

  private int cachedPhaseNumber;
  private double runningMb;
  private double servedMbMs;
  private long servedUntilMs;
  private OptionalLong firstStartMs = OptionalLong.empty();
  private long lastWorkerEndMs;
  private boolean fullyObserved = true;
  private OptionalLong amStartMs = OptionalLong.empty();
  private long startedWorkerCount;
  private double startedWorkersMb;
  private double peakBacklogMb;
  private double nextCheckpointMs = FIRST_CHECKPOINT_MS;

  JobRecord(JobSpec spec) {
    setSpec(spec);
  }

  void setSpec(JobSpec spec) {
    this.spec = spec;
    key = new History.Key(spec);
    formerKeys =
        Stream.of(spec.formerProfile(), ProfileNames.maskNumbers(spec.formerProfile()))
            .filter(name -> !name.equals(spec.profile()))
            .map(name -> new History.Key(spec.user(), spec.framework(), name))
            .toList();
  }

  Phase getPhase(Role role, int phase) {
    if (role == Role.REDUCE) {
      return reducePhase;
    }
    if (cachedPhase != null && cachedPhaseNumber == phase) {
      return cachedPhase;
    }
    int key =
        workerPhases.size() < MAX_PHASES || workerPhases.containsKey(phase) ? phase : OTHER_PHASES;
    cachedPhaseNumber = phase;
    cachedPhase = workerPhases.computeIfAbsent(key, unused -> new Phase(Role.WORKER));
    return cachedPhase;
  }

  Collection<Phase> getWorkerPhases() {
    return workerPhases.values();
  }

  int getFinishedWorkerCount() {
    int finishedCount = 0;
    for (Phase phase : workerPhases.values()) {
      finishedCount += phase.getFinishedCount();
    }
    return finishedCount;
  }

  int getRunningWorkerCount() {
    int runningCount = 0;
    for (Phase phase : workerPhases.values()) {
      runningCount += phase.getRunningCount();
    }
    return runningCount;
  }

  double getRunningWorkersMb() {
    return Math.max(0, runningMb - reducePhase.getRunningMb());
  }

  /**
   * Records {@code backlogMb}, the running plus pending size of the workers. Returns whether their
   * cumulative size exceeds the peak backlog by more than retries can explain.
   */
  boolean detectIncrementalRequests(double backlogMb) {
    peakBacklogMb = Math.max(peakBacklogMb, backlogMb);
    double cumulativeMb = startedWorkersMb - getRunningWorkersMb() + backlogMb;
    return cumulativeMb > (1 + MAX_RETRY_FRACTION) * peakBacklogMb;
  }

  /** Stores {@code estimate} each time that the job's elapsed time has doubled. */
  void recordCheckpoint(Estimate estimate, long nowMs) {
    if (getRunMs(nowMs) >= nextCheckpointMs) {
      nextCheckpointMs = 2 * getRunMs(nowMs);
      checkpoints.add(
          new BiasCorrector.Checkpoint(
              estimate.basis(), estimate.servedMbMs(), estimate.workMbMs()));
    }
  }

  void onAmStarted(long atMs) {
    amStartMs = OptionalLong.of(atMs);
  }

  double getAmAgeMs(long nowMs) {
    return (double) Math.max(0, nowMs - amStartMs.orElse(nowMs));
  }

  long getStartedWorkerCount() {
    return startedWorkerCount;
  }

  Phase getReducePhase() {
    return reducePhase;
  }

  void onTaskStarted(RunningTask task, double sizeMb) {
    accumulateService(task.startedAtMs());
    runningMb += sizeMb;
    startedWorkerCount++;
    startedWorkersMb += task.role() == Role.WORKER ? sizeMb : 0;
    getPhase(task.role(), task.phase()).onContainerStarted(sizeMb, task.startedAtMs());
    if (firstStartMs.isEmpty()) {
      firstStartMs = OptionalLong.of(task.startedAtMs());
    }
  }

  void onTaskEnded(RunningTask task, double sizeMb, long atMs) {
    accumulateService(atMs);
    runningMb = Math.max(0, runningMb - sizeMb);
    getPhase(task.role(), task.phase()).onContainerEnded(sizeMb, task.startedAtMs());
    if (task.role() == Role.WORKER) {
      lastWorkerEndMs = atMs;
    }
  }

  /**
   * Counts a failure and returns whether it is attributed to {@code nodeId}. Failures on too many
   * nodes are attributed to the job.
   */
  boolean tryAttributeFailure(String nodeId) {
    failureCount++;
    int failedNodeLimit =
        Math.min(
            MAX_FAILED_NODES,
            BASE_FAILED_NODE_LIMIT + getFinishedWorkerCount() / FINISHED_TASKS_PER_FAILED_NODE);
    if (failuresCausedByJob
        || (failuresByNodeId.size() >= failedNodeLimit && !failuresByNodeId.containsKey(nodeId))) {
      return false;
    }
    failuresByNodeId.merge(nodeId, 1, Integer::sum);
    return true;
  }

  /**
   * Attributes all failures to the job once it has failed on several nodes, and more than twice as
   * often as it has finished or running workers. At that point, returns the failure count to revert
   * for each node id; otherwise an empty map.
   */
  Map<String, Integer> revertAttributedFailures() {
    if (failuresCausedByJob
        || failuresByNodeId.size() < 2
        || failureCount <= 2 * (getFinishedWorkerCount() + getRunningWorkerCount())) {
      return Map.of();
    }
    failuresCausedByJob = true;
    return Map.copyOf(failuresByNodeId);
  }

  boolean hasEndedWorker() {
    return lastWorkerEndMs > 0;
  }

  /**
   * Excludes the run from the history: part of it ran under a previous ResourceManager, so its
   * profile would be wrong.
   */
  void markRecovered() {
    fullyObserved = false;
  }

  /**
   * Starts a new unit of work in a session. Its earlier usage predicts neither this unit nor its
   * next run.
   */
  void startWorkUnit(long nowMs) {
    fullyObserved = false;
    executorUsage.updateAttainedService(getServedMbMs(nowMs));
    executorUsage.startWorkUnit();
  }

  double getServedMbMs(long nowMs) {
    return servedMbMs + runningMb * Math.max(0, nowMs - servedUntilMs);
  }

  /** Returns the time since the job's first worker started. */
  double getRunMs(long nowMs) {
    return (double) Math.max(0, nowMs - firstStartMs.orElse(nowMs));
  }

  /** Returns the end time of the last worker. Before that time, a reduce is only waiting. */
  long getLastWorkerEndMs() {
    return lastWorkerEndMs;
  }

  /** Returns the complete run as a profile, or empty if it is not a valid sample. */
  Optional<Profile> toProfile(long nowMs) {

    double declaredRuntimeMs = (double) spec.runtimeMs().orElse(0);
    if (fullyObserved && firstStartMs.isEmpty() && getAmAgeMs(nowMs) > 0) {
      double ageMs = getAmAgeMs(nowMs);
      return Optional.of(
          new Profile(1, ageMs, Profile.NO_WORK, ageMs, 0, 0, 0, 0, declaredRuntimeMs));
    }
    double workerMs = 0;
    double workerMbMs = 0;
    for (Phase phase : workerPhases.values()) {

      workerMs += phase.getFinishedMs();
      workerMbMs += phase.getFinishedMbMs();
    }
    boolean oneTaskPerContainer = spec.framework().runsOneTaskPerContainer();
    double workMbMs =
        oneTaskPerContainer ? workerMbMs + reducePhase.getFinishedMbMs() : getServedMbMs(nowMs);
    if (!fullyObserved
        || workMbMs <= 0
        || getRunMs(nowMs) <= 0
        || (oneTaskPerContainer && workerMbMs <= 0)) {
      return Optional.empty();
    }
    executorUsage.updateAttainedService(getServedMbMs(nowMs));
    double runMs =
        executorUsage.getStandaloneMs() > 0 ? executorUsage.getStandaloneMs() : getRunMs(nowMs);
    boolean hadReduces = reducePhase.getFinishedMbMs() > 0;
    return Optional.of(
        new Profile(
            1,
            oneTaskPerContainer ? workerMs / getFinishedWorkerCount() : runMs,
            workMbMs,
            runMs,
            hadReduces ? reducePhase.getFinishedMs() / reducePhase.getFinishedCount() : 0,
            hadReduces ? 1 : 0,
            hadReduces ? reducePhase.getFinishedMbMs() / workerMbMs : 0,
            0,
            declaredRuntimeMs));
  }

  private void accumulateService(long atMs) {
    servedMbMs = getServedMbMs(atMs);
    servedUntilMs = Math.max(servedUntilMs, atMs);
  }
}
