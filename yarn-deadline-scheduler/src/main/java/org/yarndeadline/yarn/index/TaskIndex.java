package org.yarndeadline.yarn.index;

import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.yarndeadline.estimate.ContainerExit;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.NodeSpeed;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;

/** Tracks containers from allocation to completion, and notifies the estimator. */
final class TaskIndex {
  /** About one task duration, so that the completion rate tracks the load. */
  private static final double COMPLETION_DECAY_MS = 30_000;

  private final Estimator estimator;

  /** Containers that were discovered already running, whose start times are unknown. */
  private final Set<ContainerId> recoveredContainers = new HashSet<>();

  private double decayedCompletionCount;
  private long lastDecayMs;

  TaskIndex(Estimator estimator) {
    this.estimator = estimator;
  }

  void onAllocationCommitted(
      ContainerAllocation allocation,
      NodeEntry node,
      ContainerId id,
      Locality locality,
      RoundContext context) {
    // An increase is allocated as a separate container, which YARN immediately merges into the
    // existing one.
    if (allocation.demand().role() != Role.GROWTH) {
      addTask(
          node,
          id,
          new RunningTask(
              id.getContainerId(),
              allocation.job().id(),
              node.id,
              allocation.demand().phase(),
              allocation.demand().role(),
              allocation.demand().size(),
              allocation.group().best() == Locality.NODE ? locality : Locality.NODE,
              allocation.node().pace(),
              context.nowMs()),
          context);
    }
  }

  /**
   * Starts tracking a container that was discovered already running, for example after a restart.
   */
  void recoverContainer(RMContainer container, JobEntry job, NodeEntry node, RoundContext context) {
    if (!container.completed()
        && trackContainer(
            container,
            job.isAmContainer(container),
            Locality.NODE,
            job,
            node,
            context.nowMs(),
            context)) {
      recoveredContainers.add(container.getContainerId());
    }
  }

  /** Tracks a container chosen by CapacityScheduler's allocator or the placement processor. */
  void onExternalAllocation(
      RMContainer container,
      boolean isAmContainer,
      NodeType locality,
      JobEntry job,
      NodeEntry node,
      long atMs,
      RoundContext context) {
    Locality dataLocality =
        locality == NodeType.NODE_LOCAL || !job.resourceNames.hasHostOrRack()
            ? Locality.NODE
            : locality == NodeType.RACK_LOCAL ? Locality.RACK : Locality.ANY;
    trackContainer(container, isAmContainer, dataLocality, job, node, atMs, context);
  }

  /** Returns false if {@code container} is already tracked, is an increase, or is opportunistic. */
  private boolean trackContainer(
      RMContainer container,
      boolean isAmContainer,
      Locality dataLocality,
      JobEntry job,
      NodeEntry node,
      long startedAtMs,
      RoundContext context) {
    ContainerId id = container.getContainerId();
    SchedulerRequestKey key = container.getAllocatedSchedulerKey();
    Framework framework = job.getSpec().framework();
    Role role = DemandReader.getRole(framework, key, isAmContainer);
    if (node.tasks.containsKey(id)
        || role == Role.GROWTH
        || container.getExecutionType() != ExecutionType.GUARANTEED) {
      return false;
    }
    job.waitingSinceMs = startedAtMs;
    addTask(
        node,
        id,
        new RunningTask(
            id.getContainerId(),
            job.getSpec().id(),
            node.id,
            DemandReader.getPhase(framework, key.getPriority().getPriority()),
            role,
            context.types().fromYarn(container.getAllocatedResource()),
            role == Role.WORKER ? dataLocality : Locality.NODE,
            node.model == null ? NodeSpeed.TYPICAL : node.model.pace(),
            startedAtMs),
        context);
    return true;
  }

  void onContainerCompleted(
      NodeEntry node, ContainerId id, int exitStatus, long atMs, RoundContext context) {
    RunningTask task = node.tasks.remove(id);
    if (task != null) {
      ContainerExit outcome =
          !recoveredContainers.isEmpty() && recoveredContainers.remove(id)
              ? ContainerExit.VOID
              : classifyExitStatus(exitStatus);
      estimator.onTaskEnded(task, outcome, atMs, context.cluster());
      decayedCompletionCount++;
    }
  }

  /**
   * Returns the mean time between container completions on one node; infinite if there have been
   * none.
   */
  double estimateReleaseIntervalMs(int nodeCount, long nowMs) {
    decayedCompletionCount *= Math.exp(Math.min(0, lastDecayMs - nowMs) / COMPLETION_DECAY_MS);
    lastDecayMs = nowMs;
    return decayedCompletionCount > 0
        ? nodeCount * COMPLETION_DECAY_MS / decayedCompletionCount
        : Double.POSITIVE_INFINITY;
  }

  private void addTask(NodeEntry node, ContainerId id, RunningTask task, RoundContext context) {
    node.tasks.put(id, task);
    estimator.onTaskStarted(task, context.cluster());
  }

  private static ContainerExit classifyExitStatus(int exitStatus) {
    if (exitStatus == ContainerExitStatus.SUCCESS) {
      return ContainerExit.EXITED;
    }
    if (exitStatus == ContainerExitStatus.KILLED_BY_APPMASTER) {
      return ContainerExit.STOPPED;
    }
    // Positive values are process exit codes; 143 is the exit code after SIGTERM.
    boolean crashed = exitStatus > 0 && exitStatus != 143;
    return crashed
            || exitStatus == ContainerExitStatus.DISKS_FAILED
            || exitStatus == ContainerExitStatus.INVALID
        ? ContainerExit.FAILED
        : ContainerExit.VOID;
  }
}
