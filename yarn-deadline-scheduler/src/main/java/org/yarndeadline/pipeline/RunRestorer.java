package org.yarndeadline.pipeline;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Merges runs from the history file into those that were built from YARN's applications. */
final class RunRestorer {
  private final OpenRuns runs;
  private final Map<String, PipelineRun.Attempt> liveAttempts;
  private final Predicate<String> isLive;
  private final long clockOffsetMs;
  private final long nowMs;
  private final Map<String, PipelineRun> runsByJobId = new HashMap<>();

  /**
   * @param liveAttempts by job id; restored jobs that are unfinished are added to it
   * @param isLive whether the job with the given id is unfinished
   */
  RunRestorer(
      OpenRuns runs,
      Map<String, PipelineRun.Attempt> liveAttempts,
      Predicate<String> isLive,
      long clockOffsetMs,
      long nowMs) {
    this.runs = runs;
    this.liveAttempts = liveAttempts;
    this.isLive = isLive;
    this.clockOffsetMs = clockOffsetMs;
    this.nowMs = nowMs;
    for (PipelineRun run : runs.getAll()) {
      run.getAttempts().forEach(attempt -> runsByJobId.put(attempt.jobId, run));
    }
  }

  void restoreRun(RunState stored) {
    PipelineRun.Key key = new PipelineRun.Key(stored.pipeline(), stored.key());
    // The key of a run with no name depends on settings and on jobs that YARN may have evicted.
    PipelineRun run =
        stored.jobs().stream()
            .flatMap(job -> Stream.ofNullable(runsByJobId.get(job.id())))
            .findFirst()
            .orElseGet(() -> runs.find(key));
    if (run == null) {
      run =
          new PipelineRun(key, stored.name(), stored.jobs().get(0).submittedAtMs() + clockOffsetMs);
      run.reconstructed = true;
      runs.add(run, stored.deadlineMs());
    }
    if (run.reconstructed) {
      run.deadlineMs = stored.deadlineMs().stream().map(atMs -> atMs + clockOffsetMs).findAny();
      run.retainedUntilMs = nowMs + Pipelines.LINGER_MS;
      run.reconstructed = false;
    }
    run.id = stored.id();
    run.mergedIntoDag |= stored.mergedIntoDag();
    for (RunState.JobState job : stored.jobs()) {
      if (runsByJobId.getOrDefault(job.id(), run) == run) {
        PipelineRun.Attempt attempt = run.restoreAttempt(job, clockOffsetMs);
        if (attempt.isLive() && isLive.test(job.id())) {
          liveAttempts.put(job.id(), attempt);
        } else if (attempt.isLive() && !liveAttempts.containsKey(job.id())) {
          // YARN has not recovered the job, so it did not survive the restart.
          attempt.endedAtMs = nowMs;
        }
      }
    }
    run.reassignStages();
  }
}
