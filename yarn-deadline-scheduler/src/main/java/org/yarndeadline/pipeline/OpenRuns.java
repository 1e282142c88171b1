package org.yarndeadline.pipeline;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.JobSpec;

/** The runs of pipelines that can still gain jobs, indexed to find the run of a new job. */
final class OpenRuns {
  /** Jobs of further runs are scheduled as independent jobs. */
  private static final int MAX_RUNS = 20_000;

  private final Map<PipelineRun.Key, PipelineRun> runs = new LinkedHashMap<>();
  private final Map<PipelineDag.Key, PipelineRun> latestRuns = new HashMap<>();
  private final Map<PipelineRun.Key, PipelineRun> runsByDeadline = new HashMap<>();

  List<PipelineRun> getAll() {
    return List.copyOf(runs.values());
  }

  boolean isFull() {
    return runs.size() >= MAX_RUNS;
  }

  @Nullable PipelineRun find(PipelineRun.Key key) {
    return runs.get(key);
  }

  @Nullable PipelineRun findLatest(PipelineDag.Key pipeline) {
    return latestRuns.get(pipeline);
  }

  /**
   * Returns the key of the run of {@code job}, which is a stage: from the run's name, or else from
   * its deadline. With neither, the job joins the latest run unless its stage already exists there.
   *
   * @param wallDeadlineMs the job's deadline as a wall-clock time
   */
  PipelineRun.Key resolveKey(JobSpec job, PipelineDag.Key pipeline, OptionalLong wallDeadlineMs) {
    String name = job.stage().orElseThrow().run();
    if (!name.isEmpty()) {
      return new PipelineRun.Key(pipeline, "run " + name);
    }
    if (wallDeadlineMs.isPresent()) {
      // Under Oozie, a launcher has the run's id, but the Spark job that it starts does not.
      PipelineRun.Key deadlineKey = createDeadlineKey(pipeline, wallDeadlineMs.getAsLong());
      PipelineRun existingRun = runsByDeadline.get(deadlineKey);
      return existingRun == null ? deadlineKey : existingRun.key;
    }
    PipelineRun latestRun = latestRuns.get(pipeline);
    return latestRun != null
            && latestRun.deadlineMs.isEmpty()
            && !latestRun.hasLiveOrSucceededAttempt(PipelineRun.getStageName(job))
        ? latestRun.key
        : new PipelineRun.Key(pipeline, job.id());
  }

  void add(PipelineRun run, OptionalLong wallDeadlineMs) {
    runs.put(run.key, run);
    if (wallDeadlineMs.isPresent()) {
      run.initialDeadlineKey = createDeadlineKey(run.key.pipeline(), wallDeadlineMs.getAsLong());
      runsByDeadline.put(run.initialDeadlineKey, run);
    }
    latestRuns.merge(
        run.key.pipeline(),
        run,
        (latest, added) -> added.startMs < latest.startMs ? latest : added);
  }

  void remove(PipelineRun run) {
    runs.remove(run.key);
    latestRuns.remove(run.key.pipeline(), run);
    runsByDeadline.remove(run.initialDeadlineKey, run);
  }

  private static PipelineRun.Key createDeadlineKey(PipelineDag.Key pipeline, long wallDeadlineMs) {
    return new PipelineRun.Key(pipeline, "due " + wallDeadlineMs);
  }
}
