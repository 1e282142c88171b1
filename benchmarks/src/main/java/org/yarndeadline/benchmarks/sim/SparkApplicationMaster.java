package org.yarndeadline.benchmarks.sim;

import java.util.function.Consumer;
import org.yarndeadline.benchmarks.workload.Job;

/**
 * Behaviour common to Spark's fixed and dynamic allocation: one priority, and a constant progress
 * of 10%.
 */
abstract class SparkApplicationMaster extends ExecutorApplicationMaster {
  private static final int PRIORITY = 1;
  private static final double PROGRESS = 0.1;

  SparkApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
  }

  @Override
  final double getProgress() {
    return PROGRESS;
  }

  @Override
  final int getRequestPriority() {
    return PRIORITY;
  }
}
