package org.yarndeadline.preschedule;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.ListIterator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Resources;
import org.yarndeadline.preschedule.order.Claim;

/**
 * Iterates over a leaf queue's claims, returning the first whose user is within the user limit.
 * Claims are loaded from the order lazily. A user over the limit is skipped until other users'
 * allocations have raised the limit.
 */
final class UserLimitIterator {
  /**
   * A loaded claim. Adjacent pooled claims have the same {@code rank} and share resources by {@code
   * weight}.
   */
  record Entry(Claim claim, JobAllocator jobAllocator, int rank, double weight, int claimIndex) {}

  private static final Comparator<Entry> ENTRY_ORDER =
      (first, second) -> {
        int order = Integer.compare(first.rank, second.rank);
        if (order == 0) {
          order =
              Double.compare(
                  first.jobAllocator.getAllocatedMb() / first.weight,
                  second.jobAllocator.getAllocatedMb() / second.weight);
        }
        return order != 0 ? order : Integer.compare(first.claimIndex, second.claimIndex);
      };

  private static final class User {
    final UserLimits.UserUsage account;
    final PriorityQueue<Entry> entries = new PriorityQueue<>(ENTRY_ORDER);
    boolean overLimit;

    User(UserLimits.UserUsage account) {
      this.account = account;
    }
  }

  private final Leaf leaf;
  private final ListIterator<Claim> claims;
  private final UserLimits limits;
  private final AllocationPass allocationPass;
  private final Map<String, JobAllocator> jobAllocators = new HashMap<>();
  private final Map<String, User> users = new HashMap<>();
  private final PriorityQueue<User> eligibleUsers =
      new PriorityQueue<>(Comparator.comparing(user -> user.entries.element(), ENTRY_ORDER));
  private final PriorityQueue<User> overLimitUsers;

  UserLimitIterator(
      Leaf leaf, ListIterator<Claim> claims, UserLimits limits, AllocationPass allocationPass) {
    this.leaf = leaf;
    this.claims = claims;
    this.limits = limits;
    this.allocationPass = allocationPass;
    overLimitUsers =
        new PriorityQueue<>(
            Comparator.comparingDouble(user -> limits.getWeightedShare(user.account)));
  }

  @Nullable Entry next() {
    while (!eligibleUsers.isEmpty() || loadClaims()) {
      User user = eligibleUsers.element();
      Entry entry = user.entries.element();
      if (!entry.jobAllocator.hasDemand()
          || entry.jobAllocator.getAllocatedMb() >= entry.claim.upToMb()) {
        eligibleUsers.remove();
        user.entries.remove();
        requeueUser(user);
      } else if (!limits.admitsContainer(user.account)) {
        user.overLimit = true;
        overLimitUsers.add(eligibleUsers.remove());
      } else {
        return entry;
      }
    }
    return null;
  }

  /**
   * Adds {@code amount} to the usage of {@code entry}, which must be the last result of {@link
   * #next}.
   */
  void addUsage(Entry entry, Resources amount) {
    addUsage(entry, amount, limits::addUsage);
  }

  /** Like {@link #addUsage(Entry, Resources)}, for a container that has a node reservation. */
  void addNodeReservation(Entry entry, Resources amount) {
    addUsage(entry, amount, limits::addNodeReservation);
  }

  private void addUsage(
      Entry entry, Resources amount, BiConsumer<UserLimits.UserUsage, Resources> accountUpdater) {
    User user = eligibleUsers.remove();
    user.entries.remove();
    entry.jobAllocator.addUsage(amount);
    accountUpdater.accept(user.account, amount);
    user.entries.add(entry);
    eligibleUsers.add(user);
    while (!overLimitUsers.isEmpty() && limits.admitsContainer(overLimitUsers.element().account)) {
      User readmitted = overLimitUsers.remove();
      readmitted.overLimit = false;
      eligibleUsers.add(readmitted);
    }
  }

  boolean admitsAfter(Entry entry, Resources amount) {
    return limits.admitsAfter(limits.getUserUsage(entry.jobAllocator.job), amount);
  }

  int countAllowedContainers(Entry entry, Resources size) {
    return limits.countAllowedContainers(limits.getUserUsage(entry.jobAllocator.job), size);
  }

  /** Loads claims until some user is eligible, and then to the end of the current pool, if any. */
  private boolean loadClaims() {
    Set<User> newlyEligible = new LinkedHashSet<>();
    int poolStart = -1;
    while (claims.hasNext()) {
      int index = claims.nextIndex();
      Claim claim = claims.next();
      if (!newlyEligible.isEmpty() && !(claim.pooled() && poolStart >= 0)) {
        claims.previous();
        break;
      }
      poolStart = !claim.pooled() ? -1 : poolStart >= 0 ? poolStart : index;
      Job job = allocationPass.findJobWithDemand(claim);
      if (job != null) {
        User user = users.computeIfAbsent(job.user(), name -> new User(limits.getUserUsage(job)));
        JobAllocator jobAllocator =
            jobAllocators.computeIfAbsent(job.id(), id -> new JobAllocator(job, allocationPass));
        user.entries.add(
            new Entry(
                claim,
                jobAllocator,
                claim.pooled() ? poolStart : index,
                leaf.stockOrder().weightOf(job),
                index));
        if (!user.overLimit) {
          newlyEligible.add(user);
        }
      }
    }
    return eligibleUsers.addAll(newlyEligible);
  }

  private void requeueUser(User user) {
    if (!user.entries.isEmpty()) {
      eligibleUsers.add(user);
    }
  }
}
