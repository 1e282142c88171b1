package org.yarndeadline.yarn.index;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.model.Partition;
import org.yarndeadline.settings.SettingValues;

/** Combines each partition's nodes and queues for a snapshot. */
final class PartitionReader {
  /** CapacityScheduler skips a node after two missed heartbeats; a third allows for a busy RM. */
  private static final double HEARTBEAT_TIMEOUT_FACTOR = 1.5;

  private final CapacityScheduler scheduler;
  private final NodeIndex nodes;
  private final QueueIndex queues;
  private final TaskIndex tasks;

  PartitionReader(
      CapacityScheduler scheduler, NodeIndex nodes, QueueIndex queues, TaskIndex tasks) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.queues = queues;
    this.tasks = tasks;
  }

  /** Returns the partitions, the default partition first. */
  List<Partition> readPartitions(SettingValues settings, RoundContext context) {
    RMNodeLabelsManager labels = scheduler.getQueueContext().getLabelManager();
    QueueEntry root = queues.getOrCreateEntry(scheduler.getRootQueue());
    long heartbeatTimeoutMs = (long) (HEARTBEAT_TIMEOUT_FACTOR * scheduler.getSkipNodeInterval());
    double releaseIntervalMs = tasks.estimateReleaseIntervalMs(nodes.size(), context.nowMs());
    List<Partition> partitions = new ArrayList<>(1);
    nodes
        .getPartitions()
        .forEach((name, partitionNodes) ->
            partitions.add(
                new Partition(
                    name,
                    isNonExclusive(name, labels),
                    context
                        .types()
                        .fromYarn(labels.getResourceByLabel(name, scheduler.getClusterResource())),
                    partitionNodes.allNodes.size(),
                    releaseIntervalMs,
                    partitionNodes.getAvailableNodes(context.nowMs() - heartbeatTimeoutMs),
                    partitionNodes,
                    root.readQueue(
                        name,
                        context.types(),
                        settings,
                        scheduler.getQueueContext().getConfiguration()))));
    return partitions;
  }

  private static boolean isNonExclusive(String partition, RMNodeLabelsManager labels) {
    try {
      return !partition.isEmpty() && !labels.isExclusiveNodeLabel(partition);
    } catch (IOException labelWasRemoved) {
      return false;
    }
  }
}
