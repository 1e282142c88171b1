package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.yarndeadline.benchmarks.ResourceManagerFactory;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/**
 * A queue as a running CapacityScheduler resolves it, regardless of how its capacity is configured.
 *
 * @param share its guaranteed share of the cluster
 * @param amShare the share of the queue that AMs may use
 */
public record QueueNode(
    String path,
    double share,
    double maximumShare,
    double amShare,
    boolean stopped,
    boolean createsChildren,
    List<QueueNode> children)
    implements Serializable {
  /** The same ratio as on simulated nodes. */
  private static final int MB_PER_VCORE = 512;

  /** Returns this queue and its descendants in pre-order. */
  public Stream<QueueNode> streamSubtree() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(QueueNode::streamSubtree));
  }

  /** Starts a scheduler, so no simulation may be running. */
  static QueueNode read(Map<String, String> settings, long clusterMb) {
    Map<String, String> mergedSettings = new HashMap<>(settings);
    mergedSettings.put(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());
    mergedSettings.put(QueuePlan.PREFIX + "schedule-asynchronously.enable", "false");
    try (var rm = ResourceManagerFactory.startOrExplain(mergedSettings)) {
      addClusterNode(rm, clusterMb);
      return of(((CapacityScheduler) rm.getScheduler()).getRootQueue(), clusterMb);
    }
  }

  /** Gives {@code rm} one node as large as the whole cluster, so that it resolves its queues. */
  public static void addClusterNode(VirtualResourceManager rm, long clusterMb) {
    var size = Resource.newInstance(clusterMb, (int) (clusterMb / MB_PER_VCORE));
    rm.addNode(rm.createNode("all", "/rack", size, size, _ -> {}));
  }

  private static QueueNode of(CSQueue queue, long clusterMb) {
    List<CSQueue> children = requireNonNullElse(queue.getChildQueues(), List.of());
    return new QueueNode(
        queue.getQueuePath(),
        computeShare(queue.getEffectiveCapacity(""), clusterMb),
        computeShare(queue.getEffectiveMaxCapacity(""), clusterMb),
        queue instanceof AbstractLeafQueue leaf ? leaf.getMaxAMResourcePerQueuePercent() : 1,
        queue.getState() != QueueState.RUNNING,
        queue instanceof ManagedParentQueue
            || (queue instanceof AbstractParentQueue parent
                && parent.isEligibleForAutoQueueCreation()),
        children.stream().map(child -> of(child, clusterMb)).toList());
  }

  /** Rounds to six decimals, because Hadoop computes capacities as floats. */
  private static double computeShare(Resource amount, long clusterMb) {
    return Math.round(1e6 * amount.getMemorySize() / clusterMb) / 1e6;
  }
}
