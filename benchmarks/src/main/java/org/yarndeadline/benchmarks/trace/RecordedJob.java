package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.outcome.ContainerUsage;

/**
 * One application of a real cluster. Times are seconds since 1970.
 *
 * @param id its application ID, or the empty string
 * @param finishSeconds for a job that had not ended, the time of the export
 * @param vcoreSeconds 0 if unknown
 */
record RecordedJob(
    InputLocation location,
    String id,
    Identity identity,
    int priority,
    double submitSeconds,
    double launchSeconds,
    double finishSeconds,
    JobRole role,
    double memoryMbSeconds,
    double vcoreSeconds,
    @Nullable Details details,
    @Nullable SparkApplication spark) {
  /** Larger than any node, and far from an overflow. */
  private static final int MAX_CONTAINER_MB = 1 << 24;

  /** What the job's submission says of it. */
  record Identity(
      @Nullable String name,
      @Nullable String user,
      @Nullable String queue,
      String type,
      List<String> tags) {}

  /**
   * What only the scheduler's record of outcomes has.
   *
   * @param waitSeconds how much earlier it would have finished with all its requests satisfied
   */
  record Details(
      @Nullable Double deadlineSeconds, double waitSeconds, @Nullable ContainerUsage containers) {}

  /** Returns the role of a job that has ended with {@code finalStatus}, which may be absent. */
  static JobRole parseRole(@Nullable String finalStatus) {
    return "FAILED".equalsIgnoreCase(finalStatus) || "KILLED".equalsIgnoreCase(finalStatus)
        ? JobRole.FAILED_RUN
        : JobRole.BATCH;
  }

  double getDurationSeconds() {
    return Math.max(1, finishSeconds - launchSeconds);
  }

  /** Returns the sizes and counts of its containers, as far as they are recorded. */
  ContainerUsage getContainers() {
    return details == null
        ? ContainerUsage.NONE
        : requireNonNullElse(details.containers(), ContainerUsage.NONE);
  }

  /** Returns the mean size of its containers other than the AM, or 0 if it is not recorded. */
  int getMeanWorkerMb() {
    ContainerUsage containers = getContainers();
    return containers.workerCount() <= 0
        ? 0
        : Math.clamp(containers.workerMemoryMb() / containers.workerCount(), 0, MAX_CONTAINER_MB);
  }

  /** Returns the size of its AM, or {@code defaultMb} if it is not recorded. */
  int getAmMemoryMb(int defaultMb) {
    long memoryMb = getContainers().amMemoryMb();
    return memoryMb <= 0 ? defaultMb : (int) Math.min(MAX_CONTAINER_MB, memoryMb);
  }

  /** Returns the memory-seconds of its other containers, which do not depend on how it waited. */
  double getWorkerMbSeconds(int defaultAmMemoryMb) {
    return Math.max(0, memoryMbSeconds - getDurationSeconds() * getAmMemoryMb(defaultAmMemoryMb));
  }

  /**
   * Returns this job with the additional data of {@code other}, which describes the same
   * application. The tags of an outcome include what a rule has set.
   */
  RecordedJob join(RecordedJob other) {
    return new RecordedJob(
        location,
        id,
        other.details != null ? other.identity : identity,
        priority,
        submitSeconds,
        launchSeconds,
        finishSeconds,
        role,
        memoryMbSeconds > 0 ? memoryMbSeconds : other.memoryMbSeconds,
        vcoreSeconds,
        details != null ? details : other.details,
        spark != null ? spark : other.spark);
  }
}
