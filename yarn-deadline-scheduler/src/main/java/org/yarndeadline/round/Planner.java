package org.yarndeadline.round;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.place.Placer;
import org.yarndeadline.plan.Ranker;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.preschedule.Backlog;
import org.yarndeadline.preschedule.Offer;
import org.yarndeadline.preschedule.PassType;
import org.yarndeadline.preschedule.Preschedule;
import org.yarndeadline.preschedule.Prescheduler;
import org.yarndeadline.preschedule.UserLimitChecker;
import org.yarndeadline.preschedule.order.Policy;

/**
 * Plans a round: estimate and order, preschedule, place. Equal snapshots in equal order give equal
 * plans. One thread uses it.
 */
public final class Planner {
  private final Ranker ranker;
  private final Prescheduler prescheduler = new Prescheduler();
  private final Placer placer = new Placer();

  /**
   * Creates a planner with no state from earlier rounds.
   *
   * @param errorHandler receives each exception from which planning recovered
   */
  public Planner(
      Estimator estimator,
      Pipelines pipelines,
      Function<String, Policy> policyLoader,
      Consumer<Throwable> errorHandler) {
    ranker = new Ranker(estimator, pipelines, policyLoader, errorHandler);
  }

  /**
   * Returns the schedules and the orders derived from them, recomputed if they have expired.
   *
   * @param warningMs the time between warning a container's AM and preempting the container
   */
  public Ranking rankJobs(Snapshot snapshot, long warningMs) {
    return ranker.refreshRanking(snapshot, warningMs);
  }

  /**
   * Decides the allocations and node reservations of one round.
   *
   * @param backedOffJobIds jobs to exclude from this round
   * @param earmarkedMb see {@link Backlog}
   */
  public AllocationPlan planRound(
      Snapshot snapshot,
      Ranking ranking,
      Set<String> backedOffJobIds,
      Map<String, Double> earmarkedMb,
      Solver solver) {
    Backlog backlog = new Backlog(ranking, backedOffJobIds, earmarkedMb, new IdentityHashMap<>());
    List<ContainerAllocation> allocations = new ArrayList<>();
    List<NodeReservation> nodeReservations = new ArrayList<>();
    List<ReservedCapacity> reservedCapacity = new ArrayList<>();
    boolean hasDelayedTasks = false;
    prescheduler.beginRound(ranking, snapshot.nowMs());
    for (Partition partition : snapshot.partitions()) {
      AllocationPlan ownPlan =
          planPass(snapshot, partition, PassType.OWN_PARTITION, backlog, solver);
      allocations.addAll(ownPlan.allocations());
      nodeReservations.addAll(ownPlan.nodeReservations());
      reservedCapacity.addAll(prescheduler.getReservedCapacity(snapshot, partition, ownPlan));
      hasDelayedTasks |= ownPlan.hasWaitingTasks();
      // Non-exclusive allocation may use only resources that the partition's own jobs cannot, so it
      // waits for a round in which they get none.
      if (partition.shared() && ownPlan.allocations().isEmpty() && !ownPlan.hasWaitingTasks()) {
        AllocationPlan nonExclusivePlan =
            planPass(
                snapshot,
                excludeReservedNodes(partition, ownPlan.nodeReservations()),
                PassType.NON_EXCLUSIVE,
                backlog,
                solver);
        allocations.addAll(nonExclusivePlan.allocations());
        hasDelayedTasks |= nonExclusivePlan.hasWaitingTasks();
      }
    }
    return new AllocationPlan(
        allocations,
        nodeReservations,
        hasDelayedTasks,
        prescheduler.endRound(nodeReservations),
        reservedCapacity);
  }

  /** Charges an allocation of the latest round to its ledger, once it is committed. */
  public void onCommitted(ContainerAllocation allocation) {
    prescheduler.chargeAllocation(allocation);
  }

  public void removeJob(String jobId) {

    placer.removeJob(jobId);
  }

  private AllocationPlan planPass(
      Snapshot snapshot, Partition partition, PassType passType, Backlog backlog, Solver solver) {
    if (partition.openNodes().isEmpty()) {
      return AllocationPlan.EMPTY;
    }
    Preschedule preschedule = prescheduler.preschedule(snapshot, partition, passType, backlog);
    Placer.Result placement =
        placer.placeOffers(snapshot, partition, preschedule, backlog.ranking().estimates(), solver);
    for (Offer offer : preschedule.offers()) {
      backlog.servedTaskCounts().merge(offer.demand(), offer.taskCount(), Integer::sum);
    }
    List<ContainerAllocation> allocations = new ArrayList<>(placement.allocations());
    allocations.addAll(preschedule.pinnedAllocations());
    if (passType == PassType.OWN_PARTITION && placement.hasWaitingTasks()) {
      allocations = UserLimitChecker.filterWithinLimits(snapshot, partition, allocations);
    }
    return new AllocationPlan(
        allocations, preschedule.nodeReservations(), placement.hasWaitingTasks());
  }

  private static Partition excludeReservedNodes(
      Partition partition, List<NodeReservation> nodeReservations) {
    Set<String> reservedNodeIds =
        nodeReservations.stream().map(NodeReservation::nodeId).collect(Collectors.toSet());
    return partition.with(
        partition.openNodes().stream()
            .filter(node -> !reservedNodeIds.contains(node.id()))
            .toList(),
        partition.root());
  }
}
