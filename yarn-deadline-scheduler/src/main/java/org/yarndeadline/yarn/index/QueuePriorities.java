package org.yarndeadline.yarn.index;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** A queue's priority applies only if its parent uses the priority-utilization ordering policy. */
public final class QueuePriorities {
  private QueuePriorities() {}

  /** Returns the priority of {@code queue} among its siblings; higher values come first. */
  public static int getEffectivePriority(CSQueue queue) {
    return queue.getParent() instanceof AbstractParentQueue parent
            && CapacitySchedulerConfiguration.QUEUE_PRIORITY_UTILIZATION_ORDERING_POLICY.equals(
                parent.getQueueOrderingPolicy().getConfigName())
        ? queue.getPriority().getPriority()
        : 0;
  }
}
