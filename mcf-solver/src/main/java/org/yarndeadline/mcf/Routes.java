package org.yarndeadline.mcf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.yarndeadline.mcf.Problem.Group;
import org.yarndeadline.mcf.Problem.Preference;

/**
 * Enumerates the routes from each group to the nodes, with their costs. Nodes of equal cost to a
 * group share one pool, which makes the graph's size roughly the sum of the group and node counts
 * instead of their product.
 */
final class Routes {
  /** The nodes of one speed class, in one rack or in all racks. */
  static final class Pool {
    final int speedClass;
    private int[] nodes = new int[4];
    private int size;
    private boolean trimmed;

    private Pool(int speedClass) {
      this.speedClass = speedClass;
    }

    private void add(int node) {
      if (size == nodes.length) {
        nodes = Arrays.copyOf(nodes, 2 * size);
      }
      nodes[size++] = node;
    }
  }

  /** Receives one group's routes. */
  interface Visitor {
    void visitNodeRoute(int node, int tasks, long cost);

    /**
     * All {@code pools} together take at most {@code tasks} tasks; {@code costs} is indexed like
     * {@code pools}.
     */
    void visitPoolRoutes(List<Pool> pools, int tasks, long[] costs);
  }

  private final Problem problem;
  private final CostModel costs;
  private final long totalTasks;
  private final List<Pool> clusterPools = new ArrayList<>();
  private final Map<Integer, List<Pool>> poolsByRack = new HashMap<>();

  Routes(Problem problem, CostModel costs) {
    this.problem = problem;
    this.costs = costs;
    long tasks = 0;
    for (Group group : problem.groups()) {
      tasks += group.taskCount();
      for (Preference rack : group.racks()) {
        poolsByRack.computeIfAbsent(rack.locationIndex(), unused -> new ArrayList<>());
      }
    }
    totalTasks = tasks;
    for (int nodeIndex = 0; nodeIndex < problem.nodes().size(); nodeIndex++) {
      Problem.Node node = problem.nodes().get(nodeIndex);
      if (node.slotCount() > 0) {
        getOrAddPool(clusterPools, node.speedClass()).add(nodeIndex);
        List<Pool> rack = poolsByRack.get(node.rack());
        if (rack != null) {
          getOrAddPool(rack, node.speedClass()).add(nodeIndex);
        }
      }
    }
  }

  long getTotalTasks() {
    return totalTasks;
  }

  /**
   * Calls {@code visitor} for each route of the group whose cost is below the group's wait cost.
   */
  void visitRoutes(int groupIndex, Visitor visitor) {
    Group group = problem.groups().get(groupIndex);
    long waitCost = costs.getWaitCost(groupIndex);
    for (int preferenceIndex = 0; preferenceIndex < group.nodes().size(); preferenceIndex++) {
      Preference node = group.nodes().get(preferenceIndex);
      long cost = costs.getNodeCost(groupIndex, preferenceIndex);
      if (cost < waitCost) {
        visitor.visitNodeRoute(node.locationIndex(), node.maxTasks(), cost);
      }
    }
    for (Preference rack : group.racks()) {
      List<Pool> pools = poolsByRack.getOrDefault(rack.locationIndex(), List.of());
      visitPools(
          pools,
          speedClass -> costs.getRackCost(groupIndex, speedClass),
          waitCost,
          rack.maxTasks(),
          visitor);
    }
    if (group.allowsAnyNode()) {
      visitPools(
          clusterPools,
          speedClass -> costs.getAnyNodeCost(groupIndex, speedClass),
          waitCost,
          group.taskCount(),
          visitor);
    }
  }

  /**
   * Returns at most {@code totalTasks} nodes of {@code pool}, those with the lowest load cost. A
   * solution uses no more nodes than there are tasks, so the result always contains an unused node
   * that costs no more than any omitted one.
   */
  int[] getCandidateNodes(Pool pool) {
    if (!pool.trimmed) {
      pool.trimmed = true;
      pool.nodes =
          pool.size > totalTasks
              ? selectLeastLoadedNodes(pool)
              : Arrays.copyOf(pool.nodes, pool.size);
    }
    return pool.nodes;
  }

  private int[] selectLeastLoadedNodes(Pool pool) {
    long[] loadCosts = new long[pool.size];
    for (int memberIndex = 0; memberIndex < pool.size; memberIndex++) {
      loadCosts[memberIndex] = costs.getLoadCost(pool.nodes[memberIndex], 0);
    }
    long[] sortedCosts = loadCosts.clone();
    Arrays.sort(sortedCosts);
    int[] selectedNodes = new int[(int) totalTasks];
    long thresholdCost = sortedCosts[Math.max(0, selectedNodes.length - 1)];
    int count = 0;
    for (int memberIndex = 0; memberIndex < pool.size; memberIndex++) {
      if (loadCosts[memberIndex] < thresholdCost) {
        selectedNodes[count++] = pool.nodes[memberIndex];
      }
    }
    for (int memberIndex = 0; count < selectedNodes.length; memberIndex++) {
      if (loadCosts[memberIndex] == thresholdCost) {
        selectedNodes[count++] = pool.nodes[memberIndex];
      }
    }
    return selectedNodes;
  }

  private static void visitPools(
      List<Pool> pools,
      IntToLongFunction costBySpeedClass,
      long waitCost,
      int tasks,
      Visitor visitor) {
    List<Pool> eligiblePools = new ArrayList<>(pools.size());
    long[] poolCosts = new long[pools.size()];
    for (Pool pool : pools) {
      long cost = costBySpeedClass.applyAsLong(pool.speedClass);
      if (cost < waitCost) {
        poolCosts[eligiblePools.size()] = cost;
        eligiblePools.add(pool);
      }
    }
    if (!eligiblePools.isEmpty()) {
      visitor.visitPoolRoutes(eligiblePools, tasks, poolCosts);
    }
  }

  private static Pool getOrAddPool(List<Pool> pools, int speedClass) {
    for (Pool pool : pools) {
      if (pool.speedClass == speedClass) {
        return pool;
      }
    }
    Pool pool = new Pool(speedClass);
    pools.add(pool);
    return pool;
  }
}
