package org.yarndeadline.preschedule;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.plan.ContainerRequest;
import org.yarndeadline.preschedule.order.Claim;

/** Serves a leaf queue's jobs in their order, within the queue's and the users' limits. */
final class LeafAllocator extends QueueAllocator {
  /**
   * A few jobs suffice to use declined resources; each further one adds arcs to the solver's graph.
   */
  private static final int MAX_STANDBY_OFFERS = 4;

  private final Leaf leaf;
  private final List<Claim> claims;
  private final double earmarkedMb;
  private @Nullable UserLimitIterator iterator;
  private int firstDemandIndex;

  /** The index of the last claim of a starved job that needs a node reservation, or -1. */
  private int lastStarvedReservationIndex = -1;

  private boolean atMaximum;

  /** By container size, the number of firmly offered tasks at the most recently served priority. */
  private final Map<Resources, Integer> offeredCountBySize = new HashMap<>();

  private int quotaId;
  private int quotaPriority;

  LeafAllocator(
      Queue queue, Leaf leaf, @Nullable QueueAllocator parent, AllocationPass allocationPass) {
    super(queue, parent, allocationPass);
    this.leaf = leaf;
    claims = allocationPass.getClaims(leaf);
    earmarkedMb = allocationPass.getEarmarkedMb(leaf);
    while (firstDemandIndex < claims.size()
        && allocationPass.findJobWithDemand(claims.get(firstDemandIndex)) == null) {
      firstDemandIndex++;
    }
    for (int index = firstDemandIndex;
        index < claims.size() && Double.isFinite(claims.get(index).upToMb());
        index++) {
      Claim claim = claims.get(index);
      if (allocationPass.nodeReservations.neededReservation(claim.job())
          && allocationPass.isStarved(claim.job())) {
        lastStarvedReservationIndex = index;
      }
    }
  }

  @Override
  boolean hasNext() {
    return !atMaximum
        && (iterator == null ? firstDemandIndex < claims.size() : iterator.next() != null);
  }

  /**
   * Most leaf queues are not served in a round, so user usage is computed only if the first claim
   * is urgent.
   */
  @Override
  double getUrgentScore() {
    if (iterator == null && !claims.get(firstDemandIndex).pressing()) {
      return Double.POSITIVE_INFINITY;
    }
    UserLimitIterator.Entry next = getIterator().next();
    return next != null && next.claim().pressing()
        ? next.claim().score()
        : Double.POSITIVE_INFINITY;
  }

  @Override
  boolean isEarmarked() {
    return (earmarkedMb > 0 && getUsedMb() < earmarkedMb) || hasStarvedReservation();
  }

  /**
   * A starved job's node reservation is renewed first; otherwise queues that are served earlier
   * would take the accumulated resources.
   */
  private boolean hasStarvedReservation() {
    UserLimitIterator.Entry next = lastStarvedReservationIndex < 0 ? null : getIterator().next();
    return next != null && next.claimIndex() <= lastStarvedReservationIndex;
  }

  @Override
  void allocateNext() {
    UserLimitIterator.Entry next = getIterator().next();
    // If the job for which the parent selected this queue cannot be served, the parent must select
    // again.
    while (next != null
        && !serveEntry(next)
        && !next.claim().pressing()
        && next.claimIndex() > lastStarvedReservationIndex
        && !atMaximum) {
      next = getIterator().next();
    }
  }

  private boolean serveEntry(UserLimitIterator.Entry entry) {
    JobAllocator jobAllocator = entry.jobAllocator();
    Gang gang = jobAllocator.pollGang(entry.claim());
    if (gang != null) {
      boolean withinUserLimit =
          getIterator()
              .admitsAfter(entry, gang.getTotalResources().minus(gang.getLastContainerSize()));
      if (!allocationPass.gangAdmission.requiresIncrementalAllocation(
          gang, withinUserLimit, this)) {
        return serveGang(gang, entry, withinUserLimit);
      }
    }
    Resources size = jobAllocator.getDemand().size();
    Demand demand = jobAllocator.getDemand();
    QueueAllocator limitingQueue = findHighestLimitingQueue(size);
    boolean hasHeadroom = limitingQueue == null;
    if (!hasHeadroom && allocationPass.freeResources.findFirstFit(size) == FreeResources.NONE) {
      limitingQueue = findLimitingQueueBelowRoot(size);
    }
    if (limitingQueue != null) {
      reserveUnderMaximum(limitingQueue, entry, size);
      jobAllocator.advanceDemand();
      return false;
    }
    ContainerRequest request = createRequest(entry, size, 1);
    boolean isGangAm = demand.role() == Role.MASTER && jobAllocator.job.spec().gang() > 1;
    if (!(isGangAm
        ? allocationPass.gangAdmission.admitAm(request, entry.claim(), this)
        : allocationPass.mayBackfill(request))) {
      jobAllocator.advanceDemand();
      return false;
    }
    JobAllocator.Result result = allocateContainer(entry, hasHeadroom);
    if (result == JobAllocator.Result.NOT_ALLOCATED) {
      return false;
    }
    allocationPass.gangAdmission.releaseLease(jobAllocator.job);
    if (result == JobAllocator.Result.NODE_RESERVED) {
      // The ledger is not charged: a reservation's owner is served earlier, and can take the node.
      getIterator().addNodeReservation(entry, size);
    } else {
      allocationPass.ledger.chargeOffer(request);
      getIterator().addUsage(entry, size);
    }
    return true;
  }

  /** Allocates all containers of {@code gang}, or none. */
  private boolean serveGang(Gang gang, UserLimitIterator.Entry entry, boolean withinUserLimit) {
    ContainerRequest request = createRequest(entry, gang.getSlotSize(), gang.getContainerCount());
    if (!allocationPass.gangAdmission.admitGang(
        gang, request, entry.claim(), withinUserLimit, this)) {
      entry.jobAllocator().skipAllDemands();
      return false;
    }
    for (int remainingCount = gang.getContainerCount();
        remainingCount > 0 && entry.jobAllocator().hasDemand();
        remainingCount--) {
      allocateContainer(entry, /* hasHeadroom= */ true);
    }
    allocationPass.ledger.chargeOffer(request);
    getIterator().addUsage(entry, gang.getTotalResources());
    return true;
  }

  /**
   * Finds resources for one container and, on success, adds them to the usage of the queue and its
   * ancestors.
   */
  private JobAllocator.Result allocateContainer(
      UserLimitIterator.Entry entry, boolean hasHeadroom) {
    JobAllocator jobAllocator = entry.jobAllocator();
    Resources size = jobAllocator.getDemand().size();
    int priority = jobAllocator.job.priority();
    if (offeredCountBySize.isEmpty() || priority != quotaPriority) {
      offeredCountBySize.clear();
      quotaPriority = priority;
      quotaId = allocationPass.createQuota(this);
    }
    JobAllocator.Result result =
        jobAllocator.allocateContainer(entry.claim(), quotaId, isUnderGuarantee(), hasHeadroom);
    if (result == JobAllocator.Result.NOT_ALLOCATED) {
      return result;
    }
    if (result == JobAllocator.Result.OFFERED) {
      offeredCountBySize.merge(size, 1, Integer::sum);
    }
    if (result == JobAllocator.Result.NODE_RESERVED) {
      addNodeReservation(size);
    } else {
      addUsage(size);
    }
    return result;
  }

  /**
   * Under a queue maximum, smaller containers would take resources as they are released and starve
   * a container of {@code size}. The reservation admits only those that do not delay it.
   */
  private void reserveUnderMaximum(
      QueueAllocator limitingQueue, UserLimitIterator.Entry entry, Resources size) {
    atMaximum = !hasHeadroomFor(allocationPass.snapshot.minimumAllocation());
    if (!atMaximum
        && allocationPass.gangAdmission.mayReserve(entry.claim(), this)
        && fitsUnderMaximums(size)
        && allocationPass.freeResources.fitsAnyEmptyNode(size)) {
      allocationPass.gangAdmission.reserveUnderMaximum(
          entry.jobAllocator().job, size, limitingQueue);
    }
  }

  private ContainerRequest createRequest(UserLimitIterator.Entry entry, Resources size, int count) {
    JobAllocator jobAllocator = entry.jobAllocator();
    return new ContainerRequest(
        jobAllocator.job,
        entry.claim().estimate(),
        jobAllocator.getDemand().role(),
        size,
        count,
        jobAllocator.getAllocatedMb(),
        isUnderGuarantee());
  }

  /**
   * Adds standby offers for the next jobs in order, to use resources that the firm offers of {@code
   * targetQuotaId} decline.
   */
  void addStandbyOffers(int targetQuotaId) {
    if (targetQuotaId != quotaId || offeredCountBySize.isEmpty()) {
      return;
    }
    for (int addedCount = 0; addedCount < MAX_STANDBY_OFFERS; addedCount++) {
      UserLimitIterator.Entry next = getIterator().next();
      if (next == null || next.jobAllocator().job.priority() != quotaPriority) {
        return;
      }
      JobAllocator jobAllocator = next.jobAllocator();
      Resources size = jobAllocator.getDemand().size();
      int taskCount =
          Math.min(
              offeredCountBySize.getOrDefault(size, 0),
              getIterator().countAllowedContainers(next, size));
      taskCount =
          taskCount > 0 && allocationPass.mayBackfill(createRequest(next, size, taskCount))
              ? taskCount
              : 0;
      getIterator()
          .addUsage(
              next, size.times(jobAllocator.addStandbyOffer(next.claim(), quotaId, taskCount)));
    }
  }

  private UserLimitIterator getIterator() {
    if (iterator == null) {
      UserLimits limits =
          new UserLimits(
              queue,
              leaf,
              allocationPass.partition,
              allocationPass.passType,
              allocationPass.snapshot);
      iterator =
          new UserLimitIterator(
              leaf, claims.listIterator(firstDemandIndex), limits, allocationPass);
    }
    return iterator;
  }
}
