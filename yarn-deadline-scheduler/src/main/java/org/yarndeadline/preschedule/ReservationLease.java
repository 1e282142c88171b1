package org.yarndeadline.preschedule;

import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Resources;
import org.yarndeadline.plan.AtomicReservation;
import org.yarndeadline.plan.ReservationLedger;
import org.yarndeadline.plan.ResourceAvailability;

/**
 * Renews one job's {@link AtomicReservation} from round to round. It fixes the promised start time,
 * and suspends a reservation that leaves resources idle without making progress.
 */
final class ReservationLease {
  /** Timeout after the expected start time; a reservation that gains nothing is then suspended. */
  private static final double INITIAL_STALL_TIMEOUT_MS = 60_000;

  /** A suspension lasts this multiple of the stall timeout, which then doubles. */
  private static final int SUSPENSION_FACTOR = 4;

  /**
   * Containers end a launch and a heartbeat or two after their estimates, so a promise stands this
   * much longer. A lease that is not renewed for as long starts again.
   */
  private static final long GRACE_MS = 10_000;

  /**
   * What the job waits for.
   *
   * @param scope the path of the queue whose resources it needs
   * @param amount what it needs under its limits
   * @param partitionAmount what it needs in the partition
   * @param accumulated what is available for it now
   */
  record Need(
      String scope,
      Resources slotSize,
      Resources amount,
      Resources partitionAmount,
      Resources accumulated) {}

  private @Nullable ReservationLedger ledger;
  private @Nullable ResourceAvailability availability;
  private long renewedAtMs = Long.MIN_VALUE / 2;
  private double promisedAtMs = Double.POSITIVE_INFINITY;
  private boolean exclusive;
  private boolean missedPromise;
  private double maxAccumulatedMb;
  private double stallTimeoutMs = INITIAL_STALL_TIMEOUT_MS;
  private double stallsAtMs = Double.POSITIVE_INFINITY;
  private double suspendedUntilMs = Double.NEGATIVE_INFINITY;

  /** Returns the reservation for this round, or null if there is none. */
  @Nullable AtomicReservation renew(Job job, Need need, AllocationPass allocationPass) {
    long nowMs = allocationPass.snapshot.nowMs();
    if (nowMs - renewedAtMs > GRACE_MS) {
      promisedAtMs = Double.POSITIVE_INFINITY;
      stallsAtMs = Double.POSITIVE_INFINITY;
      ledger = null;
      exclusive = false;
    }
    if (nowMs > stallsAtMs) {
      suspendedUntilMs = nowMs + SUSPENSION_FACTOR * stallTimeoutMs;
      stallsAtMs = Double.POSITIVE_INFINITY;
      stallTimeoutMs *= 2;
    }
    if (nowMs < suspendedUntilMs) {
      return null;
    }
    renewedAtMs = nowMs;
    if (!allocationPass.ledger.equals(ledger)) {
      ledger = allocationPass.ledger;
      availability = ledger.findAvailability(job.id(), need.amount(), need.partitionAmount());
    }
    ResourceAvailability current = availability;
    if (current == null || Double.isInfinite(current.getDelayMs())) {
      stallsAtMs = Double.POSITIVE_INFINITY;
      return null;
    }
    // A schedule counts resources, not nodes, so its surplus can keep them fragmented indefinitely.
    if (!exclusive
        && nowMs > promisedAtMs
        && job.spec().gang() > 1
        && allocationPass.isStarved(job)) {
      exclusive = true;
      stallsAtMs = Double.POSITIVE_INFINITY;
    }
    long plannedAtMs = allocationPass.ledger.getPlannedAtMs();
    updatePromise(
        plannedAtMs + current.getDelayMs(),
        current.isCertain(),
        need.accumulated().weightMb(allocationPass.snapshot.cluster()),
        nowMs);
    return new AtomicReservation(
        job,
        allocationPass.partition.name(),
        need.scope(),
        need.slotSize(),
        need.amount(),
        current,
        promisedAtMs - plannedAtMs,
        exclusive);
  }

  private void updatePromise(
      double availableAtMs, boolean certain, double accumulatedMb, long nowMs) {
    // A promise that moved with each schedule would let backfilled work postpone it indefinitely.
    boolean missed = nowMs > promisedAtMs + GRACE_MS;
    missedPromise |= missed;
    promisedAtMs = missed ? availableAtMs : Math.min(promisedAtMs, availableAtMs);
    if (Double.isInfinite(stallsAtMs) || accumulatedMb > maxAccumulatedMb) {
      maxAccumulatedMb = accumulatedMb;
      extendStallTime(certain ? availableAtMs : (double) nowMs);
    } else if (certain && !missedPromise) {
      extendStallTime(promisedAtMs);
    }
  }

  /** A brief overrun makes the start time uncertain, so the timeout is never shortened. */
  private void extendStallTime(double expectedAtMs) {
    double atMs = expectedAtMs + stallTimeoutMs;
    stallsAtMs = Double.isInfinite(stallsAtMs) ? atMs : Math.max(stallsAtMs, atMs);
  }
}
