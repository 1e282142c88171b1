package org.yarndeadline.sites;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.yarndeadline.forecast.WaitReason;
import org.yarndeadline.forecast.WaitStatus;

/**
 * Fails if resources stay free although CapacityScheduler's limits allow a waiting job to use them,
 * and that job received more containers on CapacityScheduler. Nodes that may be reserved are
 * excluded, and so is the amount of the reservations that {@link ReservationOwnerCheck} verifies.
 */
final class IdleCapacityCheck implements InvariantCheck {
  /**
   * The sum of {@code placement.max-wait} (15 s), the backoff after a rejected commit (10 s), and a
   * few ticks.
   */
  private static final int MAX_IDLE_SECONDS = 45;

  /**
   * Bound for a reservation for a gang, or for a container under a queue maximum: twice the longest
   * duration of a finite container whose job is fully allocated, plus the 60 s by which the
   * expected start time may be overdue.
   */
  private static final int MAX_RESERVED_SECONDS = 2 * 200 + 60;

  /** Maximum wait, despite free capacity, of a gang that is larger than its user's share. */
  private static final int MAX_GANG_SHARE_SECONDS = 60;

  /**
   * Identifies one idle period. A reservation ends when its owner is allocated a container, and the
   * next reservation is timed separately.
   */
  private record IdleKey(int jobNumber, NodeId node, int ownerAllocationCount) {}

  private final List<JobProgress> baselineProgress;

  private final ConditionDurations<IdleKey> idleDurations = new ConditionDurations<>();
  private final ConditionDurations<IdleKey> unreservedIdleDurations = new ConditionDurations<>();

  IdleCapacityCheck(List<JobProgress> baselineProgress) {
    this.baselineProgress = baselineProgress;
  }

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {
    int nowSeconds = snapshot.run.getNowSeconds();

    for (WaitingRequest request : snapshot.requests) {
      SiteJob job = request.job;
      WaitReason reason =
          snapshot.findWait(job).map(WaitStatus::reason).orElse(WaitReason.NEXT_ROUND);
      if (baselineProgress.get(job.getNumber() - 1).allocationCount()
              < job.getAllocationCount() + request.minContainerCount
          || !snapshot.fitsUnreservedNodes(request)
          || !request.isActive()
          || !request.fitsQueueHeadroom()
          || !(request.isWithinUserLimit() || request.canStartGangIncrementally())
          || (reason == WaitReason.DEADLINE_RESERVATION
              && snapshot.isBlockedByReservations(request))) {
        continue;
      }
      boolean reserved = reason == WaitReason.RESERVED || reason == WaitReason.HEADROOM_RESERVED;
      int maxSeconds = MAX_IDLE_SECONDS + (reason == WaitReason.GANG ? MAX_GANG_SHARE_SECONDS : 0);
      // A gang's AM is not useful until its workers can be allocated too.
      if (reserved && request.isForAm() && job.spec.gangSize() > 1) {
        continue;
      }
      for (FiCaSchedulerNode node : request.findFittingNodes()) {
        IdleKey key =
            new IdleKey(
                job.getNumber(),
                node.getNodeID(),
                reserved ? countReservationOwnerAllocations(job, snapshot) : 0);
        if (idleDurations.recordAndGetSeconds(key, nowSeconds) > MAX_RESERVED_SECONDS
            || (!reserved
                && unreservedIdleDurations.recordAndGetSeconds(key, nowSeconds) > maxSeconds)) {
          return Optional.of(
              "job %d (%s) has not been allocated the available resources on %s for %d s"
                  .formatted(
                      job.getNumber(),
                      reason,
                      node.getNodeName(),
                      idleDurations.recordAndGetSeconds(key, nowSeconds)));
        }
      }
    }
    return Optional.empty();
  }

  private static int countReservationOwnerAllocations(SiteJob job, TickSnapshot snapshot) {
    String ownerJobId = snapshot.findWait(job).orElseThrow().subject();
    return snapshot.run.getLiveJobs().stream()
        .filter(other -> other.getId().equals(ownerJobId))
        .mapToInt(SiteJob::getAllocationCount)
        .sum();
  }
}
