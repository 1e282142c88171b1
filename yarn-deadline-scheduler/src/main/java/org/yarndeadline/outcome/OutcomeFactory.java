package org.yarndeadline.outcome;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobDetails;
import org.yarndeadline.forecast.JobMetadata;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.pipeline.PipelineRunPlan;

/** Creates the outcomes of jobs and pipeline runs as they finish. */
public final class OutcomeFactory {
  /** YARN does not limit a name, and Hive's can be a whole query. */
  private static final int MAX_NAME_LENGTH = 1_000;

  /** A longer ACL is stored as empty, so that it grants no access. */
  private static final int MAX_ACL_LENGTH = 4_000;

  /** Bounds the completed stages of the runs that have not closed. */
  private static final int MAX_RETAINED_ENTRIES = 50_000;

  /**
   * YARN's data on a finished job that is not in its {@link JobCompletion}.
   *
   * @param mode the scheduler's mode
   */
  public record AccountingData(
      String mode,
      long memorySeconds,
      long vcoreSeconds,
      PreemptionTotals preemptions,
      int priority,
      ContainerUsage containers,
      String viewAcl) {}

  private record CompletedJob(
      Outcome outcome,
      WaitTimeAccumulator waitTimes,
      JobCompletion completion,
      PreemptionTotals preemptions) {}

  private final Map<String, CompletedJob> completedStages = new LinkedHashMap<>();

  public synchronized Outcome createJobOutcome(
      JobCompletion completion,
      JobSpec spec,
      WaitTimeAccumulator waitTimes,
      AccountingData accounting,
      ZoneId zone) {
    JobDetails details = completion.details();
    JobMetadata metadata = details.metadata();
    Deadline deadline = details.deadline();
    Outcome outcome =
        new Outcome(
            Outcome.VERSION,
            Outcome.JOB,
            metadata.id(),
            TextFormat.abbreviate(metadata.name(), MAX_NAME_LENGTH),
            metadata.user(),
            completion.queue(),
            metadata.type(),
            metadata.tags(),
            metadata.tagNotes(),
            emptyToNull(spec.profile()),
            spec.stage().map(PipelineStage::pipeline).orElse(null),
            emptyToNull(spec.stage().map(PipelineStage::run).orElse("")),
            null,
            details.rule(),
            accounting.mode(),
            TextFormat.formatInstant(metadata.submittedAtMs(), zone),
            TextFormat.formatInstant(details.startedAtMs(), zone),
            TextFormat.formatInstant(completion.finishedAtMs(), zone),
            deadline == null ? null : TextFormat.formatInstant(deadline.atMs(), zone),
            deadline == null ? null : TextFormat.toCode(deadline.source()),
            TextFormat.formatInstant(completion.missedAtMs(), zone),
            TextFormat.toCode(completion.getResult()),
            completion.status(),
            completion.getLatenessMs(),
            accounting.memorySeconds(),
            accounting.vcoreSeconds(),
            accounting.preemptions().containerCount(),
            accounting.preemptions().memorySeconds(),
            accounting.priority(),
            accounting.containers(),
            MissCauseAnalyzer.analyze(
                completion.getResult(),
                waitTimes,
                completion.workEndMs() - metadata.submittedAtMs(),
                completion.getLatenessMs()),
            accounting.viewAcl().length() > MAX_ACL_LENGTH ? "" : accounting.viewAcl());
    if (spec.stage().isPresent()) {
      completedStages.put(
          metadata.id(),
          new CompletedJob(outcome, waitTimes, completion, accounting.preemptions()));
      BoundedMaps.evictEldest(MAX_RETAINED_ENTRIES, completedStages);
    }
    return outcome;
  }

  /** Forgets the stages of a {@code run} that has closed. */
  public synchronized void removeStages(PipelineRunPlan run) {
    run.stages().forEach(stage -> completedStages.remove(stage.id()));
  }

  /** Returns the outcome of {@code run}, which has started and has no open stage. */
  public synchronized Outcome createRunOutcome(RunForecast run, String mode, ZoneId zone) {
    PipelineRunPlan runPlan = run.runPlan();
    long startMs = runPlan.startMs() - runPlan.clockOffsetMs();
    List<PipelineRunPlan.Stage> submittedStages =
        runPlan.stages().stream().filter(PipelineRunPlan.Stage::hasJob).toList();
    PipelineRunPlan.Stage lastStage = runPlan.getLastStage();
    List<CompletedJob> jobs =
        submittedStages.stream()
            .flatMap(stage -> Stream.ofNullable(completedStages.get(stage.id())))
            .toList();
    Optional<Outcome> firstOutcome = jobs.stream().map(CompletedJob::outcome).findFirst();
    long endMs = run.finishMs().orElse(startMs);
    OptionalLong missedAtMs =
        jobs.stream().flatMapToLong(job -> job.completion().missedAtMs().stream()).min();
    OptionalLong deadlineMs = missedAtMs.isPresent() ? missedAtMs : runPlan.getWallDeadlineMs();
    boolean succeeded = run.hasSucceeded();
    JobCompletion.Result result = JobCompletion.computeResult(deadlineMs, endMs, succeeded);
    long latenessMs = Math.max(0, endMs - deadlineMs.orElse(endMs));
    return new Outcome(
        Outcome.VERSION,
        Outcome.RUN,
        lastStage.id(),
        run.getPipelineName(),
        runPlan.pipeline().user(),
        lastStage.queue(),
        "",
        // The administrators of the last job's queue see the outcome, and may not see the other
        // jobs.
        Optional.ofNullable(completedStages.get(lastStage.id()))
            .map(job -> job.outcome().tags())
            .orElse(List.of()),
        List.of(),
        null,
        run.getPipelineName(),
        emptyToNull(runPlan.run()),
        runPlan.id(),
        firstOutcome.map(Outcome::rule).orElse(null),
        mode,
        TextFormat.formatInstant(startMs, zone),
        firstOutcome.map(Outcome::started).orElse(null),
        TextFormat.formatInstant(endMs, zone),
        TextFormat.formatInstant(runPlan.getWallDeadlineMs(), zone),
        firstOutcome.map(Outcome::deadlineSource).orElse(null),
        TextFormat.formatInstant(missedAtMs, zone),
        TextFormat.toCode(result),
        succeeded ? "SUCCEEDED" : run.result().name(),
        latenessMs,
        jobs.stream().mapToLong(job -> job.outcome().memorySeconds()).sum(),
        jobs.stream().mapToLong(job -> job.outcome().vcoreSeconds()).sum(),
        jobs.stream().mapToLong(job -> job.preemptions().containerCount()).sum(),
        jobs.stream().mapToLong(job -> job.preemptions().memorySeconds()).sum(),
        null,
        null,
        MissCauseAnalyzer.analyze(
            result,
            sumCriticalPath(jobs, jobs.size() == submittedStages.size(), startMs, endMs),
            endMs - startMs,
            latenessMs),
        findCommonAcl(jobs, submittedStages.size()));
  }

  /**
   * Sums the wait times on the critical path: from the last job backwards, each job's predecessor
   * is the one that finished last before its submission.
   */
  private static WaitTimeAccumulator sumCriticalPath(
      List<CompletedJob> jobs, boolean hasAllJobs, long startMs, long endMs) {
    List<WaitTimeAccumulator> criticalPathWaits = new ArrayList<>();
    long beforeMs = Long.MAX_VALUE;
    long inJobsMs = 0;
    for (CompletedJob job :
        jobs.stream()
            .sorted(Comparator.comparingLong(candidate -> -candidate.completion().finishedAtMs()))
            .toList()) {
      if (job.completion().finishedAtMs() <= beforeMs) {
        criticalPathWaits.add(job.waitTimes());
        beforeMs = job.completion().details().metadata().submittedAtMs();
        inJobsMs += job.completion().finishedAtMs() - beforeMs;
      }
    }
    WaitTimeAccumulator sum = WaitTimeAccumulator.sumStages(criticalPathWaits);
    long betweenJobsMs = Math.max(0, endMs - startMs - inJobsMs);
    sum.addHistoricalRuntime(betweenJobsMs);
    sum.addUnobserved(hasAllJobs ? 0 : betweenJobsMs);
    return sum;
  }

  private static String findCommonAcl(List<CompletedJob> jobs, int stageCount) {
    List<String> acls = jobs.stream().map(job -> job.outcome().viewAcl()).distinct().toList();
    return jobs.size() == stageCount && acls.size() == 1 ? acls.get(0) : "";
  }

  private static @Nullable String emptyToNull(String text) {
    return text.isEmpty() ? null : text;
  }
}
