package org.yarndeadline.preschedule;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.AtomicReservation;
import org.yarndeadline.plan.ContainerRequest;
import org.yarndeadline.plan.ReservationLedger;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Standing;

/**
 * Decides, for one partition, when gangs and their AMs may start, and which jobs get an {@link
 * AtomicReservation}: in each round, the first one of each leaf queue that needs one.
 */
final class GangAdmission {
  /**
   * The time from an AM's allocation to that of its workers, plus the time by which it outlives
   * them.
   */
  private static final double AM_OVERHEAD_MS = 10_000;

  /** If resources for a whole gang have been free for this long, no other job can use them. */
  private static final long USER_SHARE_TIMEOUT_MS = 60_000;

  private final Map<String, ReservationLease> leasesByJobId = new HashMap<>();

  /** The owners of the current round's reservations. */
  private final Map<String, Job> ownersByLeafPath = new LinkedHashMap<>();

  private final WaitingGangs waitingGangs = new WaitingGangs();

  /** By job id, the time since which only the user's share of the queue has blocked the gang. */
  private final Map<String, Long> overShareSinceMs = new HashMap<>();

  void beginRound(Snapshot snapshot) {
    ownersByLeafPath.clear();
    leasesByJobId.keySet().retainAll(snapshot.jobs().keySet());
    waitingGangs.beginRound(snapshot);
    overShareSinceMs.keySet().retainAll(snapshot.jobs().keySet());
  }

  /**
   * Returns whether {@code gang} must be allocated one container at a time. Users who share a queue
   * can only grow together, so a gang that is larger than its user's share would block them all.
   */
  boolean requiresIncrementalAllocation(Gang gang, boolean withinUserLimit, LeafAllocator leaf) {
    AllocationPass allocationPass = leaf.allocationPass;
    Job job = gang.job();
    if (allocationPass.passType != PassType.OWN_PARTITION) {
      return false;
    }
    if (withinUserLimit
        || !gang.fitsIn(allocationPass.freeResources)
        || !GangLimit.findLimits(job, gang.getLastContainerSize(), allocationPass.partition)
            .stream()
            .allMatch(limit -> gang.getTotalResources().fitsIn(limit.getHeadroom()))) {
      overShareSinceMs.remove(job.id());
      return false;
    }
    long nowMs = allocationPass.snapshot.nowMs();
    return nowMs - overShareSinceMs.computeIfAbsent(job.id(), id -> nowMs) > USER_SHARE_TIMEOUT_MS;
  }

  /**
   * Returns whether all of {@code gang} may be allocated now. If not, a reservation may be made for
   * it.
   *
   * @param withinUserLimit whether the user limit admits the whole gang
   */
  boolean admitGang(
      Gang gang,
      ContainerRequest request,
      Claim claim,
      boolean withinUserLimit,
      LeafAllocator leaf) {
    AllocationPass allocationPass = leaf.allocationPass;
    Job job = gang.job();
    boolean fits =
        withinUserLimit
            && leaf.hasHeadroomFor(gang.getTotalResources())
            && gang.fitsIn(allocationPass.freeResources)
            && (!ownersByLeafPath.containsKey(job.queue())
                || fitsWithStartingGangs(job, gang.getTotalResources(), allocationPass));
    if (fits && allocationPass.mayBackfill(request)) {
      releaseLease(job);
      waitingGangs.removeGang(job);
      return true;
    }
    if (!fits) {
      findOwner(leaf).ifPresent(owner -> allocationPass.deferJob(job, Deferral.of(owner)));
    }
    if (allocationPass.passType == PassType.OWN_PARTITION) {
      waitingGangs.recordWaitingGang(gang, allocationPass);
      if (mayReserve(claim, leaf)
          // More free resources would not help a gang that a deadline's reservation blocks.
          && !(fits && allocationPass.ledger.findDeadlineConflict(request) != null)
          && (withinUserLimit
              || !(exceedsFixedLimit(gang, allocationPass.partition)
                  || isBlockedByUserShare(gang, leaf.queue)))
          && gang.fitsEmptyPartition(allocationPass.partition)) {
        reserveForGang(gang, allocationPass);
      }
    }
    return false;
  }

  private void reserveForGang(Gang gang, AllocationPass allocationPass) {
    Resources slotSize = gang.getSlotSize();
    Resources usable = slotSize.times((double) allocationPass.freeResources.countFitting(slotSize));
    // Free resources in fragments too small for the gang are needed in addition.
    Resources stranded = allocationPass.freeResources.getTotalRemaining().minus(usable);
    Resources amount = gang.getTotalResources();
    reserve(
        gang.job(),
        new ReservationLease.Need(
            allocationPass.partition.root().path(),
            slotSize,
            amount,
            amount.plus(
                stranded.cappedAt(slotSize.times(allocationPass.freeResources.nodes.size()))),
            usable),
        allocationPass);
  }

  /**
   * Reserves for one container of {@code size}, which {@code limitingQueue} has no headroom for.
   */
  void reserveUnderMaximum(Job job, Resources size, QueueAllocator limitingQueue) {
    reserve(
        job,
        new ReservationLease.Need(
            limitingQueue.queue.path(),
            size,
            size,
            limitingQueue.parent == null ? size : size.none(),
            limitingQueue.getHeadroom().cappedAt(size)),
        limitingQueue.allocationPass);
  }

  private void reserve(Job job, ReservationLease.Need need, AllocationPass allocationPass) {
    AtomicReservation reservation =
        leasesByJobId
            .computeIfAbsent(job.id(), id -> new ReservationLease())
            .renew(job, need, allocationPass);
    if (reservation != null) {
      allocationPass.ledger.add(reservation);
      ownersByLeafPath.put(job.queue(), job);
    }
  }

  void releaseLease(Job job) {
    if (!leasesByJobId.isEmpty()) {
      leasesByJobId.remove(job.id());
    }
  }

  /** Returns the owner of the leaf queue's reservation, or else the first gang that has one. */
  private Optional<Job> findOwner(LeafAllocator leaf) {
    return Optional.ofNullable(ownersByLeafPath.get(leaf.queue.path()))
        .or(() ->
            ownersByLeafPath.values().stream().filter(job -> job.spec().gang() > 1).findFirst());
  }

  /**
   * Admits an AM if its gang would fit too, or so that the gang can send its requests and make a
   * reservation. Until then, the workers are assumed to have the AM's {@code size}.
   */
  boolean admitAm(ContainerRequest am, Claim claim, LeafAllocator leaf) {
    boolean admitted = tryStartAm(am, claim, leaf);
    if (!admitted) {
      findOwner(leaf)
          .or(() -> waitingGangs.findFirstExcept(am.job()))
          .ifPresent(owner -> leaf.allocationPass.deferJob(am.job(), Deferral.of(owner)));
    }
    return admitted;
  }

  private boolean tryStartAm(ContainerRequest am, Claim claim, LeafAllocator leaf) {
    AllocationPass allocationPass = leaf.allocationPass;
    Job job = am.job();
    Resources size = am.size();
    if (allocationPass.freeResources.findFirstFit(size) == FreeResources.NONE) {
      return ownersByLeafPath.isEmpty();
    }
    ReservationLedger ledger = allocationPass.ledger;
    String partition = allocationPass.partition.name();
    Resources estimatedGang =
        size.times(job.spec().gang()).cappedAt(allocationPass.partition.total());
    double durationMs =
        ledger.estimateDurationMs(job.id(), am.estimate(), Role.WORKER) + AM_OVERHEAD_MS;
    boolean gangWouldFit =
        fitsWithStartingGangs(job, estimatedGang.plus(size), allocationPass)
            && ledger.findAtomicConflict(am.withCount(job.spec().gang() + 1), partition, durationMs)
                == null;
    boolean isNext =
        mayReserve(claim, leaf)
            ? waitingGangs.sumEstimatedGangsExcept(job, size.none()).isNone()
            : waitingGangs.findFirstExcept(job).isEmpty();
    if (!(gangWouldFit || isNext)
        || !waitingGangs.canStartAm(job, size, allocationPass)
        // The AM keeps running if the estimate is wrong, so it may use only spare capacity.
        || ledger.findAtomicConflict(am, partition, Double.POSITIVE_INFINITY) != null) {
      return false;
    }
    waitingGangs.recordAmStart(job, size, estimatedGang, allocationPass.snapshot.nowMs());
    return true;
  }

  private boolean fitsWithStartingGangs(Job job, Resources amount, AllocationPass allocationPass) {
    return amount
        .plus(waitingGangs.sumEstimatedGangsExcept(job, amount.none()))
        .fitsIn(allocationPass.freeResources.getTotalRemaining());
  }

  boolean mayReserve(Claim claim, LeafAllocator leaf) {
    return claim.standing() != Standing.BACKFILLING
        && !ownersByLeafPath.containsKey(leaf.queue.path());
  }

  private static boolean exceedsFixedLimit(Gang gang, Partition partition) {
    return GangLimit.findLimits(gang.job(), gang.getLastContainerSize(), partition).stream()
        .anyMatch(limit -> !gang.getTotalResources().fitsIn(limit.maximum()));
  }

  /**
   * A gang that is larger than its user's share of a contended queue does not benefit from a
   * reservation.
   */
  private static boolean isBlockedByUserShare(Gang gang, Queue queue) {
    Leaf leaf = Objects.requireNonNull(queue.leaf());
    return leaf.minimumUserShare() < 1
        && !gang.getTotalResources().fitsIn(queue.guarantee().times(leaf.minimumUserShare()))
        && !gang.getTotalResources().fitsIn(queue.used().times(leaf.minimumUserShare()))
        && leaf.jobs().stream()
            .anyMatch(job -> job.wantsContainers() && !job.user().equals(gang.job().user()));
  }
}
