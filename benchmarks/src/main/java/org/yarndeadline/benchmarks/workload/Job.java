package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One job, ready to run. Times are seconds from the start of the run. A pipeline stage has the
 * submit time and the deadline of the whole pipeline, and its submission is deferred until its
 * parents end.
 *
 * @param number its position in submission order, from 1
 * @param allowedSeconds the time from submission to the deadline that it is evaluated against
 * @param gigabyteSeconds its allocated memory integrated over time, on an otherwise empty cluster
 * @param recording null unless it ran on a real cluster
 */
public record Job(
    int number,
    String name,
    String user,
    String queue,
    JobStructure structure,
    double submitSeconds,
    @Nullable Long allowedSeconds,
    double standaloneSeconds,
    double gigabyteSeconds,
    DeclaredValues declared,
    @Nullable PipelineStage stage,
    @Nullable Recording recording)
    implements Serializable {

  /** The values that the user declares in tags, which may be inaccurate. */
  public record DeclaredValues(
      @Nullable Long allowedSeconds, @Nullable Long runtimeSeconds, @Nullable String profile)
      implements Serializable {}

  public boolean hasDeadline() {
    return allowedSeconds != null;
  }

  public int getPriority() {
    return recording == null ? 0 : recording.priority();
  }

  /** The instant that the job's deadline tag names, if it has one. */
  public @Nullable Instant getDeclaredDeadline() {
    Long allowed = declared.allowedSeconds();
    return allowed == null
        ? null
        : Workload.START.plusMillis((long) Math.ceil(submitSeconds * 1000)).plusSeconds(allowed);
  }

  /** Returns a copy whose {@code gigabyteSeconds} is {@code size}. */
  public Job withGigabyteSeconds(double size) {
    return new Job(
        number,
        name,
        user,
        queue,
        structure,
        submitSeconds,
        allowedSeconds,
        standaloneSeconds,
        size,
        declared,
        stage,
        recording);
  }

  /** The job's YARN tags. */
  public Set<String> buildTags() {
    Set<String> tags = new TreeSet<>();
    if (declared.allowedSeconds() != null) {
      tags.add(
          "deadline=" + (stage == null ? declared.allowedSeconds() + "s" : getDeclaredDeadline()));
    }
    if (stage != null) {
      tags.add("pipeline=" + stage.pipeline());
    }
    if (declared.runtimeSeconds() != null) {
      tags.add("runtime=" + declared.runtimeSeconds() + "s");
    }
    if (declared.profile() != null) {
      tags.add("profile=" + declared.profile());
    }
    if (structure.kind() == JobKind.RIGID) {
      tags.add("gang=" + structure.getMapStage().getTaskCount());
    }
    return tags;
  }

  Job withSubmission(double seconds, DeclaredValues newDeclared) {
    return new Job(
        number,
        name,
        user,
        queue,
        structure,
        seconds,
        allowedSeconds,
        standaloneSeconds,
        gigabyteSeconds,
        newDeclared,
        stage,
        recording);
  }
}
