package org.yarndeadline.yarn.activation;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.model.Partition;

/**
 * Updates each queue's AM limit, which depends on the capacity currently available to the queue.
 * CapacityScheduler recomputes it only as a side effect of its own allocator.
 */
final class AmLimits {
  /** An update takes time linear in the queue's job count, so smaller changes are ignored. */
  private static final double MIN_RELATIVE_CHANGE = 0.05;

  private final CapacityScheduler scheduler;
  private final Map<String, Long> appliedMb = new HashMap<>();

  AmLimits(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Passes an update to {@code runner} if the limit of {@code leaf} has changed. The update may
   * activate applications.
   */
  void updateIfChanged(AbstractLeafQueue leaf, Consumer<Runnable> runner) {
    Resource cluster = scheduler.getClusterResource();
    long limitMb = computeLimits(leaf, cluster).getLimit().getMemorySize();
    Long previousMb = appliedMb.get(leaf.getQueuePath());
    if (limitMb <= 0
        || (previousMb != null
            && Math.abs(limitMb - previousMb) <= MIN_RELATIVE_CHANGE * previousMb)) {
      return;
    }
    appliedMb.put(leaf.getQueuePath(), limitMb);
    runner.accept(() -> {
      Resource current = scheduler.getClusterResource();
      ResourceLimits limit = computeLimits(leaf, current);
      leaf.getWriteLock().lock();
      try {
        leaf.refreshAfterResourceCalculation(current, limit);
      } finally {
        leaf.getWriteLock().unlock();
      }
    });
  }

  void retainQueues(Set<String> paths) {
    appliedMb.keySet().retainAll(paths);
  }

  private ResourceLimits computeLimits(CSQueue queue, Resource cluster) {
    if (queue.getParent() instanceof AbstractParentQueue parent) {
      return parent.getResourceLimitsOfChild(
          queue, cluster, computeLimits(parent, cluster), Partition.DEFAULT, false);
    }
    return new ResourceLimits(
        scheduler
            .getQueueContext()
            .getLabelManager()
            .getResourceByLabel(Partition.DEFAULT, cluster));
  }
}
