package org.yarndeadline.preschedule;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;

/**
 * CapacityScheduler's user limit for one leaf queue and partition, updated after each allocation.
 * The limit rises as the queue fills, and a user who is at the limit, but not over it, still gets
 * one more container.
 */
final class UserLimits {
  /** Far above the error of a sum of floats, and below the share of one container. */
  private static final double MAX_ROUNDING_ERROR = 1e-5;

  /** One user's resource usage. */
  static final class UserUsage {
    private final double weight;
    private Resources used;

    /**
     * Containers with a node reservation. They count against this user and do not raise other
     * users' limits.
     */
    private Resources reserved;

    /** Whether the user counts in the limit. */
    private boolean active;

    /** Summed over all partitions. The user becomes inactive once this amount is allocated. */
    private double pendingMb;

    private UserUsage(double weight, Resources used) {
      this.weight = weight;
      this.used = used;
      reserved = used.none();
    }

    Resources getUsed() {
      return used;
    }
  }

  private final Map<String, UserUsage> usageByUser = new HashMap<>();
  private final Leaf leaf;
  private final float usageRatio;
  private final Resources cluster;
  private final Resources total;
  private final Resources minimumAllocation;
  private final Resources capacity;
  private final Resources maxLimit;
  private Resources activeUsed;
  private double activeWeight;
  private double consumedShare;

  /**
   * The limit for a user of weight 1. Allocations raise it, so it is recomputed only when a user
   * exceeds it.
   */
  private Resources limit;

  private boolean limitIsCurrent;

  UserLimits(Queue queue, Leaf leaf, Partition partition, PassType passType, Snapshot snapshot) {
    this.leaf = leaf;
    usageRatio = queue.usageRatio();
    minimumAllocation = snapshot.minimumAllocation();
    cluster = snapshot.cluster();
    total = partition.total();
    capacity = selectLarger(queue.guarantee(), minimumAllocation);
    if (passType == PassType.NON_EXCLUSIVE) {
      maxLimit = total;
    } else if (leaf.userLimitFactor() < 0 || queue.guarantee().isNone()) {
      maxLimit = queue.maximum().roundedDownTo(minimumAllocation);
    } else {
      maxLimit = capacity.times(leaf.userLimitFactor());
    }
    limit = total.none();
    activeUsed = total.none();
    for (Job job : leaf.jobs()) {
      UserUsage user = getUserUsage(job);
      Resources used = job.used().get(partition.name());
      user.used = used == null ? user.used : user.used.plus(used);
      for (Demand demand : job.demands()) {
        user.pendingMb += demand.memoryMb();
      }
    }
    for (UserUsage user : usageByUser.values()) {
      consumedShare += user.used.shareOf(total);
      if (user.active) {
        activeUsed = activeUsed.plus(user.used);
        activeWeight += user.weight;
      }
    }
  }

  UserUsage getUserUsage(Job job) {
    UserUsage user = usageByUser.get(job.user());
    if (user == null) {
      user = new UserUsage(job.userWeight(), total.none());
      user.active = leaf.activeUsers().contains(job.user());
      usageByUser.put(job.user(), user);
    }
    return user;
  }

  boolean admitsContainer(UserUsage user) {
    return isWithinLimit(user) && (user.reserved.isNone() || admitsAfter(user, total.none()));
  }

  /**
   * CapacityScheduler computes the limit by shares of the partition, but enforces it by shares of
   * the cluster.
   */
  private boolean isWithinLimit(UserUsage user) {
    return !exceeds(user.used, getCachedLimit(user), cluster)
        || !exceeds(user.used, getCurrentLimit(user), cluster);
  }

  /**
   * Returns whether {@code user} would still be within the limit after an allocation of {@code
   * amount}. Has no side effects.
   */
  boolean admitsAfter(UserUsage user, Resources amount) {
    Resources usedBefore = user.used;
    Resources activeBefore = activeUsed;
    Resources limitBefore = limit;
    double consumedBefore = consumedShare;
    increaseUsed(user, amount.plus(user.reserved));
    // Node reservations count in full, so they can take a user past a limit that containers could
    // not exceed.
    boolean admitted = isWithinLimit(user) || total.fitsIn(getCurrentLimit(user));
    user.used = usedBefore;
    activeUsed = activeBefore;
    limit = limitBefore;
    consumedShare = consumedBefore;
    limitIsCurrent = false;
    return admitted;
  }

  /**
   * Returns how many containers of {@code size} the user may be allocated under the current limit.
   */
  int countAllowedContainers(UserUsage user, Resources size) {
    return admitsContainer(user)
        ? (int)
            Math.min(
                Integer.MAX_VALUE,
                1L + size.countIn(getCurrentLimit(user).minus(user.used.plus(user.reserved))))
        : 0;
  }

  private void increaseUsed(UserUsage user, Resources amount) {
    consumedShare -= user.used.shareOf(total);
    user.used = user.used.plus(amount);
    consumedShare += user.used.shareOf(total);
    activeUsed = user.active ? activeUsed.plus(amount) : activeUsed;
    limitIsCurrent = false;
  }

  void addNodeReservation(UserUsage user, Resources amount) {
    user.reserved = user.reserved.plus(amount);
  }

  void addUsage(UserUsage user, Resources amount) {
    increaseUsed(user, amount);

    user.pendingMb -= amount.memoryMb();
    if (user.active && user.pendingMb <= 0) {
      user.active = false;
      activeUsed = activeUsed.minus(user.used);
      activeWeight -= user.weight;
      // The one change that can lower the limit.
      refreshLimit();
    }
  }

  /** Among users over the limit, the one with the lowest value is readmitted first. */
  double getWeightedShare(UserUsage user) {
    return user.used.shareOf(total) / user.weight;
  }

  private Resources getCachedLimit(UserUsage user) {
    return user.weight == 1 ? limit : limit.times(user.weight).roundedDownTo(minimumAllocation);
  }

  Resources getCurrentLimit(UserUsage user) {
    if (!limitIsCurrent) {
      refreshLimit();
    }
    return getCachedLimit(user);
  }

  private void refreshLimit() {
    limitIsCurrent = true;
    // Both round up, as CapacityScheduler's do: one GPU more can be the limit's dominant share.
    Resources consumed = getConsumed().roundedUpTo(minimumAllocation);
    Resources current =
        exceeds(capacity, consumed, total) ? capacity : consumed.plus(minimumAllocation);
    Resources share =
        selectLarger(
            activeUsed.plus(minimumAllocation).dividedBy(activeWeight > 1e-6 ? activeWeight : 1),
            current.timesRoundedUp(leaf.minimumUserShare()));
    limit = (exceeds(share, maxLimit, total) ? maxLimit : share).roundedUpTo(minimumAllocation);
  }

  /**
   * With several resource types, CapacityScheduler rounds its own sum up, so an error in the last
   * digit can raise its limit by a container. That sum is used for as long as it is current.
   */
  private Resources getConsumed() {
    if (total.types() == 1 || Math.abs(usageRatio - consumedShare) > MAX_ROUNDING_ERROR) {
      return total.timesRoundedUp(consumedShare);
    }
    long[] amounts = new long[total.types()];
    Arrays.setAll(
        amounts, type -> (long) Math.ceil((float) (total.amountOf(type) * (double) usageRatio)));
    return Resources.of(amounts[0], Arrays.copyOfRange(amounts, 1, amounts.length));
  }

  private Resources selectLarger(Resources amount, Resources other) {
    return exceeds(other, amount, total) ? other : amount;
  }

  /** Compares by dominant share; ties are broken by the next largest shares. */
  private static boolean exceeds(Resources first, Resources second, Resources totalResources) {
    double difference = first.shareOf(totalResources) - second.shareOf(totalResources);
    return (difference == 0 && !first.equals(second))
        ? Arrays.compare(
                computeNegatedShares(first, totalResources),
                computeNegatedShares(second, totalResources))
            < 0
        : difference > 0;
  }

  /** Returns the negated shares of {@code amount}, largest share first. */
  private static double[] computeNegatedShares(Resources amount, Resources totalResources) {
    return IntStream.range(0, totalResources.types())
        .filter(type -> totalResources.amountOf(type) > 0)
        .mapToDouble(type -> -(double) amount.amountOf(type) / totalResources.amountOf(type))
        .sorted()
        .toArray();
  }
}
