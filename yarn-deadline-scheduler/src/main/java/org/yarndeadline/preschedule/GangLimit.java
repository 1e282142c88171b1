package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;

/**
 * A fixed limit, lower than the partition's size, within which a gang must fit.
 *
 * @param user null for a queue's maximum; otherwise the user to whom {@code user-limit-factor}
 *     applies
 */
record GangLimit(String queue, @Nullable String user, Resources maximum, Resources used) {
  /**
   * Returns all limits that apply to {@code job}.
   *
   * @param overshoot the size of the one container by which a user may exceed the user limit
   */
  static List<GangLimit> findLimits(Job job, Resources overshoot, Partition partition) {
    List<GangLimit> limits = new ArrayList<>();
    collectLimits(partition.root(), job, overshoot, partition, limits);
    limits.removeIf(limit -> partition.total().fitsIn(limit.maximum()));
    return limits;
  }

  private static void collectLimits(
      Queue queue, Job job, Resources overshoot, Partition partition, List<GangLimit> limits) {
    if (!job.isIn(queue.path())) {
      return;
    }
    limits.add(new GangLimit(queue.path(), null, queue.maximum(), queue.used()));
    queue.children().forEach(child -> collectLimits(child, job, overshoot, partition, limits));
    Leaf leaf = queue.leaf();
    if (leaf != null && leaf.userLimitFactor() >= 0 && !queue.guarantee().isNone()) {
      Resources used = overshoot.none();
      for (Job other : leaf.jobs()) {
        if (other.user().equals(job.user())) {
          used = used.plus(other.used().getOrDefault(partition.name(), overshoot.none()));
        }
      }
      Resources maximum = queue.guarantee().times(leaf.userLimitFactor() * job.userWeight());
      limits.add(new GangLimit(queue.path(), job.user(), maximum.plus(overshoot), used));
    }
  }

  boolean appliesTo(Job job) {
    return job.isIn(queue) && (user == null || user.equals(job.user()));
  }

  Resources getHeadroom() {
    return maximum.minus(used);
  }
}
