package org.yarndeadline.benchmarks.sim;

import java.util.function.Consumer;
import org.yarndeadline.benchmarks.workload.Job;

/** A Tez session. It requests one container per task, and reports the current DAG's progress. */
final class TezApplicationMaster extends ExecutorApplicationMaster {
  // Each level of a DAG has three priorities, and a first attempt takes the middle one.
  private static final int FIRST_PRIORITY = 2;
  private static final int PRIORITIES_PER_LEVEL = 3;

  TezApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
  }

  @Override
  int computeTargetExecutorCount(int executorCount) {
    return executorSettings.computeRequiredCount(
        tasks.getRunnableCount() + tasks.getRunningCount());
  }

  @Override
  int getRequestPriority() {
    return FIRST_PRIORITY + PRIORITIES_PER_LEVEL * tasks.getRunnableDepth();
  }

  @Override
  double getProgress() {
    return tasks.getDagProgress();
  }
}
