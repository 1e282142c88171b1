package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.plan.ReservationLedger;
import org.yarndeadline.plan.Schedule;

/**
 * Level 1: converts the queues' orders into offers that together fit the available resources and
 * every limit.
 */
public final class Prescheduler {
  private final Map<String, GangAdmission> gangAdmissionByPartition = new HashMap<>();
  private final Map<Schedule, ReservationLedger> ledgers = new HashMap<>();
  private @Nullable Ranking ranking;
  private Map<String, Deferral> deferrals = new HashMap<>();
  private List<NodeReservation> previousNodeReservations = List.of();
  private Set<String> previousRejectedJobIds = Set.of();
  private Set<String> rejectedJobIds = new HashSet<>();

  /** Must precede the passes of each round. */
  public void beginRound(Ranking currentRanking, long nowMs) {
    ranking = currentRanking;
    ledgers.keySet().retainAll(currentRanking.schedules().values());
    for (Schedule schedule : new HashSet<>(currentRanking.schedules().values())) {
      ledgers
          .computeIfAbsent(
              schedule, unused -> new ReservationLedger(schedule, currentRanking.plannedAtMs()))
          .beginRound(nowMs);
    }
  }

  /** Makes one pass over a partition. */
  public Preschedule preschedule(
      Snapshot snapshot, Partition partition, PassType passType, Backlog backlog) {

    FreeResources freeResources =
        new FreeResources(partition.openNodes(), snapshot.minimumAllocation());
    NodeReservations nodeReservations =
        new NodeReservations(
            snapshot,
            partition,
            freeResources,
            previousNodeReservations,
            previousRejectedJobIds,
            rejectedJobIds,
            backlog.ranking().estimates());
    GangAdmission gangAdmission =
        gangAdmissionByPartition.computeIfAbsent(partition.name(), name -> new GangAdmission());
    if (passType == PassType.OWN_PARTITION) {
      gangAdmission.beginRound(snapshot);
    }

    return new AllocationPass(
            snapshot,
            partition,
            passType,
            backlog,
            freeResources,
            nodeReservations,
            gangAdmission,
            getLedger(partition.name()),
            deferrals)
        .buildPreschedule();
  }

  /** Charges an allocation of the current round, once it is committed. */
  public void chargeAllocation(ContainerAllocation allocation) {
    ReservationLedger ledger = getLedger(allocation.partition());
    if (!ledger.isEmpty()) {
      Job job = allocation.job();
      Estimate estimate =
          Objects.requireNonNull(ranking).estimates().getOrDefault(job.id(), Estimate.UNKNOWN);
      ledger.chargeAllocation(job, estimate, allocation.demand());
    }
  }

  /** Returns what the current round reserves in {@code partition}, on nodes and in its ledger. */
  public List<ReservedCapacity> getReservedCapacity(
      Snapshot snapshot, Partition partition, AllocationPlan plan) {
    List<ReservedCapacity> reserved = new ArrayList<>();
    for (NodeReservation node : plan.nodeReservations()) {
      Job job = Objects.requireNonNull(snapshot.jobs().get(node.jobId()));
      reserved.add(
          new ReservedCapacity(
              ReservationKind.NODE,
              job.id(),
              partition.name(),
              job.queue(),
              job.user(),
              node.size()));
    }
    ReservationLedger ledger = getLedger(partition.name());
    if (!ledger.isEmpty()) {
      Resources free =
          Stream.concat(
                  reserved.stream().map(ReservedCapacity::amount),
                  plan.allocations().stream().map(allocation -> allocation.demand().size()))
              .reduce(partition.total().minus(partition.root().used()), Resources::minus);
      reserved.addAll(ledger.getReservedCapacity(partition, free));
    }
    return reserved;
  }

  private ReservationLedger getLedger(String partition) {
    return Objects.requireNonNull(
        ledgers.get(Objects.requireNonNull(ranking).schedules().get(partition)));
  }

  /**
   * Stores the {@code nodeReservations} of all partitions for the next round, and returns this
   * round's deferrals by job id.
   */
  public Map<String, Deferral> endRound(List<NodeReservation> nodeReservations) {
    previousNodeReservations = List.copyOf(nodeReservations);
    previousRejectedJobIds = rejectedJobIds;
    rejectedJobIds = new HashSet<>();
    Map<String, Deferral> roundDeferrals = deferrals;
    deferrals = new HashMap<>();
    return roundDeferrals;
  }
}
