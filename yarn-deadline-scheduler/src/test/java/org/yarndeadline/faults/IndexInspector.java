package org.yarndeadline.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.yarn.index.ClusterIndex;

/**
 * Reads a scheduler's cluster index between rounds, and compares it with YARN's resource
 * accounting.
 */
final class IndexInspector {
  /**
   * Jobs with more request keys are not compared, because the index reads only part of their
   * requests.
   */
  private static final int MAX_KEYS_COMPARED = 100;

  private static final int MAX_TASKS_PER_KEY = 1_000_000;

  private final DeadlineScheduler scheduler;
  private final ClusterIndex index;
  private final Object roundLock;
  private final List<String> differences = new ArrayList<>();

  IndexInspector(DeadlineScheduler scheduler) {
    this.scheduler = scheduler;
    try {
      Object engine = FieldUtils.readField(scheduler, "engine", true);
      index = (ClusterIndex) FieldUtils.readField(engine, "index", true);
      roundLock = FieldUtils.readField(engine, "round", true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Applies {@code reader} to the snapshot that the next round would use. */
  <T> T readSnapshot(Function<Snapshot, T> reader) {
    synchronized (roundLock) {
      return reader.apply(index.createSnapshot());
    }
  }

  Job getJob(ApplicationId id) {
    return readSnapshot(snapshot -> snapshot.jobs().get(id.toString()));
  }

  Estimate estimateJob(ApplicationId id) {
    return readSnapshot(snapshot ->
        index.getEstimator().estimateJob(snapshot.jobs().get(id.toString()), snapshot, 1));
  }

  /** Returns the node {@code id}, which must have available resources. */
  Node getOpenNode(NodeId id) {
    return readSnapshot(snapshot ->
        snapshot.partitions().get(0).openNodes().stream()
            .filter(node -> node.id().equals(id.toString()))
            .findAny()
            .orElseThrow());
  }

  /**
   * Returns the time until the deadline of application {@code id}, measured on the scheduler's
   * clock.
   */
  Duration getTimeUntilDeadline(ApplicationId id) {
    return readSnapshot(snapshot ->
        Duration.ofMillis(
            snapshot.jobs().get(id.toString()).deadlineMs().orElseThrow() - snapshot.nowMs()));
  }

  List<String> findDifferences() {
    return readSnapshot(snapshot -> {
      compareJobs(snapshot);
      compareNodes(snapshot);
      return differences;
    });
  }

  private void compareJobs(Snapshot snapshot) {
    Map<String, SchedulerApplication<FiCaSchedulerApp>> yarnApplications = new HashMap<>();
    scheduler
        .getSchedulerApplications()
        .forEach((id, app) -> yarnApplications.put(id.toString(), app));
    compareValues("jobs", snapshot.jobs().keySet(), yarnApplications.keySet());
    yarnApplications.forEach((id, app) -> {
      Job job = snapshot.jobs().get(id);
      FiCaSchedulerApp attempt = app.getCurrentAppAttempt();
      if (job != null && attempt != null && !attempt.isStopped()) {
        compareJob(job, attempt);
      }
    });
  }

  private void compareJob(Job job, FiCaSchedulerApp attempt) {
    compareValues("queue of " + job.id(), job.queue(), attempt.getCSLeafQueue().getQueuePath());
    compareValues(
        "activation of " + job.id(),
        job.stage() != Job.Stage.INACTIVE,
        attempt.getCSLeafQueue().getApplications().contains(attempt));
    compareValues(
        "memory of " + job.id(),
        job.used().values().stream().mapToLong(used -> used.memoryMb()).sum(),
        attempt.getAppAttemptResourceUsage().getAllUsed().getMemorySize());
    RMApp app = scheduler.getRMContext().getRMApps().get(attempt.getApplicationId());
    // Until an AM updates its request counts, the index reduces its demand for a few seconds.
    boolean amRunning =
        app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.RUNNING;
    if ((amRunning || attempt.isWaitingForAMContainer())
        && attempt.getSchedulerKeys().size() <= MAX_KEYS_COMPARED) {
      compareValues(
          "pending tasks of " + job.id(),
          job.demands().stream().mapToInt(Demand::tasks).sum(),
          attempt.getSchedulerKeys().stream()
              .mapToInt(key -> Math.min(MAX_TASKS_PER_KEY, attempt.getOutstandingAsksCount(key)))
              .sum());
    }
  }

  private void compareNodes(Snapshot snapshot) {
    Map<String, String> indexFreeMemory = new TreeMap<>();
    int nodeCount = 0;
    for (Partition partition : snapshot.partitions()) {
      nodeCount += partition.nodeCount();
      for (Node node : partition.openNodes()) {
        indexFreeMemory.put(node.id(), partition.name() + ":" + node.free().memoryMb());
      }
    }
    Map<String, String> yarnFreeMemory = new TreeMap<>();
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      String id = node.getNodeID().toString();
      long freeMb = node.getUnallocatedResource().getMemorySize();
      if (freeMb >= TestCluster.GB && node.getRMNode().getState() == NodeState.RUNNING) {
        yarnFreeMemory.put(id, node.getPartition() + ":" + freeMb);
      }
      compareValues(
          "containers on " + id,
          snapshot.tasksOnNode().apply(id).stream()
              .map(task -> task.jobId() + "/" + task.number())
              .collect(Collectors.toSet()),
          node.getCopiedListOfRunningContainers().stream()
              .filter(container -> !container.completed())
              .map(RMContainer::getContainerId)
              .map(containerId ->
                  containerId.getApplicationAttemptId().getApplicationId()
                      + "/"
                      + containerId.getContainerId())
              .collect(Collectors.toSet()));
    }
    compareValues("nodes", nodeCount, scheduler.getNumClusterNodes());
    compareValues("free memory", indexFreeMemory, yarnFreeMemory);
  }

  private void compareValues(String label, Object indexValue, Object yarnValue) {
    if (!indexValue.equals(yarnValue)) {
      differences.add(label + ": " + indexValue + " in the index, " + yarnValue + " in YARN");
    }
  }
}
