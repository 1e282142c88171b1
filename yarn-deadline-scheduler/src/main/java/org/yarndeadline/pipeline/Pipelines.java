package org.yarndeadline.pipeline;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.model.EndedJob;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.StartSchedule;

/**
 * Groups jobs into runs, updates pipeline DAGs from completed runs, and plans the other runs. Not
 * thread-safe.
 */
public final class Pipelines {
  /** Capacity is reserved for runs that are expected to start within this time. */
  private static final long LOOK_AHEAD_MS = 3_600_000;

  /** Bounds the cost of planning. Later runs are included as earlier ones start. */
  private static final int MAX_EXPECTED_STAGES = 200;

  /** A run accepts new jobs until this long after its deadline, its last job and a restart. */
  static final long LINGER_MS = 600_000;

  private static final long MAX_IDLE_MS = 86_400_000;

  /** The history file, which tells whether a run has closed, is read within this time. */
  private static final long HISTORY_LOAD_MS = 60_000;

  /** Twice what YARN's state store is configured to retain on large clusters. */
  private static final int MAX_CLOSED_JOBS = 20_000;

  private final PipelineDagStore dagStore = new PipelineDagStore();
  private final OpenRuns runs = new OpenRuns();
  private final Map<String, PipelineRun.Attempt> liveAttempts = new HashMap<>();

  /**
   * The cached plans of runs with no open stage. An entry is invalidated when a job joins its run.
   */
  private final Map<PipelineRun.Key, PipelineRunPlan> inactivePlans = new HashMap<>();

  private final List<PipelineRunPlan> closedPlans = new ArrayList<>();

  /** The jobs of closed runs, which the next ResourceManager must not make a run of again. */
  private final Map<String, Boolean> closedJobIds = new LinkedHashMap<>();

  /** The scheduler's clock minus the wall clock. */
  private long clockOffsetMs;

  public void setClockOffsetMs(long offsetMs) {
    if (offsetMs != clockOffsetMs) {
      long deltaMs = offsetMs - clockOffsetMs;
      runs.getAll().forEach(run -> run.shiftTimes(deltaMs));
      inactivePlans.clear();
      clockOffsetMs = offsetMs;
    }
  }

  /**
   * Sets how start times are predicted.
   *
   * @param zone the site's time zone
   * @param schedulesByRule the declared schedules
   */
  public void setCalendarSettings(ZoneId zone, Map<String, StartSchedule> schedulesByRule) {
    dagStore.setCalendarSettings(zone, schedulesByRule);
  }

  /**
   * Records the current state of {@code job}. The job joins a run the first time that it is a
   * pipeline stage, or a recurring job with a deadline.
   *
   * @return the profile of its stage in previous runs if it has just joined a run and the stage is
   *     known; otherwise null
   */
  public @Nullable Profile updateJob(Job job, Resources cluster) {
    PipelineRun.Attempt attempt = liveAttempts.get(job.id());
    if (attempt != null && !attempt.run.key.pipeline().equals(getPipelineKey(job.spec()))) {
      // A refresh has changed the rule that applies to it.
      removeJobs(attempt.run, job.id()::equals);
      attempt = null;
    }
    if (attempt == null) {
      attempt = addToRun(job.spec(), job.submittedAtMs(), job.deadlineMs());
      if (attempt == null) {
        return null;
      }
      attempt.run.reconstructed = false;
      liveAttempts.put(job.id(), attempt);
    }
    boolean isNewAttempt = !attempt.read;
    attempt.read = true;
    attempt.queue = job.queue();
    if (job.usedMb(cluster) >= attempt.peakMb) {
      attempt.peakMb = job.usedMb(cluster);
      attempt.mix = ResourceMix.ofWorkers(job, cluster);
    }
    attempt.partition = job.demands().isEmpty() ? attempt.partition : job.mainPartition();
    attempt.run.deadlineMs =
        job.deadlineMs().isPresent() ? job.deadlineMs() : attempt.run.deadlineMs;
    if (!isNewAttempt || attempt.run.key.pipeline().singleJob()) {
      return null;
    }
    PipelineDag dag = dagStore.get(attempt.run.key.pipeline());
    int stageIndex = dag.findStageIndex(attempt.stage);
    PipelineDag.Stage dagStage = stageIndex < 0 ? null : dag.stages().get(stageIndex);
    return dagStage != null && dagStage.framework() == attempt.framework
        ? dagStage.profile()
        : null;
  }

  /**
   * Records the end of any job, even one that ended before {@link #updateJob} saw it.
   *
   * @param result null unless the job succeeded and was fully observed
   */
  public void onJobEnded(EndedJob job, @Nullable Profile result) {
    PipelineRun.Attempt attempt = liveAttempts.remove(job.spec().id());
    attempt = attempt != null || job.spec().stage().isEmpty() ? attempt : addToRun(job);
    if (attempt != null) {
      attempt.run.reconstructed = false;
      attempt.endedAtMs = job.finishedAtMs() + clockOffsetMs;
      attempt.succeeded = job.succeeded();
      attempt.result = result;
      PipelineDag dag = dagStore.get(attempt.run.key.pipeline());
      if (!job.succeeded() || dag.failureCounts().containsKey(attempt.stage)) {
        dagStore.put(dag.withResult(attempt.stage, job.succeeded()));
      }
      if (attempt.run.key.pipeline().singleJob()) {
        updateDag(attempt.run);
      }
    }
  }

  /**
   * Restores a {@code stage} that ended under a previous ResourceManager and whose run may
   * continue. Call it before any other job is added, in submission order.
   */
  public void restoreEndedStage(EndedJob stage, long nowMs) {
    PipelineRun.Attempt attempt = addToRun(stage);
    if (attempt != null) {
      attempt.endedAtMs = stage.finishedAtMs() + clockOffsetMs;
      attempt.succeeded = stage.succeeded();
      attempt.run.reconstructed = true;
      attempt.run.retainedUntilMs = nowMs + HISTORY_LOAD_MS;
    }
  }

  /**
   * Returns the plans of all runs that still accept jobs, followed by those of the runs expected
   * within {@code LOOK_AHEAD_MS}.
   */
  public List<PipelineRunPlan> planRuns(PipelineRunPlanner planner, long nowMs) {
    List<PipelineRunPlan> runPlans = new ArrayList<>();
    for (PipelineRun run : runs.getAll()) {
      PipelineRunPlan runPlan = inactivePlans.get(run.key);
      if (runPlan == null) {
        runPlan = planner.planRun(run, dagStore.get(run.key.pipeline()), clockOffsetMs);
      }
      if (!runPlan.isOpen() && isExpired(run, nowMs)) {
        closeRun(run, runPlan);
      } else {
        runPlans.add(runPlan);
        if (!runPlan.isOpen()) {
          inactivePlans.put(run.key, runPlan);
        }
      }
    }
    long wallMs = nowMs - clockOffsetMs;
    int stageCount = 0;
    for (PipelineDagStore.ExpectedRun expectedRun :
        dagStore.findExpectedRuns(wallMs + LOOK_AHEAD_MS, MAX_EXPECTED_STAGES, wallMs)) {
      if (stageCount < MAX_EXPECTED_STAGES) {
        PipelineDag dag = expectedRun.dag();
        PipelineRun run =
            new PipelineRun(
                new PipelineRun.Key(dag.key(), "expected"),
                "",
                Math.max(nowMs, expectedRun.getStartMs() + clockOffsetMs));
        run.deadlineMs = OptionalLong.of(run.startMs + dag.runs().relativeDeadlineMs());
        run.missedRunCount = expectedRun.start().missedRunCount();
        runPlans.add(planner.planRun(run, dag, clockOffsetMs));
        stageCount += dag.stages().size();
      }
    }
    return runPlans;
  }

  /** Returns the likelihood, from 0 to 1, that a running job succeeds, by its previous runs. */
  public double getLikelihood(String jobId) {
    PipelineRun.Attempt attempt = liveAttempts.get(jobId);
    return attempt == null
        ? 1
        : dagStore.get(attempt.run.key.pipeline()).getLikelihood(attempt.stage, 0);
  }

  /** Returns whether a running job belongs to runs whose start times can be predicted. */
  public boolean isRecurring(String jobId) {
    PipelineRun.Attempt attempt = liveAttempts.get(jobId);
    return attempt != null && dagStore.hasExpectedRun(attempt.run.key.pipeline());
  }

  /** Returns and clears the plans of the runs that have closed since the last call. */
  public List<PipelineRunPlan> drainClosedRuns() {
    List<PipelineRunPlan> drainedPlans = List.copyOf(closedPlans);
    closedPlans.clear();
    return drainedPlans;
  }

  public List<PipelineDag> getDags() {
    return dagStore.getAll();
  }

  /** Merges {@code storedDags}, saved by a previous ResourceManager. */
  public void restoreDags(List<PipelineDag> storedDags) {
    dagStore.restoreDags(storedDags);
    inactivePlans.clear();
  }

  public List<RunState> exportOpenRuns() {
    return runs.getAll().stream().map(run -> run.exportState(clockOffsetMs)).toList();
  }

  /** Returns the jobs of closed runs that YARN still retains, and forgets the others. */
  public List<String> exportClosedJobIds(Predicate<String> isRetained) {
    closedJobIds.keySet().removeIf(isRetained.negate());
    return List.copyOf(closedJobIds.keySet());
  }

  /**
   * Merges the runs that another ResourceManager saved.
   *
   * @param isLive whether the job with the given id is unfinished
   */
  public void restoreRuns(
      List<RunState> openRuns, List<String> storedClosedIds, Predicate<String> isLive, long nowMs) {
    storedClosedIds.forEach(this::addClosedJobId);

    runs.getAll().forEach(run -> removeJobs(run, closedJobIds::containsKey));
    RunRestorer restorer = new RunRestorer(runs, liveAttempts, isLive, clockOffsetMs, nowMs);
    for (RunState stored : openRuns) {
      if (!closedJobIds.containsKey(stored.id())) {
        restorer.restoreRun(stored);
      }
    }
    inactivePlans.clear();
  }

  private PipelineRun.@Nullable Attempt addToRun(EndedJob job) {
    PipelineRun.Attempt attempt =
        addToRun(
            job.spec(), job.submittedAtMs() + clockOffsetMs, toSchedulerTime(job.deadlineMs()));
    if (attempt != null) {
      attempt.queue = job.queue();
    }
    return attempt;
  }

  private PipelineRun.@Nullable Attempt addToRun(
      JobSpec job, long submittedAtMs, OptionalLong deadlineMs) {
    PipelineDag.Key pipeline = getPipelineKey(job);
    if (job.service()
        || (pipeline.singleJob() && (deadlineMs.isEmpty() || job.profile().isEmpty()))) {
      return null;
    }
    OptionalLong wallDeadlineMs = deadlineMs.stream().map(atMs -> atMs - clockOffsetMs).findAny();
    PipelineRun.Key key =
        pipeline.singleJob()
            ? new PipelineRun.Key(pipeline, job.id())
            : runs.resolveKey(job, pipeline, wallDeadlineMs);
    PipelineRun run = runs.find(key);
    if (run == null) {
      if (!pipeline.singleJob() && runs.isFull()) {
        return null;
      }
      run = new PipelineRun(key, job.stage().map(PipelineStage::run).orElse(""), submittedAtMs);
      run.deadlineMs = deadlineMs;
      if (pipeline.singleJob()) {
        dagStore.renameJob(job.formerProfile(), pipeline);
      } else {
        mergePreviousRun(run);
        runs.add(run, wallDeadlineMs);
      }
      if (deadlineMs.orElse(0) > submittedAtMs) {
        long allowedMs = deadlineMs.getAsLong() - submittedAtMs;
        dagStore.put(
            dagStore.get(pipeline).withStart(submittedAtMs - clockOffsetMs, allowedMs, job.rule()));
      }
    }
    inactivePlans.remove(key);
    return run.isFull() ? null : run.addAttempt(job, submittedAtMs);
  }

  /** The run before {@code nextRun} may close much later, and its data is needed now. */
  private void mergePreviousRun(PipelineRun nextRun) {
    PipelineRun previousRun = runs.findLatest(nextRun.key.pipeline());
    // When runs overlap, an idle run that has open stages is only between two of them.
    if (previousRun != null
        && previousRun.getIdleSinceMs() <= nextRun.startMs
        && inactivePlans.remove(previousRun.key) != null) {
      updateDag(previousRun);
    }
  }

  private static PipelineDag.Key getPipelineKey(JobSpec job) {
    return new PipelineDag.Key(
        job.user(),
        job.stage().map(PipelineStage::pipeline).orElse(job.profile()),
        job.stage().isEmpty());
  }

  private OptionalLong toSchedulerTime(OptionalLong wallMs) {
    return wallMs.stream().map(atMs -> atMs + clockOffsetMs).findAny();
  }

  private void removeJobs(PipelineRun run, Predicate<String> jobIdFilter) {
    run.getAttempts().stream()
        .map(attempt -> attempt.jobId)
        .filter(jobIdFilter)
        .forEach(liveAttempts::remove);
    run.removeAttempts(attempt -> jobIdFilter.test(attempt.jobId));
    inactivePlans.remove(run.key);
    if (run.getAttempts().isEmpty()) {
      runs.remove(run);
    }
  }

  private void closeRun(PipelineRun run, PipelineRunPlan runPlan) {
    updateDag(run);
    runs.remove(run);
    inactivePlans.remove(run.key);
    run.getAttempts().forEach(attempt -> addClosedJobId(attempt.jobId));
    closedPlans.add(runPlan);
  }

  private void addClosedJobId(String jobId) {
    closedJobIds.put(jobId, true);
    BoundedMaps.evictEldest(MAX_CLOSED_JOBS, closedJobIds);
  }

  /** A reconstructed run may be old and incomplete, and would make the DAG forget stages. */
  private void updateDag(PipelineRun run) {
    if (!run.mergedIntoDag && !run.reconstructed) {
      run.mergedIntoDag = true;
      dagStore.put(dagStore.get(run.key.pipeline()).mergeRun(run));
    }
  }

  private static boolean isExpired(PipelineRun run, long nowMs) {
    long idleSinceMs = run.getIdleSinceMs();
    boolean timedOut =
        idleSinceMs < nowMs - MAX_IDLE_MS
            || Math.max(idleSinceMs, run.deadlineMs.orElse(0)) < nowMs - LINGER_MS;
    return run.hasFinalStageEnded()
        ? !run.reconstructed || nowMs >= run.retainedUntilMs
        : timedOut && nowMs >= run.retainedUntilMs;
  }
}
