package org.yarndeadline.reclaim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;

/** One partition as it would be without some containers. */
final class PreemptionSimulation {
  private final Snapshot snapshot;
  private final Partition partition;
  private final Map<String, Resources> freedByNodeId = new HashMap<>();
  private final Map<String, Resources> freedByJobId = new HashMap<>();
  private final Map<String, Resources> freedByQueuePath = new HashMap<>();

  PreemptionSimulation(Snapshot snapshot, Partition partition) {
    this.snapshot = snapshot;
    this.partition = partition;
  }

  void removeTask(RunningTask task) {
    update(task, Resources::plus);
  }

  void restoreTask(RunningTask task) {
    update(task, Resources::minus);
  }

  private void update(RunningTask task, BinaryOperator<Resources> operator) {
    freedByNodeId.merge(task.nodeId(), task.size(), operator);
    freedByJobId.merge(task.jobId(), task.size(), operator);
    for (String path = Objects.requireNonNull(snapshot.jobs().get(task.jobId())).queue();
        !path.isEmpty();
        path = path.substring(0, Math.max(0, path.lastIndexOf('.')))) {
      freedByQueuePath.merge(path, task.size(), operator);
    }
  }

  Resources getFree(Node node) {
    return node.free().plus(freedByNodeId.getOrDefault(node.id(), node.free().none()));
  }

  Resources getUsed(Queue queue) {
    return queue.used().minus(freedByQueuePath.getOrDefault(queue.path(), queue.used().none()));
  }

  double getLostMb(String jobId) {
    Resources lost = freedByJobId.get(jobId);
    return lost == null ? 0 : lost.weightMb(snapshot.cluster());
  }

  Partition buildPartition() {
    List<Node> openNodes = new ArrayList<>();
    for (Node node : partition.fleet().nodes()) {
      if (snapshot.minimumAllocation().fitsIn(getFree(node))) {
        openNodes.add(node.withFree(getFree(node)));
      }
    }
    return partition.with(openNodes, applyToQueue(partition.root()));
  }

  private Queue applyToQueue(Queue queue) {
    if (!freedByQueuePath.containsKey(queue.path())) {
      return queue;
    }
    Leaf leaf = queue.leaf();
    return new Queue(
        queue.path(),
        queue.guarantee(),
        queue.maximum(),
        getUsed(queue),
        queue.pending(),
        queue.priority(),
        queue.accessible(),
        queue.children().stream().map(this::applyToQueue).toList(),
        leaf == null ? null : leaf.withJobs(leaf.jobs().stream().map(this::applyToJob).toList()),
        queue.usageRatio());
  }

  private Job applyToJob(Job job) {
    Resources lost = freedByJobId.get(job.id());
    if (lost == null) {
      return job;
    }
    Map<String, Resources> used = new HashMap<>(job.used());
    used.computeIfPresent(partition.name(), (name, amount) -> amount.minus(lost));
    return job.withUsed(used);
  }
}
