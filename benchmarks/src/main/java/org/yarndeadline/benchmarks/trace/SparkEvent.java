package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that a replay reads from one line of a Spark event log. Times are milliseconds. */
record SparkEvent(
    @JsonProperty("Event") @Nullable String type,
    @JsonProperty("Timestamp") long timestamp,
    @JsonProperty("App ID") @Nullable String applicationId,
    @JsonProperty("App Name") @Nullable String applicationName,
    @JsonProperty("User") @Nullable String user,
    @JsonProperty("ExitCode") int exitCode,
    @JsonProperty("Spark Properties") @Nullable Map<String, String> properties,
    @JsonProperty("Executor ID") @Nullable String executorId,
    @JsonProperty("Stage Info") @Nullable StageInfo stage,
    @JsonProperty("Stage Infos") @Nullable List<StageInfo> jobStages,
    @JsonProperty("Stage ID") int stageId,
    @JsonProperty("Stage Attempt ID") int stageAttempt,
    @JsonProperty("Task End Reason") @Nullable TaskEndReason taskEndReason,
    @JsonProperty("Task Info") @Nullable TaskInfo task) {
  record StageInfo(
      @JsonProperty("Stage ID") int id,
      @JsonProperty("Parent IDs") @Nullable List<Integer> parentIds,
      @JsonProperty("RDD Info") @Nullable List<RddInfo> rdds,
      @JsonProperty("Submission Time") long submissionTime,
      @JsonProperty("Completion Time") long completionTime) {
    List<RddInfo> getRdds() {
      return requireNonNullElse(rdds, List.of());
    }
  }

  record RddInfo(
      @JsonProperty("RDD ID") int id,
      @JsonProperty("Storage Level") @Nullable StorageLevel storageLevel) {
    boolean isPersisted() {
      return storageLevel != null && (storageLevel.usesMemory() || storageLevel.usesDisk());
    }
  }

  record StorageLevel(
      @JsonProperty("Use Memory") boolean usesMemory, @JsonProperty("Use Disk") boolean usesDisk) {}

  record TaskEndReason(@JsonProperty("Reason") @Nullable String reason) {}

  record TaskInfo(
      @JsonProperty("Index") int index,
      @JsonProperty("Launch Time") long launchTime,
      @JsonProperty("Finish Time") long finishTime) {}
}
