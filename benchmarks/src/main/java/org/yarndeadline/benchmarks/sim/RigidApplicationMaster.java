package org.yarndeadline.benchmarks.sim;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.RandomStream;

/**
 * A gang job: starts when all its containers are allocated, retains them until it ends, and
 * restarts if one is lost.
 */
final class RigidApplicationMaster extends ApplicationMaster {
  private static final int PRIORITY = 1;

  /**
   * A partial gang without a new allocation for this long releases all containers, and requests
   * again after a random backoff of at most the same duration. Otherwise two such jobs would
   * deadlock under a scheduler without gang scheduling.
   */
  private static final double PARTIAL_GANG_TIMEOUT_SECONDS = 600;

  private final Map<ContainerId, LaunchedContainer> gangContainers = new LinkedHashMap<>();
  private final RandomStream backoffRandom;
  private int requestedCount;
  private int unfinishedCount;
  private double lastAllocationSeconds;
  private double backoffEndSeconds;

  RigidApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
    backoffRandom = new RandomStream(context.workload().seed(), "back-off " + job.number());
    setRequestedCount(jobStructure.getMapStage().getTaskCount());
  }

  @Override
  double getProgress() {
    return unfinishedCount == 0
        ? 0
        : gangContainers.values().stream()
            .mapToDouble(LaunchedContainer::getProgress)
            .min()
            .orElse(0);
  }

  @Override
  void handleAllocation(List<Container> allocated, long headroomMb) {
    double now = context.loop().getElapsedSeconds();
    int gangSize = jobStructure.getMapStage().getTaskCount();
    for (Container container : allocated) {
      if (requestedCount == 0) {
        releaseContainer(container);
        continue;
      }
      setRequestedCount(requestedCount - 1);
      lastAllocationSeconds = now;
      gangContainers.put(
          container.getId(), launchContainer(container, () -> onContainerLost(container.getId())));
      if (gangContainers.size() == gangSize) {
        startGang();
      }
    }
    if (!gangContainers.isEmpty()
        && gangContainers.size() < gangSize
        && now - lastAllocationSeconds > PARTIAL_GANG_TIMEOUT_SECONDS) {
      killAllContainers();
      backoffEndSeconds = now + backoffRandom.nextDouble(0, PARTIAL_GANG_TIMEOUT_SECONDS);
    }
    setRequestedCount(now < backoffEndSeconds ? 0 : gangSize - gangContainers.size());
  }

  @Override
  void recordKilledWork(LaunchedContainer launchedContainer) {
    if (unfinishedCount > 0) {
      recordLostWork(
          context.loop().getElapsedSeconds() - lastAllocationSeconds,
          (long) gangContainers.size() * jobStructure.getMapStage().memoryMb());
    }
  }

  private void startGang() {
    unfinishedCount = gangContainers.size();
    Iterator<Double> seconds = jobStructure.getMapStage().seconds().iterator();
    for (LaunchedContainer launchedContainer : gangContainers.values()) {
      launchedContainer.runComputation(
          seconds.next(),
          () -> {
            if (--unfinishedCount == 0) {
              finishJob();
            }
          });
    }
  }

  private void onContainerLost(ContainerId id) {
    gangContainers.remove(id);
    if (unfinishedCount > 0) {
      killAllContainers();
    }
  }

  private void killAllContainers() {
    gangContainers
        .values()
        .forEach(launchedContainer ->
            completeContainer(launchedContainer, ContainerExitStatus.KILLED_BY_APPMASTER));
    gangContainers.clear();
    unfinishedCount = 0;
  }

  private void setRequestedCount(int count) {
    addRequests(PRIORITY, jobStructure.getMapStage().memoryMb(), count - requestedCount);
    requestedCount = count;
  }
}
