package org.yarndeadline.mcf;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.yarndeadline.mcf.Problem.Group;
import org.yarndeadline.mcf.Problem.Limit;
import org.yarndeadline.mcf.Problem.Node;
import org.yarndeadline.mcf.Problem.Preference;

/** A small seeded problem with random costs, solved by exhaustive search. */
final class RandomProblem implements CostModel {
  final Problem problem;
  private final long seed;

  RandomProblem(long seed) {
    this.seed = seed;
    Random random = new Random(seed);
    List<Node> nodes = new ArrayList<>();
    for (int count = 1 + random.nextInt(6); count > 0; count--) {
      nodes.add(new Node(random.nextInt(2), random.nextInt(2), random.nextInt(3)));
    }
    List<Limit> limits = new ArrayList<>();
    for (int count = random.nextInt(3); count > 0; count--) {
      limits.add(new Limit(random.nextInt(limits.size() + 1) - 1, random.nextInt(4)));
    }
    List<Group> groups = new ArrayList<>();
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      groups.add(
          new Group(
              random.nextInt(3),
              random.nextInt(limits.size() + 1) - 1,
              createPreferences(random, nodes.size()),
              createPreferences(random, 2),
              random.nextBoolean()));
    }
    problem = new Problem(nodes, limits, groups);
  }

  private static List<Preference> createPreferences(Random random, int locationCount) {
    return IntStream.range(0, locationCount)
        .filter(locationIndex -> random.nextInt(3) == 0)
        .mapToObj(locationIndex -> new Preference(locationIndex, 1 + random.nextInt(2)))
        .toList();
  }

  private long generateCost(int kind, int first, int second, int bound) {
    long cost =
        new SplittableRandom(seed * 4096 + kind * 256L + first * 16L + second).nextInt(bound);
    return cost == 0 && kind < 3 ? FORBIDDEN : cost;
  }

  @Override
  public long getNodeCost(int group, int preferenceIndex) {
    return generateCost(0, group, preferenceIndex, 10);
  }

  @Override
  public long getRackCost(int group, int speedClass) {
    return generateCost(1, group, speedClass, 20);
  }

  @Override
  public long getAnyNodeCost(int group, int speedClass) {
    return generateCost(2, group, speedClass, 30);
  }

  @Override
  public long getLoadCost(int node, int placedCount) {
    return generateCost(3, node, 0, 6) + placedCount * generateCost(3, node, 1, 4);
  }

  @Override
  public long getWaitCost(int group) {
    return generateCost(4, group, 0, 50);
  }

  /** Returns the minimum cost over all assignments. */
  long computeOptimalCost() {
    return searchMinCost(0, 0, new HashMap<>(), null);
  }

  /**
   * Returns the minimum cost of exactly the placements in {@code assignment}, or FORBIDDEN if they
   * are infeasible.
   */
  long computeCost(Assignment assignment) {
    List<List<Integer>> fixedNodes = new ArrayList<>();
    problem.groups().forEach(group -> fixedNodes.add(new ArrayList<>()));
    for (Assignment.Placement placement : assignment.placements()) {
      fixedNodes
          .get(placement.group())
          .addAll(Collections.nCopies(placement.taskCount(), placement.node()));
    }
    for (int group = 0; group < fixedNodes.size(); group++) {
      if (fixedNodes.get(group).size() > problem.groups().get(group).taskCount()) {
        return FORBIDDEN;
      }
    }
    return searchMinCost(0, 0, new HashMap<>(), fixedNodes);
  }

  private record Route(int node, String counterKey, int maxTasks, long cost) {}

  private long searchMinCost(
      int groupIndex,
      int taskIndex,
      Map<String, Integer> usageCounts,
      List<List<Integer>> fixedNodes) {
    if (groupIndex == problem.groups().size()) {
      return 0;
    }
    Group group = problem.groups().get(groupIndex);
    if (taskIndex == (fixedNodes == null ? group.taskCount() : fixedNodes.get(groupIndex).size())) {
      return searchMinCost(groupIndex + 1, 0, usageCounts, fixedNodes);
    }
    long minCost =
        fixedNodes == null ? searchMinCost(groupIndex + 1, 0, usageCounts, null) : FORBIDDEN;
    for (Route route : listRoutes(groupIndex)) {
      if (route.cost() == FORBIDDEN
          || (fixedNodes != null && fixedNodes.get(groupIndex).get(taskIndex) != route.node())) {
        continue;
      }
      Map<String, Integer> updatedCounts = new HashMap<>(usageCounts);
      int nodeTaskCount = updatedCounts.merge("node" + route.node(), 1, Integer::sum);
      boolean fits =
          nodeTaskCount <= problem.nodes().get(route.node()).slotCount()
              && updatedCounts.merge(groupIndex + route.counterKey(), 1, Integer::sum)
                  <= route.maxTasks();
      for (int limit = group.limit(); limit >= 0; limit = problem.limits().get(limit).parent()) {
        fits &=
            updatedCounts.merge("limit" + limit, 1, Integer::sum)
                <= problem.limits().get(limit).maxTasks();
      }
      long remainingCost =
          fits ? searchMinCost(groupIndex, taskIndex + 1, updatedCounts, fixedNodes) : FORBIDDEN;
      if (remainingCost != FORBIDDEN) {
        minCost =
            Math.min(
                minCost,
                remainingCost
                    + route.cost()
                    + getLoadCost(route.node(), nodeTaskCount - 1)
                    - getWaitCost(groupIndex));
      }
    }
    return minCost;
  }

  private List<Route> listRoutes(int groupIndex) {
    Group group = problem.groups().get(groupIndex);
    List<Route> routes = new ArrayList<>();
    for (int preferenceIndex = 0; preferenceIndex < group.nodes().size(); preferenceIndex++) {
      Preference node = group.nodes().get(preferenceIndex);
      routes.add(
          new Route(
              node.locationIndex(),
              "on" + preferenceIndex,
              node.maxTasks(),
              getNodeCost(groupIndex, preferenceIndex)));
    }
    for (int node = 0; node < problem.nodes().size(); node++) {
      int speedClass = problem.nodes().get(node).speedClass();
      for (Preference rack : group.racks()) {
        if (rack.locationIndex() == problem.nodes().get(node).rack()) {
          routes.add(
              new Route(
                  node,
                  "in" + rack.locationIndex(),
                  rack.maxTasks(),
                  getRackCost(groupIndex, speedClass)));
        }
      }
      if (group.allowsAnyNode()) {
        routes.add(
            new Route(node, "any", group.taskCount(), getAnyNodeCost(groupIndex, speedClass)));
      }
    }
    return routes;
  }
}
