package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;

/** Builds one application from the events of its log. */
final class SparkEventAccumulator {
  /** The time from the launch of an AM to the start of the SparkContext in it. */
  private static final double DRIVER_START_SECONDS = 2;

  private static final class StageState {
    final SparkEvent.StageInfo info;
    final Map<Integer, Double> secondsByTask = new TreeMap<>();
    long endMs;

    StageState(SparkEvent.StageInfo info) {
      this.info = info;
      endMs = info.submissionTime();
    }
  }

  private final Map<String, String> properties = new HashMap<>();
  private final Map<Integer, StageState> stagesById = new LinkedHashMap<>();

  /** A skipped stage has the same last RDD as the stage that wrote its output. */
  private final Map<Integer, Integer> lastRddsByStageId = new HashMap<>();

  private final Map<String, Long> executorStartsMs = new HashMap<>();
  private @Nullable SparkEvent start;
  private @Nullable SparkEvent end;
  private long endedExecutorMs;
  private long lastEventMs;

  void addEvent(SparkEvent event) {
    lastEventMs = Math.max(lastEventMs, event.timestamp());
    switch (requireNonNullElse(event.type(), "")) {
      case "SparkListenerApplicationStart" -> start = event;
      case "SparkListenerApplicationEnd" -> end = event;
      case "SparkListenerEnvironmentUpdate" ->
          properties.putAll(requireNonNullElse(event.properties(), Map.of()));
      case "SparkListenerExecutorAdded" ->
          executorStartsMs.put(String.valueOf(event.executorId()), event.timestamp());
      case "SparkListenerExecutorRemoved" -> {
        Long startMs = executorStartsMs.remove(String.valueOf(event.executorId()));
        endedExecutorMs += startMs == null ? 0 : event.timestamp() - startMs;
      }
      case "SparkListenerJobStart" ->
          requireNonNullElse(event.jobStages(), List.<SparkEvent.StageInfo>of())
              .forEach(this::recordLastRdd);
      case "SparkListenerStageSubmitted", "SparkListenerStageCompleted" -> addStage(event.stage());
      case "SparkListenerTaskEnd" -> addTask(event);
      default -> {}
    }
  }

  /** Returns the application, or empty if the log has no start event. */
  Optional<RecordedJob> buildJob(InputLocation location) {
    if (start == null || start.timestamp() <= 0) {
      return Optional.empty();
    }
    properties.values().removeIf(Objects::isNull);
    SparkSettings settings = SparkSettings.parse(properties);
    double launchSeconds = start.timestamp() / 1000.0 - DRIVER_START_SECONDS;
    location.requireSeconds("the application's time", lastEventMs / 1000.0 - launchSeconds);
    double executorSeconds =
        (endedExecutorMs
                + executorStartsMs.values().stream().mapToLong(ms -> lastEventMs - ms).sum())
            / 1000.0;
    return Optional.of(
        new RecordedJob(
            location,
            requireNonNullElse(start.applicationId(), ""),
            new RecordedJob.Identity(
                start.applicationName(),
                start.user(),
                properties.get("spark.yarn.queue"),
                JobKind.SPARK.getApplicationType(),
                List.of(StringUtils.split(properties.getOrDefault("spark.yarn.tags", ""), ','))),
            Math.clamp(
                NumberUtils.toInt(properties.get("spark.yarn.priority")),
                0,
                InputLocation.MAX_TASKS),
            launchSeconds,
            launchSeconds,
            lastEventMs / 1000.0,
            end == null
                ? JobRole.BACKGROUND
                : end.exitCode() == 0 ? JobRole.BATCH : JobRole.FAILED_RUN,
            executorSeconds * settings.executorMemoryMb()
                + (lastEventMs / 1000.0 - launchSeconds) * settings.amMemoryMb(),
            0,
            null,
            new SparkApplication(settings, buildStages())));
  }

  private void recordLastRdd(SparkEvent.StageInfo stage) {
    stage.getRdds().stream()
        .mapToInt(SparkEvent.RddInfo::id)
        .max()
        .ifPresent(rdd -> lastRddsByStageId.put(stage.id(), rdd));
  }

  private void addStage(SparkEvent.@Nullable StageInfo stage) {
    if (stage != null && stage.submissionTime() > 0) {
      recordLastRdd(stage);
      StageState state = stagesById.computeIfAbsent(stage.id(), _ -> new StageState(stage));
      if (stage.submissionTime() == state.info.submissionTime()) {
        state.endMs = Math.max(state.endMs, stage.completionTime());
      }
      lastEventMs = Math.max(lastEventMs, Math.max(state.endMs, stage.submissionTime()));
    }
  }

  /** A later attempt of a stage repeats lost work, which the replay may not lose. */
  private void addTask(SparkEvent event) {
    StageState stage = stagesById.get(event.stageId());
    SparkEvent.TaskInfo task = event.task();
    if (stage != null
        && task != null
        && event.stageAttempt() == 0
        && event.taskEndReason() != null
        && "Success".equals(event.taskEndReason().reason())) {
      stage.secondsByTask.putIfAbsent(
          task.index(), Math.max(0, task.finishTime() - task.launchTime()) / 1000.0);
      stage.endMs = Math.max(stage.endMs, task.finishTime());
      lastEventMs = Math.max(lastEventMs, task.finishTime());
    }
  }

  private List<SparkApplication.RecordedStage> buildStages() {
    List<SparkApplication.RecordedStage> stages = new ArrayList<>();
    Map<Integer, Integer> indexesByStageId = new HashMap<>();
    Map<Integer, Integer> indexesByLastRdd = new HashMap<>();
    Map<Integer, Integer> indexesByCachedRdd = new HashMap<>();
    List<StageState> states =
        stagesById.values().stream()
            .sorted(Comparator.comparingLong(state -> state.info.submissionTime()))
            .toList();
    for (StageState state : states) {
      Set<Integer> parents = new TreeSet<>();
      for (Integer id : requireNonNullElse(state.info.parentIds(), List.<Integer>of())) {
        Optional.ofNullable(indexesByStageId.get(id))
            .or(() -> Optional.ofNullable(lastRddsByStageId.get(id)).map(indexesByLastRdd::get))
            .ifPresent(parents::add);
      }
      boolean cachesOutput = false;
      for (SparkEvent.RddInfo rdd : state.info.getRdds()) {
        if (rdd.isPersisted()) {
          Integer writer = indexesByCachedRdd.putIfAbsent(rdd.id(), stages.size());
          cachesOutput |= writer == null;
          Optional.ofNullable(writer).ifPresent(parents::add);
        }
      }
      double submitSeconds = state.info.submissionTime() / 1000.0;
      parents.removeIf(
          parent -> parent == stages.size() || stages.get(parent).endSeconds() > submitSeconds);
      indexesByStageId.put(state.info.id(), stages.size());
      Optional.ofNullable(lastRddsByStageId.get(state.info.id()))
          .ifPresent(rdd -> indexesByLastRdd.put(rdd, stages.size()));
      stages.add(
          new SparkApplication.RecordedStage(
              submitSeconds,
              state.endMs / 1000.0,
              List.copyOf(parents),
              List.copyOf(state.secondsByTask.values()),
              cachesOutput));
    }
    return stages;
  }
}
