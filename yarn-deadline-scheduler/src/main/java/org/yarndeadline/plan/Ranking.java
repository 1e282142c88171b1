package org.yarndeadline.plan;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.pipeline.PipelineRunPlan;

/**
 * The latest schedules, and the orders derived from them.
 *
 * @param plannedAtMs the time to which the times in {@code schedules} are relative
 * @param orders by leaf path
 * @param schedules by partition; a non-exclusive partition maps to the default partition's schedule
 * @param estimates by job id, for all jobs except those submitted after planning
 * @param runs the runs of pipelines, and the expected runs of recurring jobs
 * @param expectedQueues the leaf queues in which jobs are expected, which the next snapshot must
 *     contain even if they are empty
 */
public record Ranking(
    long plannedAtMs,
    Map<String, LeafOrder> orders,
    Map<String, Schedule> schedules,
    Map<String, Estimate> estimates,
    List<PipelineRunPlan> runs,
    Set<String> expectedQueues) {

  public @Nullable JobSchedule findJobSchedule(String jobId) {
    for (Schedule schedule : schedules.values()) {
      JobSchedule jobSchedule = schedule.findJobSchedule(jobId);
      if (jobSchedule != null && jobSchedule.work().state() != JobWork.State.OTHER_PARTITION) {
        return jobSchedule;
      }
    }
    return null;
  }
}
