package org.yarndeadline.place;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.mcf.Assignment;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.preschedule.Offer;
import org.yarndeadline.preschedule.Preschedule;

/** Level 2: assigns offered tasks to nodes by min-cost flow. */
public final class Placer {
  /**
   * The allocations, in commit order.
   *
   * @param hasWaitingTasks whether a firm offer was not fully placed
   */
  public record Result(List<ContainerAllocation> allocations, boolean hasWaitingTasks) {}

  /** The allocations of one offer. */
  private static final class OfferPlacement {
    final Deque<ContainerAllocation> allocations = new ArrayDeque<>();

    /** The number of tasks that would have accepted their node without waiting. */
    int acceptableCount;

    void addPlacement(
        GroupArcs arcs, Assignment.Placement placement, Preschedule plan, Partition partition) {
      Node node = plan.nodes().get(placement.node());
      ContainerAllocation allocation =
          new ContainerAllocation(
              arcs.offer.job(), arcs.offer.demand(), arcs.group, node, partition.name(), false);

      acceptableCount +=
          arcs.isAcceptableWithoutWaiting(placement.node()) ? placement.taskCount() : 0;
      for (int task = 0; task < placement.taskCount(); task++) {
        allocations.add(allocation);
      }
    }
  }

  private final LookAhead lookAhead = new LookAhead();

  /**
   * Places the offers of {@code plan}. One unit of flow is one container, so each container size is
   * solved separately. Level 1 has verified that all sizes fit together; the largest are placed
   * first, because smaller ones can fill the remaining resources.
   */
  public Result placeOffers(
      Snapshot snapshot,
      Partition partition,
      Preschedule plan,
      Map<String, Estimate> estimates,
      Solver solver) {
    Map<Resources, List<Offer>> offersBySize = new LinkedHashMap<>();
    IdentityHashMap<Offer, OfferPlacement> offerPlacements = new IdentityHashMap<>();
    for (Offer offer : plan.offers()) {
      offersBySize.computeIfAbsent(offer.demand().size(), size -> new ArrayList<>()).add(offer);
      offerPlacements.put(offer, new OfferPlacement());
    }
    List<Resources> sizes = new ArrayList<>(offersBySize.keySet());
    sizes.sort(Comparator.comparingDouble(size -> -size.shareOf(partition.total())));

    Resources[] available = plan.availableResources().toArray(Resources[]::new);
    LookAhead.Pass lookAheadPass = lookAhead.beginPass(snapshot, partition, estimates, plan);
    for (Resources size : sizes) {
      List<Offer> offers = Objects.requireNonNull(offersBySize.remove(size));
      Map<Integer, Integer> remainingQuotas = new TreeMap<>();
      offers.stream()
          .filter(Offer::firm)
          .forEach(
              offer -> remainingQuotas.merge(offer.quotaId(), offer.taskCount(), Integer::sum));
      for (List<Offer> wave : splitFirmAndStandby(offers)) {
        List<Offer> eligibleOffers =
            wave.stream().filter(offer -> remainingQuotas.containsKey(offer.quotaId())).toList();
        if (eligibleOffers.isEmpty()) {
          continue;
        }
        NodeSlots slots =
            new NodeSlots(
                plan.nodes(),
                subtractRestrictedResources(available, offersBySize.values()),
                size,
                remainingQuotas.values().stream().mapToLong(Integer::longValue).sum(),
                partition.nodeCount());
        SizeBatch batch = new SizeBatch(slots, offers, remainingQuotas);
        eligibleOffers.forEach(
            offer -> batch.addOffer(offer, lookAheadPass.createArcFactory(offer, slots)));
        for (Assignment.Placement placement : batch.solve(solver).placements()) {
          if (slots.isFuture(placement.node())) {
            continue;
          }
          GroupArcs arcs = batch.getArcs(placement.group());
          Objects.requireNonNull(offerPlacements.get(arcs.offer))
              .addPlacement(arcs, placement, plan, partition);
          available[placement.node()] =
              available[placement.node()].minus(size.times(placement.taskCount()));
          remainingQuotas.computeIfPresent(
              arcs.offer.quotaId(),
              (quotaId, tasks) ->
                  tasks > placement.taskCount() ? tasks - placement.taskCount() : null);
        }
      }
      lookAheadPass.addDeclinedNodes(findDeclinedNodes(plan, available, size, remainingQuotas));
    }
    List<OfferPlacement> orderedPlacements =
        plan.offers().stream().map(offerPlacements::get).toList();
    enforcePriorityOrder(plan.offers(), orderedPlacements);
    boolean hasWaitingTasks = updateWaitTimers(plan.offers(), orderedPlacements, lookAheadPass);
    return new Result(collectInCommitOrder(plan, orderedPlacements), hasWaitingTasks);
  }

  /**
   * Returns the ids of the nodes whose free slots waiting tasks declined. Empty if there are more
   * slots than waiting tasks, because slots would be idle regardless.
   */
  private static List<String> findDeclinedNodes(
      Preschedule plan,
      Resources[] available,
      Resources size,
      Map<Integer, Integer> remainingQuotas) {
    long waitingCount = remainingQuotas.values().stream().mapToLong(Integer::longValue).sum();
    List<String> nodeIds = new ArrayList<>();
    for (int node = 0;
        node < available.length && waitingCount >= 0 && !remainingQuotas.isEmpty();
        node++) {
      int slotCount = size.countIn(available[node]);
      waitingCount -= slotCount;
      if (slotCount > 0) {
        nodeIds.add(plan.nodes().get(node).id());
      }
    }
    return waitingCount < 0 ? List.of() : nodeIds;
  }

  public void removeJob(String jobId) {
    lookAhead.removeJob(jobId);
  }

  /**
   * Returns the firm offers, then the standby offers. Standby offers get the resources that firm
   * offers leave, including those declined to wait for a future slot.
   */
  private static List<List<Offer>> splitFirmAndStandby(List<Offer> offers) {
    return List.of(
        offers.stream().filter(Offer::firm).toList(),
        offers.stream().filter(offer -> !offer.firm()).toList());
  }

  /**
   * Returns {@code available} minus the resources that level 1 found for the restricted tasks in
   * {@code laterOffers}, which may have no other node.
   */
  private static Resources[] subtractRestrictedResources(
      Resources[] available, Collection<List<Offer>> laterOffers) {
    Resources[] remaining = available.clone();
    for (List<Offer> offers : laterOffers) {
      for (Offer offer : offers) {
        for (List<Integer> nodes : offer.feasibleNodes().values()) {
          for (int node : nodes) {
            remaining[node] = remaining[node].minus(offer.demand().size());
          }
        }
      }
    }
    return remaining;
  }

  /**
   * While a job's tasks decline available resources, drops the allocations of its tasks of a later
   * priority, as CapacityScheduler does.
   */
  private static void enforcePriorityOrder(
      List<Offer> offers, List<OfferPlacement> offerPlacements) {
    Map<String, Demand> waitingDemands = new HashMap<>();
    for (int offerIndex = 0; offerIndex < offers.size(); offerIndex++) {
      Offer offer = offers.get(offerIndex);
      Demand waitingDemand = waitingDemands.isEmpty() ? null : waitingDemands.get(offer.job().id());
      if (waitingDemand != null && waitingDemand.phase() != offer.demand().phase()) {
        offerPlacements.get(offerIndex).allocations.clear();
        offerPlacements.get(offerIndex).acceptableCount = 0;
      } else if (offer.job().demands().size() > 1
          && offerPlacements.get(offerIndex).allocations.size()
              < (offer.firm() ? offer.taskCount() : offer.demand().tasks())) {
        waitingDemands.put(offer.job().id(), offer.demand());
      }
    }
  }

  /** Returns whether a firm offer was not placed in full. */
  private static boolean updateWaitTimers(
      List<Offer> offers, List<OfferPlacement> offerPlacements, LookAhead.Pass lookAheadPass) {
    boolean hasWaitingTasks = false;
    for (int offerIndex = 0;
        offerIndex < offers.size() && offers.get(offerIndex).firm();
        offerIndex++) {
      Offer offer = offers.get(offerIndex);
      OfferPlacement offerPlacement = offerPlacements.get(offerIndex);
      hasWaitingTasks |= offerPlacement.allocations.size() < offer.taskCount();
      lookAheadPass.recordPlacement(
          offer, offerPlacement.allocations.size(), offerPlacement.acceptableCount);
    }
    return hasWaitingTasks;
  }

  /** User limits increase with each allocation, so the commit order must match level 1's order. */
  private static List<ContainerAllocation> collectInCommitOrder(
      Preschedule plan, List<OfferPlacement> offerPlacements) {
    List<ContainerAllocation> allocations = new ArrayList<>(plan.offerSequence().size());
    for (int offerIndex : plan.offerSequence()) {
      ContainerAllocation allocation = offerPlacements.get(offerIndex).allocations.poll();
      if (allocation != null) {
        allocations.add(allocation);
      }
    }
    offerPlacements.forEach(standby -> allocations.addAll(standby.allocations));
    return allocations;
  }
}
