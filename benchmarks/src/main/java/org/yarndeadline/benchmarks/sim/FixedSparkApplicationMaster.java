package org.yarndeadline.benchmarks.sim;

import java.util.function.Consumer;
import org.yarndeadline.benchmarks.workload.Job;

/** Requests a fixed number of executors without locality, and retains them until the job ends. */
final class FixedSparkApplicationMaster extends SparkApplicationMaster {
  FixedSparkApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
  }

  @Override
  int computeTargetExecutorCount(int executorCount) {
    return executorSettings.max();
  }

  @Override
  boolean requestsHostLocality() {
    return false;
  }
}
