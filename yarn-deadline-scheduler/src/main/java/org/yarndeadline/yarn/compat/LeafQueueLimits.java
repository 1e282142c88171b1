package org.yarndeadline.yarn.compat;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A leaf queue's limits in one partition, read from YARN's resource accounting on each call.
 * Thread-safe.
 */
public record LeafQueueLimits(
    CapacityScheduler scheduler, AbstractLeafQueue leaf, String partition) {
  public boolean isUnderGuarantee() {
    return !meetsGuaranteeWithout(Resources.none());
  }

  public boolean meetsGuaranteeWithout(Resource amount) {
    return !exceeds(
        leaf.getEffectiveCapacity(partition),
        Resources.subtract(leaf.getQueueResourceUsage().getUsed(partition), amount));
  }

  /** Returns whether the user limit allows {@code userName} one more container. */
  public boolean isWithinUserLimit(String userName) {
    return isWithinUserLimitWithout(userName, Resources.none());
  }

  public boolean isWithinUserLimitWithout(String userName, Resource amount) {
    UsersManager.User user = leaf.getUser(userName);
    return user == null
        || !exceeds(Resources.subtract(user.getUsed(partition), amount), getUserLimit(userName));
  }

  public Resource getUserLimit(String userName) {
    return leaf.getResourceLimitForActiveUsers(
        userName,
        scheduler.getClusterResource(),
        partition,
        SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  /**
   * Returns the headroom under the maximum of the leaf queue and of every ancestor, including the
   * root.
   */
  public Resource getHeadroom() {
    Resource headroom = getHeadroomUnderMaximum(leaf, partition);
    for (CSQueue queue = leaf.getParent(); queue != null; queue = queue.getParent()) {
      headroom = Resources.componentwiseMin(headroom, getHeadroomUnderMaximum(queue, partition));
    }
    return headroom;
  }

  public static Resource getHeadroomUnderMaximum(CSQueue queue, String partition) {
    return Resources.subtractNonNegative(
        queue.getQueueResourceQuotas().getEffectiveMaxResource(partition),
        queue.getQueueResourceUsage().getUsed(partition));
  }

  /**
   * Returns whether {@code size} fits in {@code available} according to the configured calculator,
   * which may compare only memory.
   */
  public boolean fits(Resource size, Resource available) {
    return Resources.fitsIn(scheduler.getResourceCalculator(), size, available);
  }

  private boolean exceeds(Resource first, Resource second) {
    return Resources.greaterThan(
        scheduler.getResourceCalculator(), scheduler.getClusterResource(), first, second);
  }
}
