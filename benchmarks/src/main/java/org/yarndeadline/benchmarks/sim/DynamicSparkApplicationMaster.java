package org.yarndeadline.benchmarks.sim;

import java.util.function.Consumer;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;

/**
 * Spark with dynamic allocation. While tasks are pending it adds 1, 2, 4 and so on executors per
 * second, up to the count that the stage's backlog requires. The driver runs in the AM, so losing
 * the AM restarts the job.
 */
final class DynamicSparkApplicationMaster extends SparkApplicationMaster {
  /** {@code spark.yarn.scheduler.heartbeat.interval-ms}. */
  private static final double SLOW_HEARTBEAT_SECONDS = 3;

  private int targetCount;
  private int increment = 1;
  private double lastIncreaseSeconds;

  DynamicSparkApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
  }

  @Override
  int computeTargetExecutorCount(int executorCount) {
    int requiredCount =
        executorSettings.computeRequiredCount(tasks.getRunnableCount() + tasks.getRunningCount());
    if (requiredCount > targetCount && tasks.getRunnableCount() > 0) {
      targetCount = Math.min(requiredCount, Math.max(targetCount, executorCount) + increment);
      increment *= 2;
      lastIncreaseSeconds = context.loop().getElapsedSeconds();
    } else {
      targetCount = Math.min(Math.max(targetCount, executorSettings.min()), requiredCount);
    }
    if (targetCount == requiredCount) {
      increment = 1;
    }
    return targetCount;
  }

  /** The interval is short just after a new request, and long otherwise. */
  @Override
  double getHeartbeatIntervalSeconds() {
    return hasPendingRequests()
            && context.loop().getElapsedSeconds() - lastIncreaseSeconds < SLOW_HEARTBEAT_SECONDS
        ? JobKind.HEARTBEAT_SECONDS
        : SLOW_HEARTBEAT_SECONDS;
  }

  @Override
  void onAmKilled() {
    tasks.reset();
    targetCount = 0;
    increment = 1;
  }
}
