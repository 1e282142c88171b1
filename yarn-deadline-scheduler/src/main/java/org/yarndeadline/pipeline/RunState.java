package org.yarndeadline.pipeline;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.ResourceMix;

/**
 * A run that can still gain jobs, for the next ResourceManager. Times are wall-clock times.
 *
 * @param id that of its first job
 * @param key identifies the run among the open runs of its pipeline
 * @param name the user-specified run name; empty if there is none
 * @param mergedIntoDag whether the pipeline's DAG has been updated from this run
 * @param jobs in submission order
 */
public record RunState(
    PipelineDag.Key pipeline,
    String id,
    String key,
    String name,
    OptionalLong deadlineMs,
    boolean mergedIntoDag,
    List<JobState> jobs) {

  /**
   * One job of the run.
   *
   * @param stage its name, without the number that distinguishes it from others of that name
   * @param finalStage whether it is tagged as the last stage
   * @param endedAtMs empty while it runs
   * @param result null unless it succeeded and was fully observed
   */
  public record JobState(
      String id,
      String stage,
      boolean finalStage,
      Framework framework,
      String queue,
      String partition,
      ResourceMix mix,
      long submittedAtMs,
      OptionalLong endedAtMs,
      boolean succeeded,
      @Nullable Profile result) {}
}
