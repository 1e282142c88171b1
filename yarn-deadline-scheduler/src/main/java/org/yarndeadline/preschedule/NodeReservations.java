package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Slowdown;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;

/**
 * One round's node reservations in one partition. A container that fits no node would starve behind
 * smaller ones, so the node that will fit it soonest is reserved for it.
 */
final class NodeReservations {
  /**
   * Moving a reservation loses the accumulated resources, so another node must be available in half
   * the time.
   */
  private static final double RESERVED_NODE_COST_FACTOR = 0.5;

  /** Bounds the cost of a round. Nodes with the most available resources are examined first. */
  private static final int MAX_CANDIDATES = 256;

  /**
   * A reservation that gains no resources for this long may be waiting for a container that never
   * finishes.
   */
  private static final long STALL_TIMEOUT_MS = 300_000;

  private record Release(double delayMs, Resources size) {}

  private record Candidate(int nodeIndex, double delayMs, double cost) {}

  private final Snapshot snapshot;
  private final Partition partition;
  private final FreeResources freeResources;

  /** The reservations of the previous round. */
  private final Map<String, NodeReservation> previousByNodeId = new HashMap<>();

  private final Set<String> previousOwnerIds;

  /**
   * The jobs that were denied a reservation by {@link #maxReservedNodes}, in the previous round and
   * in this one.
   */
  private final Set<String> previousRejectedJobIds;

  private final Set<String> rejectedJobIds;

  private final Map<String, Estimate> estimates;
  private final int maxReservedNodes;
  private final Map<Integer, NodeReservation> byNodeIndex = new LinkedHashMap<>();
  private final Map<Resources, List<Candidate>> candidatesBySize = new HashMap<>();
  private long latestExpectedStartMs;

  NodeReservations(
      Snapshot snapshot,
      Partition partition,
      FreeResources freeResources,
      List<NodeReservation> previous,
      Set<String> previousRejectedJobIds,
      Set<String> rejectedJobIds,
      Map<String, Estimate> estimates) {
    this.snapshot = snapshot;
    this.partition = partition;
    this.freeResources = freeResources;
    previous.forEach(reservation -> previousByNodeId.put(reservation.nodeId(), reservation));
    previousOwnerIds = previous.stream().map(NodeReservation::jobId).collect(Collectors.toSet());
    this.previousRejectedJobIds = previousRejectedJobIds;
    this.rejectedJobIds = rejectedJobIds;
    this.estimates = estimates;
    maxReservedNodes =
        (int) Math.ceil(snapshot.settings().maxReservedNodeShare() * partition.nodeCount());
  }

  List<NodeReservation> getAll() {
    return List.copyOf(byNodeIndex.values());
  }

  boolean isEmpty() {
    return byNodeIndex.isEmpty();
  }

  /**
   * Returns whether {@code job} had a node reservation in the previous round, or was denied one
   * only by {@link #maxReservedNodes}.
   */
  boolean neededReservation(Job job) {
    return previousOwnerIds.contains(job.id()) || previousRejectedJobIds.contains(job.id());
  }

  /**
   * Reserves one more node for {@code job}, if one is suitable and {@link #maxReservedNodes} is not
   * reached.
   */
  boolean reserveNode(Job job, Demand demand, Estimate estimate, Predicate<Node> allowed) {
    if (byNodeIndex.size() >= maxReservedNodes) {
      rejectedJobIds.add(job.id());
      return false;
    }
    // A job finishes with its last wave, so for those tasks the node with the earliest finish time
    // is selected.
    boolean lastWave = demand.role() != Role.MASTER && demand.tasks() <= partition.nodeCount();
    double taskMs = lastWave ? estimate.containerMs(demand.role()) : 0;
    Candidate best = null;
    double bestMs = Double.POSITIVE_INFINITY;
    for (Candidate candidate :
        candidatesBySize.computeIfAbsent(demand.size(), this::findCandidates)) {
      Node node = freeResources.nodes.get(candidate.nodeIndex());
      double endMs = candidate.cost() + taskMs * Slowdown.of(node.pace(), Locality.NODE);
      if (endMs < bestMs
          && !byNodeIndex.containsKey(candidate.nodeIndex())
          && snapshot.minimumAllocation().fitsIn(freeResources.getRemaining(candidate.nodeIndex()))
          && allowed.test(node)) {
        best = candidate;
        bestMs = endMs;
      }
      if (candidate.cost() >= bestMs) {
        break;
      }
    }
    if (best == null) {
      return false;
    }
    // Reserve at most the container's size; the surplus of each resource type remains available to
    // other jobs.
    Resources available = freeResources.getRemaining(best.nodeIndex()).cappedAt(demand.size());
    long expectedStartMs = snapshot.nowMs() + (long) best.delayMs();
    latestExpectedStartMs = Math.max(latestExpectedStartMs, expectedStartMs);
    String nodeId = freeResources.nodes.get(best.nodeIndex()).id();
    NodeReservation previous = previousByNodeId.get(nodeId);
    long lastProgressAtMs =
        previous != null && available.fitsIn(previous.reserved())
            ? previous.lastIncreaseAtMs()
            : snapshot.nowMs();
    byNodeIndex.put(
        best.nodeIndex(),
        new NodeReservation(
            job.id(),
            nodeId,
            partition.name(),
            demand.size(),
            available,
            lastProgressAtMs,
            expectedStartMs));
    freeResources.reserveOnNode(best.nodeIndex(), available);
    return true;
  }

  /**
   * Backfills reserved resources with a task that finishes before they are needed. The AM of a
   * starved job may also use a stalled reservation. Returns the node index, or {@link
   * FreeResources#NONE}.
   */
  int tryBackfill(Demand demand, double durationMs, boolean starved, Predicate<Node> allowed) {
    boolean starvedAm = starved && demand.role() == Role.MASTER;
    if (!starvedAm && snapshot.nowMs() + durationMs > latestExpectedStartMs) {
      return FreeResources.NONE;
    }
    for (Map.Entry<Integer, NodeReservation> entry : byNodeIndex.entrySet()) {
      NodeReservation reservation = entry.getValue();
      Node node = freeResources.nodes.get(entry.getKey());
      boolean endsInTime =
          snapshot.nowMs() + durationMs * Slowdown.of(node.pace(), Locality.RACK)
              <= reservation.expectedStartMs();
      boolean stalled = snapshot.nowMs() - reservation.lastIncreaseAtMs() > STALL_TIMEOUT_MS;
      if (demand.size().fitsIn(reservation.reserved())
          && (endsInTime || (starvedAm && stalled))
          && allowed.test(node)) {
        entry.setValue(reservation.withBackfill(demand.size()));
        return entry.getKey();
      }
    }
    return FreeResources.NONE;
  }

  private List<Candidate> findCandidates(Resources size) {
    List<Candidate> candidates = new ArrayList<>();
    int examinedCount = 0;
    for (int index = freeResources.nodes.size() - 1; index >= 0; index--) {
      Node node = freeResources.nodes.get(index);
      boolean wasReserved = previousByNodeId.containsKey(node.id());
      if ((examinedCount < MAX_CANDIDATES || wasReserved)
          && snapshot.minimumAllocation().fitsIn(freeResources.getRemaining(index))
          && size.fitsIn(node.total())) {
        examinedCount++;
        double delayMs = estimateTimeUntilFitMs(node, freeResources.getRemaining(index), size);
        if (Double.isFinite(delayMs)) {
          candidates.add(
              new Candidate(
                  index, delayMs, wasReserved ? RESERVED_NODE_COST_FACTOR * delayMs : delayMs));
        }
      }
    }
    candidates.sort(Comparator.comparingDouble(Candidate::cost));
    return candidates;
  }

  private double estimateTimeUntilFitMs(Node node, Resources available, Resources size) {
    List<Release> releases = new ArrayList<>();
    for (RunningTask task : snapshot.tasksOnNode().apply(node.id())) {
      Estimate estimate = estimates.get(task.jobId());
      Job job = snapshot.jobs().get(task.jobId());
      if (estimate != null && job != null) {
        releases.add(new Release(estimate.timeLeftMs(task, job, snapshot.nowMs()), task.size()));
      }
    }
    releases.sort(Comparator.comparingDouble(Release::delayMs));
    Resources accumulated = available;
    for (Release release : releases) {
      accumulated = accumulated.plus(release.size());
      if (size.fitsIn(accumulated)) {
        return release.delayMs();
      }
    }
    return Double.POSITIVE_INFINITY;
  }
}
