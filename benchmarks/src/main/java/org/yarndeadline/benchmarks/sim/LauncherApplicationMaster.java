package org.yarndeadline.benchmarks.sim;

import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.yarndeadline.benchmarks.workload.Job;

/** Runs one task in the AM's own container, as an Oozie launcher does. */
final class LauncherApplicationMaster extends ApplicationMaster {
  // Oozie's launcher reports a fixed progress, once a minute.
  private static final double PROGRESS = 0.5;
  private static final double HEARTBEAT_SECONDS = 60;

  private double taskStartSeconds = Double.NaN;

  LauncherApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
  }

  @Override
  void onStarted(LaunchedContainer amContainer) {
    taskStartSeconds = context.loop().getElapsedSeconds();
    amContainer.runComputation(jobStructure.getMapStage().seconds().getFirst(), this::finishJob);
  }

  @Override
  void onAmKilled() {
    if (!Double.isNaN(taskStartSeconds)) {
      recordLostWork(
          context.loop().getElapsedSeconds() - taskStartSeconds, jobStructure.amMemoryMb());
      taskStartSeconds = Double.NaN;
    }
  }

  @Override
  void handleAllocation(List<Container> allocated, long headroomMb) {}

  @Override
  double getProgress() {
    return PROGRESS;
  }

  @Override
  double getHeartbeatIntervalSeconds() {
    return HEARTBEAT_SECONDS;
  }
}
