package org.yarndeadline.benchmarks.workload;

import org.jspecify.annotations.Nullable;

/**
 * One job as a trace describes it. Null components are randomly generated.
 *
 * @param allowedSeconds the time from submission to the deadline
 */
public record TraceJob(
    double submitSeconds,
    Demand demand,
    @Nullable String name,
    @Nullable String user,
    @Nullable String queue,
    @Nullable Double allowedSeconds,
    @Nullable PipelineStage stage,
    @Nullable Source source) {
  /** A job that comes from no file of the user's. */
  public TraceJob(
      double submitSeconds,
      Demand demand,
      @Nullable String name,
      @Nullable String user,
      @Nullable String queue,
      @Nullable Double allowedSeconds,
      @Nullable PipelineStage stage) {
    this(submitSeconds, demand, name, user, queue, allowedSeconds, stage, null);
  }

  /** A job that is in no pipeline. */
  public TraceJob(
      double submitSeconds,
      Demand demand,
      @Nullable String name,
      @Nullable String user,
      @Nullable String queue,
      @Nullable Double allowedSeconds) {
    this(submitSeconds, demand, name, user, queue, allowedSeconds, null);
  }

  /** A job of which only the work is known. */
  public TraceJob(double submitSeconds, Demand demand) {
    this(submitSeconds, demand, null, null, null, null);
  }

  public boolean isBackground() {
    return demand instanceof JobStructure structure && structure.role() == JobRole.BACKGROUND;
  }

  public TraceJob withQueue(String newQueue) {
    return new TraceJob(submitSeconds, demand, name, user, newQueue, allowedSeconds, stage, source);
  }

  /** Returns a copy with the given submit time, deadline, pipeline stage and source. */
  public TraceJob withSchedule(
      double newSubmitSeconds,
      @Nullable Double newAllowedSeconds,
      @Nullable PipelineStage newStage,
      Source newSource) {
    return new TraceJob(
        newSubmitSeconds, demand, name, user, queue, newAllowedSeconds, newStage, newSource);
  }

  /**
   * Returns the prefix of a message about this job; {@code number} is its position in the trace.
   */
  public String formatLabel(String traceName, int number) {
    return (source == null ? traceName : source.location())
        + ": job "
        + (name == null ? String.valueOf(number) : "'" + name + "'");
  }
}
