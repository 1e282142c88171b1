package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;

/** Checks the users of one leaf queue against its user limit. */
public final class UserLimitChecker {
  /** A user's usage, and the limit that it exceeds. */
  public record Excess(Resources used, Resources limit) {}

  private final UserLimits limits;

  /**
   * @param allocations the allocations made in this leaf queue and partition since {@code snapshot}
   */
  public UserLimitChecker(
      Snapshot snapshot,
      Partition partition,
      Queue queue,
      Leaf leaf,
      List<ContainerAllocation> allocations) {
    limits = new UserLimits(queue, leaf, partition, PassType.OWN_PARTITION, snapshot);
    for (ContainerAllocation allocation : allocations) {
      limits.addUsage(limits.getUserUsage(allocation.job()), allocation.demand().size());
    }
  }

  /**
   * Returns {@code allocations} without those that take a user over the limit. Level 1 assumes that
   * each offer raises other users' limits, which is false for an offer that declines its resources.
   */
  public static List<ContainerAllocation> filterWithinLimits(
      Snapshot snapshot, Partition partition, List<ContainerAllocation> allocations) {
    Map<String, Queue> sharedLeaves = new HashMap<>();
    addSharedLeaves(partition.root(), sharedLeaves);
    Map<String, UserLimits> limitsByLeafPath = new HashMap<>();
    List<ContainerAllocation> accepted = new ArrayList<>();
    for (ContainerAllocation allocation : allocations) {
      Queue queue = sharedLeaves.get(allocation.job().queue());
      if (queue != null) {
        UserLimits limits =
            limitsByLeafPath.computeIfAbsent(
                queue.path(),
                path ->
                    new UserLimits(
                        queue,
                        Objects.requireNonNull(queue.leaf()),
                        partition,
                        PassType.OWN_PARTITION,
                        snapshot));
        UserLimits.UserUsage user = limits.getUserUsage(allocation.job());
        if (!limits.admitsContainer(user)) {
          continue;
        }
        limits.addUsage(user, allocation.demand().size());
      }
      accepted.add(allocation);
    }
    return accepted;
  }

  /** Collects the leaf queues in which one user's limit depends on the other users' usage. */
  private static void addSharedLeaves(Queue queue, Map<String, Queue> byPath) {
    Leaf leaf = queue.leaf();
    if (leaf != null && leaf.minimumUserShare() < 1) {
      byPath.put(queue.path(), queue);
    }
    queue.children().forEach(child -> addSharedLeaves(child, byPath));
  }

  /** Null if the job's user may have another container. */
  public @Nullable Excess findExcess(Job job) {
    UserLimits.UserUsage user = limits.getUserUsage(job);
    return limits.admitsContainer(user)
        ? null
        : new Excess(user.getUsed(), limits.getCurrentLimit(user));
  }

  /**
   * Returns how many containers of {@code size}, up to {@code maxCount}, the job's user may be
   * allocated at once.
   */
  public int countAllowedContainers(Job job, Resources size, int maxCount) {
    int count = 0;
    while (count < maxCount && admitsAfter(job, size.times(count))) {
      count++;
    }
    return count;
  }

  /**
   * Returns whether the job's user could have another container after an allocation of {@code
   * amount}.
   */
  public boolean admitsAfter(Job job, Resources amount) {
    return limits.admitsAfter(limits.getUserUsage(job), amount);
  }
}
