package org.yarndeadline.place;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import org.yarndeadline.mcf.Problem;
import org.yarndeadline.mcf.Problem.Preference;
import org.yarndeadline.model.DataLocation;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.Offer;

/** The arcs from one task group to nodes and racks, with their costs. */
final class GroupArcs {
  /** Host arcs per offered task. With the extra arcs, enough to give the solver alternatives. */
  private static final int ARCS_PER_TASK = 3;

  private static final int EXTRA_ARCS = 8;

  /** Hosts with the data differ in speed and load; this many include some of the best. */
  private static final int EXTRA_HOSTS = 16;

  /** With many nodes, groups rarely compete for the same one, and each arc adds solver time. */
  private static final int EXTRA_HOSTS_LARGE_CLUSTER = 2;

  /** Iterating over one resource name costs about as much as testing this many nodes. */
  private static final int LOOKUPS_PER_RESOURCE_NAME = 12;

  private static final List<Locality> LOCALITIES = List.of(Locality.values());

  /**
   * With three replicas, two thirds of a host's task count belongs to tasks that other hosts also
   * count.
   */
  private static final double DEFAULT_SHARED_FRACTION = 2.0 / 3;

  /** A group with more resource names is assumed to have three replicas. */
  private static final int MAX_RESOURCE_NAMES_COUNTED = 32;

  private record HostArc(int node, int tasks, double costMs) {}

  private record FutureArc(FutureSlots.Slot slot, double costMs) {}

  final Offer offer;
  final TaskGroup group;
  private final NodeSlots slots;
  private final ExecutionCost executionCost;

  /** Infinite if the tasks may not wait, as when {@code maxWait} has elapsed. */
  private final double waitedMs;

  private final int taskCount;
  private final List<HostArc> hostArcs = new ArrayList<>();

  /** Indexed by speed class and locality; NaN until computed. */
  private final double[] cachedCostsMs;

  /** NaN until computed. */
  private double sharedFraction = Double.NaN;

  private double minFutureCostMs = Double.POSITIVE_INFINITY;

  GroupArcs(
      Offer offer, TaskGroup group, NodeSlots slots, ExecutionCost executionCost, double waitedMs) {
    this.offer = offer;
    this.group = group;
    this.slots = slots;
    this.executionCost = executionCost;
    this.waitedMs = waitedMs;
    taskCount = Math.min(group.tasks(), offer.taskCount());
    cachedCostsMs = new double[slots.speedClasses.size() * LOCALITIES.size()];
    Arrays.fill(cachedCostsMs, Double.NaN);
    if (group.best() == Locality.NODE && acceptsAnySpeedClass(Locality.NODE)) {
      addHostsWithData();
    }
    if (group.restricted()) {
      addOtherAllowedNodes();
    }
  }

  boolean hasHostArcs() {
    return !hostArcs.isEmpty() && !slots.isFuture(hostArcs.get(0).node());
  }

  /**
   * Builds the solver's group. Shared pool vertices cannot enforce per-job constraints, so a
   * restricted group uses only direct node arcs.
   */
  Problem.Group toGroup(int limit) {
    List<Preference> nodes = new ArrayList<>(hostArcs.size());
    for (HostArc host : hostArcs) {
      nodes.add(new Preference(host.node(), host.tasks()));
    }
    boolean byRack =
        !group.restricted() && group.best() != Locality.ANY && acceptsAnySpeedClass(Locality.RACK);
    List<Preference> racks = byRack ? findRacksWithData() : List.of();
    return new Problem.Group(taskCount, limit, nodes, racks, !group.restricted());
  }

  /**
   * Returns the racks with the group's data. With many nodes, returns only enough for the tasks
   * that the host arcs may leave unplaced.
   */
  private List<Preference> findRacksWithData() {
    long maxRacks =
        slots.openNodes.hasManyNodes()
            ? Math.min(getMaxHostArcs() - hostArcs.size(), taskCount + 1)
            : Long.MAX_VALUE;
    List<Preference> racks = new ArrayList<>();
    for (int visitedCount = 0;
        visitedCount < slots.racks.size() && racks.size() < maxRacks;
        visitedCount++) {
      int rack = slots.nextRack();
      int count = group.location().tasksAt(slots.racks.get(rack));
      if (count > 0) {
        racks.add(new Preference(rack, count));
      }
    }
    return racks;
  }

  private long getMaxHostArcs() {
    return (long) ARCS_PER_TASK * taskCount
        + (slots.openNodes.hasManyNodes() ? EXTRA_HOSTS_LARGE_CLUSTER : EXTRA_HOSTS);
  }

  /** Returns an upper bound on the absolute cost of the group's arcs. */
  double getMaxAbsoluteCostMs() {
    double maxCostMs = 0;
    for (int speedClass = 0; speedClass < slots.speedClasses.size(); speedClass++) {
      for (Locality locality : LOCALITIES) {
        double costMs = getCostMs(speedClass, locality);
        maxCostMs = Double.isFinite(costMs) ? Math.max(maxCostMs, Math.abs(costMs)) : maxCostMs;
      }
    }
    for (HostArc host : hostArcs) {
      maxCostMs = Math.max(maxCostMs, Math.abs(host.costMs()));
    }
    return maxCostMs;
  }

  double getHostCostMs(int arcIndex) {
    return hostArcs.get(arcIndex).costMs();
  }

  /**
   * Returns the cost of one task on {@code speedClass} at {@code locality}. Infinite for failing
   * nodes that the task avoids, and for the class of future slots.
   */
  @SuppressWarnings("EnumOrdinal") // The position lasts only as long as this object.
  double getCostMs(int speedClass, Locality locality) {
    if (speedClass == slots.speedClasses.size()) {
      return Double.POSITIVE_INFINITY;
    }
    int cacheIndex = speedClass * LOCALITIES.size() + locality.ordinal();
    if (Double.isNaN(cachedCostsMs[cacheIndex])) {
      SpeedClass nodeClass = slots.speedClasses.get(speedClass);
      cachedCostsMs[cacheIndex] =
          waitedMs >= executionCost.computeAvoidanceDelayMs(nodeClass)
              ? executionCost.computeCostMs(nodeClass, locality)
              : Double.POSITIVE_INFINITY;
    }
    return cachedCostsMs[cacheIndex];
  }

  /**
   * Adds arcs to the cheapest future slots. Their cost includes {@code waitedMs}, so a task soon
   * stops waiting for a slot that is not released. Stale host counts add no cost, because the AM
   * will have updated them by then.
   */
  void addFutureArcs(FutureSlots futureSlots, long nowMs) {
    if (executionCost.isCritical()) {
      addCheapestFutureArcs(futureSlots, nowMs);
    } else if (group.best() == Locality.NODE && hostArcs.size() < taskCount) {
      addLocalFutureArcs(futureSlots, nowMs);
    }
  }

  private void addCheapestFutureArcs(FutureSlots futureSlots, long nowMs) {
    List<FutureArc> arcs = new ArrayList<>();
    for (List<FutureSlots.Slot> candidateSlots :
        List.of(futureSlots.findSlotsOnPreferredHosts(group), futureSlots.getSample())) {
      for (FutureSlots.Slot slot : candidateSlots) {
        if (isAllowedOn(slot.node())) {
          arcs.add(
              new FutureArc(
                  slot,
                  executionCost.computeCostMs(slot.speedClass(), getLocality(slot.node()))
                      + computeDelayCostMs(slot, nowMs)));
        }
      }
    }
    arcs.sort(Comparator.comparingDouble(FutureArc::costMs));
    for (FutureArc arc :
        arcs.subList(0, Math.min(arcs.size(), taskCount + EXTRA_HOSTS_LARGE_CLUSTER))) {
      addFutureArc(arc.slot(), arc.costMs());
    }
  }

  /**
   * Adds arcs to future slots with local data. Some task must use the slow nodes, so off the
   * critical path a future slot costs at least as much as the most expensive available class.
   */
  private void addLocalFutureArcs(FutureSlots futureSlots, long nowMs) {
    double minCostMs = Double.NEGATIVE_INFINITY;
    for (SpeedClass availableClass : slots.speedClasses) {
      minCostMs = Math.max(minCostMs, executionCost.computeCostMs(availableClass, Locality.NODE));
    }
    int remainingArcs = taskCount + 1 - hostArcs.size();
    for (FutureSlots.Slot slot : futureSlots.getSample()) {
      if (group.location().tasksAt(slot.node().host()) > 0 && isAllowedOn(slot.node())) {
        double costMs =
            Math.max(minCostMs, executionCost.computeCostMs(slot.speedClass(), Locality.NODE));
        addFutureArc(slot, costMs + computeDelayCostMs(slot, nowMs));
        if (--remainingArcs == 0) {
          return;
        }
      }
    }
  }

  private void addFutureArc(FutureSlots.Slot slot, double costMs) {
    hostArcs.add(new HostArc(slots.getOrAddFutureNode(slot), 1, costMs));
    minFutureCostMs = Math.min(minFutureCostMs, costMs);
  }

  /** Returns whether a task with zero waiting time would have accepted {@code node}. */
  boolean isAcceptableWithoutWaiting(int node) {
    SpeedClass speedClass = slots.getSpeedClass(node);
    if (executionCost.computeAvoidanceDelayMs(speedClass) > 0) {
      return false;
    }
    Locality locality = getLocality(slots.openNodes.get(node));
    return Double.isInfinite(waitedMs)
        ? locality.compareTo(group.best()) <= 0
        : executionCost.computeCostMs(speedClass, locality)
            <= minFutureCostMs - executionCost.computeDelayCostMs(waitedMs);
  }

  private double computeDelayCostMs(FutureSlots.Slot slot, long nowMs) {
    return executionCost.computeDelayCostMs(waitedMs + (double) Math.abs(slot.atMs() - nowMs));
  }

  private boolean isAllowedOn(Node node) {
    return !group.restricted() || group.location().allowedOn(node) > 0;
  }

  private Locality getLocality(Node node) {
    if (group.best() == Locality.ANY) {
      return Locality.ANY;
    }
    if (group.location().tasksAt(node.host()) > 0) {
      return Locality.NODE;
    }
    return group.location().tasksAt(node.rack()) > 0 ? Locality.RACK : Locality.ANY;
  }

  private boolean acceptsAnySpeedClass(Locality locality) {
    for (int speedClass = 0; speedClass < slots.speedClasses.size(); speedClass++) {
      if (acceptsSpeedClass(speedClass, locality)) {
        return true;
      }
    }
    return false;
  }

  private boolean acceptsSpeedClass(int speedClass, Locality locality) {
    return Double.isFinite(getCostMs(speedClass, locality));
  }

  /**
   * Adds arcs to hosts with the group's data, iterating over its resource names or the nodes with a
   * free slot, whichever is faster. Adds only enough to give the solver alternatives.
   */
  private void addHostsWithData() {
    long maxHosts = getMaxHostArcs();
    int resourceNameCount = group.location().places().size();
    double shareWithData = Math.min(1, (double) resourceNameCount / slots.nodeCount);
    double lookups = Math.min(slots.usableNodes.length, maxHosts / shareWithData);
    if (slots.openNodes.hasManyNodes()
        ? resourceNameCount * LOOKUPS_PER_RESOURCE_NAME < lookups
        : resourceNameCount < slots.usableNodes.length) {
      addRequestedHosts(maxHosts);
      return;
    }
    for (int visitedCount = 0;
        visitedCount < slots.usableNodes.length && hostArcs.size() < maxHosts;
        visitedCount++) {
      int node = slots.nextUsableNode();
      if (group.location().mayName(slots.getHostHash(node))
          && acceptsSpeedClass(slots.getSpeedClassIndex(node), Locality.NODE)) {
        addHostArc(node, group.location().tasksAt(slots.openNodes.get(node).host()));
      }
    }
  }

  private void addRequestedHosts(long maxArcs) {
    group
        .location()
        .forEachPlace((resourceName, count) -> {
          for (int node : slots.openNodes.getIndexesOnHost(resourceName)) {
            if (slots.hasSlot(node)
                && acceptsSpeedClass(slots.getSpeedClassIndex(node), Locality.NODE)) {
              addHostArc(node, count);
            }
          }
        });
    if (hostArcs.size() > maxArcs) {
      hostArcs.sort(
          Comparator.comparingDouble(
              host -> host.costMs() + slots.computeLoadCostMs(host.node(), 0)));
      hostArcs.subList((int) maxArcs, hostArcs.size()).clear();
    }
  }

  /**
   * Returns the probability that a task included in {@code hostTaskCount} is already allocated. An
   * AM reports counts per host, not its tasks' replica sets, so each allocation that it has not
   * seen may have consumed one.
   */
  private double estimateConsumedProbability(int hostTaskCount) {
    int competingTasks = group.unseenGrants() + taskCount - 1;
    int totalTasks = group.tasks() + group.unseenGrants();
    return hostTaskCount <= competingTasks && hostTaskCount < totalTasks
        ? (double) competingTasks / totalTasks
        : 0;
  }

  /**
   * Returns the fraction of a host's task count that belongs to tasks that other hosts also count.
   */
  private double getSharedFraction() {
    if (Double.isNaN(sharedFraction)) {
      sharedFraction = DEFAULT_SHARED_FRACTION;
      if (group.location().places().size() <= MAX_RESOURCE_NAMES_COUNTED) {
        long[] replicas = {0};
        group
            .location()
            .forEachPlace((resourceName, count) ->
                replicas[0] += DataLocation.isHost(resourceName) ? count : 0);
        sharedFraction =
            Math.max(
                0, Math.min(DEFAULT_SHARED_FRACTION, 1 - (double) group.tasks() / replicas[0]));
      }
    }
    return sharedFraction;
  }

  /**
   * Returns the expected locality cost if all {@code hostTaskCount} tasks are already allocated.
   */
  private double computeStaleCountCostMs(SpeedClass host, int hostTaskCount) {
    double consumedProbability = estimateConsumedProbability(hostTaskCount);
    return consumedProbability == 0
        ? 0
        : Math.pow(consumedProbability, hostTaskCount)
            * getSharedFraction()
            * (executionCost.computeCostMs(host, Locality.RACK)
                - executionCost.computeCostMs(host, Locality.NODE));
  }

  private void addHostArc(int index, int hostTaskCount) {
    if (hostTaskCount == 0) {
      return;
    }
    Node node = slots.openNodes.get(index);
    double costMs =
        getCostMs(slots.getSpeedClassIndex(index), Locality.NODE)
            + computeStaleCountCostMs(slots.getSpeedClass(index), hostTaskCount);
    int count =
        Math.max(
            1,
            (int)
                Math.round(
                    hostTaskCount
                        * (1 - getSharedFraction() * estimateConsumedProbability(hostTaskCount))));
    int allowed = group.restricted() ? Math.min(count, group.location().allowedOn(node)) : count;
    if (allowed > 0) {
      hostArcs.add(new HostArc(index, allowed, costMs));
    }
  }

  /**
   * Adds arcs to the nodes where level 1 found capacity, which guarantees a feasible placement, and
   * then to the least loaded other nodes.
   */
  private void addOtherAllowedNodes() {
    Map<Integer, Integer> arcCapacityByNode = new HashMap<>();
    hostArcs.forEach(host -> arcCapacityByNode.put(host.node(), host.tasks()));
    Set<Integer> visitedNodes = new HashSet<>();
    IntConsumer addNodeArc =
        index -> {
          if (slots.hasSlot(index) && visitedNodes.add(index)) {
            Node node = slots.openNodes.get(index);
            int allowed =
                group.location().allowedOn(node) - arcCapacityByNode.getOrDefault(index, 0);
            Locality locality =
                arcCapacityByNode.containsKey(index) ? Locality.RACK : getLocality(node);
            double costMs = getCostMs(slots.getSpeedClassIndex(index), locality);
            if (allowed > 0 && Double.isFinite(costMs)) {
              hostArcs.add(new HostArc(index, Math.min(allowed, taskCount), costMs));
            }
          }
        };
    long maxArcs = (long) ARCS_PER_TASK * taskCount + EXTRA_ARCS;
    if (group.farthest() != Locality.ANY) {
      slots.openNodes.findCandidates(group).forEachRemaining(addNodeArc);
      return;
    }
    offer.feasibleNodes().getOrDefault(group.id(), List.of()).forEach(addNodeArc::accept);
    long maxVisited = visitedNodes.size() + maxArcs;
    for (int usableIndex = slots.usableNodes.length - 1;
        usableIndex >= 0 && visitedNodes.size() < maxVisited;
        usableIndex--) {
      addNodeArc.accept(slots.usableNodes[usableIndex]);
    }
  }
}
