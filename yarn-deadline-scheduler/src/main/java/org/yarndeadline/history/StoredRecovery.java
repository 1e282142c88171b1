package org.yarndeadline.history;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.yarndeadline.deadline.RunStartRegistry;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.pipeline.PipelineDag;
import org.yarndeadline.pipeline.RunState;

/**
 * The stored form of a {@link RecoveryState}, since version 5 of the history file. Times are epoch
 * milliseconds. A value that may be absent is a list of at most one.
 */
record StoredRecovery(
    long recordingSinceMs,
    List<Run> runs,
    List<String> closedJobs,
    List<RunStart> runStarts,
    Map<String, Map<String, String>> properties) {

  record Run(
      String user,
      String pipeline,
      String id,
      String key,
      String name,
      List<Long> deadlineMs,
      boolean learned,
      List<StageJob> jobs) {

    static Run of(RunState run) {
      return new Run(
          run.pipeline().user(),
          run.pipeline().name(),
          run.id(),
          run.key(),
          run.name(),
          run.deadlineMs().stream().boxed().toList(),
          run.mergedIntoDag(),
          run.jobs().stream().map(StageJob::of).toList());
    }

    RunState toState() {
      return new RunState(
          new PipelineDag.Key(user, pipeline, /* singleJob= */ false),
          id,
          key,
          name,
          toOptional(deadlineMs),
          learned,
          jobs.stream().map(StageJob::toState).toList());
    }
  }

  record StageJob(
      String id,
      String stage,
      boolean last,
      String framework,
      String queue,
      String partition,
      List<Double> mix,
      long submittedMs,
      List<Long> endedMs,
      boolean succeeded,
      List<StoredRuns> result) {

    static StageJob of(RunState.JobState job) {
      return new StageJob(
          job.id(),
          job.stage(),
          job.finalStage(),
          job.framework().name(),
          job.queue(),
          job.partition(),
          job.mix().getRatios(),
          job.submittedAtMs(),
          job.endedAtMs().stream().boxed().toList(),
          job.succeeded(),
          Stream.ofNullable(job.result())
              .map(StoredRuns::of)
              .filter(StoredRuns::hasValidValues)
              .toList());
    }

    RunState.JobState toState() {
      return new RunState.JobState(
          id,
          stage,
          last,
          Framework.valueOf(framework),
          queue,
          partition,
          ResourceMix.of(mix),
          submittedMs,
          toOptional(endedMs),
          succeeded,
          result.stream()
              .filter(StoredRuns::hasValidValues)
              .map(StoredRuns::toProfile)
              .findAny()
              .orElse(null));
    }
  }

  record RunStart(String user, String pipeline, String run, long startMs) {}

  static StoredRecovery of(RecoveryState state) {
    return new StoredRecovery(
        state.recordingSinceMs(),
        state.openRuns().stream().map(Run::of).toList(),
        state.closedJobIds(),
        state.runStartsMs().entrySet().stream()
            .map(entry ->
                new RunStart(
                    entry.getKey().user(),
                    entry.getKey().pipeline(),
                    entry.getKey().run(),
                    entry.getValue()))
            .toList(),
        state.propertiesByJobId());
  }

  RecoveryState toState() {
    Map<RunStartRegistry.Key, Long> startsMs = new LinkedHashMap<>();
    for (RunStart start : runStarts) {
      startsMs.put(new RunStartRegistry.Key(start.user, start.pipeline, start.run), start.startMs);
    }
    return new RecoveryState(
        recordingSinceMs,
        runs.stream().filter(run -> !run.jobs.isEmpty()).map(Run::toState).toList(),
        List.copyOf(closedJobs),
        startsMs,
        properties);
  }

  private static OptionalLong toOptional(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).findAny();
  }
}
