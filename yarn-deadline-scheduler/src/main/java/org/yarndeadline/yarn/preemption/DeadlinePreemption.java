package org.yarndeadline.yarn.preemption;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.reclaim.Preemptor;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.index.NodeEntry;

/** Warns and kills the containers that the {@link Preemptor} selects. */
public final class DeadlinePreemption {
  private static final Logger LOG = LoggerFactory.getLogger(DeadlinePreemption.class);

  /**
   * A warning is delivered in only one AM heartbeat, so it is repeated at the heartbeat interval.
   */
  private static final long PERIOD_MS = 1_000;

  private final SchedulerAccess access;
  private final ClusterIndex index;
  private final Preemptor preemptor = new Preemptor();
  private long lastRunMs = Long.MIN_VALUE / 2;

  public DeadlinePreemption(SchedulerAccess access, ClusterIndex index) {
    this.access = access;
    this.index = index;
  }

  /** Runs at the end of a round. The next round allocates the freed resources. */
  public void run(Snapshot snapshot, Ranking ranking, AllocationPlan plan) {
    if (snapshot.nowMs() - lastRunMs < PERIOD_MS) {
      return;
    }
    lastRunMs = snapshot.nowMs();
    CapacityScheduler scheduler = access.scheduler();
    Preemptor.Decision decision =
        preemptor.selectVictims(
            snapshot,
            ranking,
            access.getPreemptionWarningMs(),
            plan.allocations().stream()
                .map(allocation -> allocation.job().id())
                .collect(Collectors.toSet()));
    for (RunningTask task : decision.warn()) {
      findContainer(task)
          .filter(container -> !access.isOnDecommissioningNode(container))
          .ifPresent(container ->
              scheduler.markContainerForPreemption(container.getApplicationAttemptId(), container));
    }
    decision.kill().forEach(this::killTask);
  }

  public Map<String, Double> getPrePreemptionMbByLeaf(long nowMs) {
    return preemptor.getEarmarkedMb(nowMs);
  }

  private void killTask(RunningTask task) {
    access.runWithWriteLock(() ->
        findContainer(task)
            .ifPresent(container -> {
              if (access.tryKillAsPreempted(container)) {
                LOG.info("Preempting {} to save a deadline", container.getContainerId());
              }
            }));
  }

  private Optional<RMContainer> findContainer(RunningTask task) {
    NodeEntry node = index.getNode(task.nodeId());
    JobEntry job = index.getJob(task.jobId());
    return node == null || job == null || index.getSettings().isWatchMode()
        ? Optional.empty()
        : node.getNode().getCopiedListOfRunningContainers().stream()
            .filter(container -> container.getContainerId().getContainerId() == task.number())
            .filter(container ->
                container.getApplicationAttemptId().getApplicationId().equals(job.getId()))
            .filter(container -> !container.isAMContainer())
            .findAny();
  }
}
