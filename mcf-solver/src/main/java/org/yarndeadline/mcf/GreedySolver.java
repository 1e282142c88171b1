package org.yarndeadline.mcf;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.mcf.Assignment.Placement;
import org.yarndeadline.mcf.Routes.Pool;

/**
 * Processes groups in descending order of wait cost, and assigns each task to the cheapest
 * remaining route. Needs no native code, and is not optimal.
 */
public final class GreedySolver implements Solver {
  @Override
  public Assignment solve(Problem problem, CostModel costs) {
    return new SolverState(problem, costs).solve();
  }

  private record Slot(int node, long loadCost) {}

  /** Routes that share a task count share the one-element array {@code remainingTasks}. */
  private static final class Route {
    final PriorityQueue<Slot> slots;
    final int[] remainingTasks;
    final long cost;
    long costWithLoad;

    Route(PriorityQueue<Slot> slots, int[] remainingTasks, long cost) {
      this.slots = slots;
      this.remainingTasks = remainingTasks;
      this.cost = cost;
      costWithLoad = cost;
    }
  }

  private static final class SolverState implements Routes.Visitor {
    private final Problem problem;
    private final CostModel costs;
    private final Routes routes;
    private final int[] placedOnNode;
    private final int[] placedUnderLimit;
    private final Map<Pool, PriorityQueue<Slot>> poolSlots = new HashMap<>();
    private final PriorityQueue<Route> routeQueue =
        new PriorityQueue<>(Comparator.comparingLong(route -> route.costWithLoad));
    private final List<Placement> placements = new ArrayList<>();
    private long totalCost;

    SolverState(Problem problem, CostModel costs) {
      this.problem = problem;
      this.costs = costs;
      routes = new Routes(problem, costs);
      placedOnNode = new int[problem.nodes().size()];
      placedUnderLimit = new int[problem.limits().size()];
    }

    Assignment solve() {
      IntStream.range(0, problem.groups().size())
          .boxed()
          .sorted(Comparator.comparingLong(group -> -costs.getWaitCost(group)))
          .forEachOrdered(this::placeGroup);
      return new Assignment(placements, totalCost);
    }

    @Override
    public void visitNodeRoute(int node, int tasks, long cost) {
      routeQueue.add(new Route(createSlotQueue(node), new int[] {tasks}, cost));
    }

    @Override
    public void visitPoolRoutes(List<Pool> pools, int tasks, long[] poolCosts) {
      int[] remainingTasks = {tasks};
      for (int poolIndex = 0; poolIndex < pools.size(); poolIndex++) {
        PriorityQueue<Slot> slots =
            poolSlots.computeIfAbsent(
                pools.get(poolIndex), pool -> createSlotQueue(routes.getCandidateNodes(pool)));
        routeQueue.add(new Route(slots, remainingTasks, poolCosts[poolIndex]));
      }
    }

    private void placeGroup(int group) {
      int limit = problem.groups().get(group).limit();
      int maxTasks = problem.groups().get(group).taskCount();
      for (int ancestorLimit = limit;
          ancestorLimit != Problem.UNLIMITED;
          ancestorLimit = getParentLimit(ancestorLimit)) {
        maxTasks =
            Math.min(
                maxTasks,
                problem.limits().get(ancestorLimit).maxTasks() - placedUnderLimit[ancestorLimit]);
      }
      routeQueue.clear();
      routes.visitRoutes(group, this);
      int placedCount = 0;
      while (placedCount < maxTasks && tryPlaceTask(group)) {
        placedCount++;
      }
      for (int ancestorLimit = limit;
          ancestorLimit != Problem.UNLIMITED;
          ancestorLimit = getParentLimit(ancestorLimit)) {
        placedUnderLimit[ancestorLimit] += placedCount;
      }
    }

    /**
     * Places one task of {@code group}, or returns false. Costs never decrease, so the head of the
     * queue is the minimum if its cached cost is up to date.
     */
    private boolean tryPlaceTask(int group) {
      for (Route route = routeQueue.poll(); route != null; route = routeQueue.poll()) {
        Slot slot = route.remainingTasks[0] > 0 ? findCheapestSlot(route.slots) : null;
        if (slot == null) {
          continue;
        }
        long currentCost = route.cost + slot.loadCost();
        boolean isUpToDate = currentCost == route.costWithLoad;
        route.costWithLoad = currentCost;
        routeQueue.add(route);
        if (isUpToDate) {
          if (currentCost >= costs.getWaitCost(group)) {
            return false;
          }
          route.remainingTasks[0]--;
          placedOnNode[slot.node()]++;
          totalCost += currentCost - costs.getWaitCost(group);
          placements.add(new Placement(group, slot.node(), 1));
          return true;
        }
      }
      return false;
    }

    private @Nullable Slot findCheapestSlot(PriorityQueue<Slot> slots) {
      for (Slot slot = slots.peek(); slot != null; slot = slots.peek()) {
        Slot currentSlot = findNextSlot(slot.node());
        if (slot.equals(currentSlot)) {
          return slot;
        }
        slots.remove();
        if (currentSlot != null) {
          slots.add(currentSlot);
        }
      }
      return null;
    }

    private PriorityQueue<Slot> createSlotQueue(int... nodes) {
      PriorityQueue<Slot> slots =
          new PriorityQueue<>(
              Comparator.comparingLong(Slot::loadCost).thenComparingInt(Slot::node));
      for (int node : nodes) {
        Slot slot = findNextSlot(node);
        if (slot != null) {
          slots.add(slot);
        }
      }
      return slots;
    }

    private @Nullable Slot findNextSlot(int node) {
      return placedOnNode[node] < problem.nodes().get(node).slotCount()
          ? new Slot(node, costs.getLoadCost(node, placedOnNode[node]))
          : null;
    }

    private int getParentLimit(int limit) {
      return problem.limits().get(limit).parent();
    }
  }
}
