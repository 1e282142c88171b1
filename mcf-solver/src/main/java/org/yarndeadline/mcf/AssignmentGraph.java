package org.yarndeadline.mcf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.mcf.Assignment.Placement;
import org.yarndeadline.mcf.Problem.Group;
import org.yarndeadline.mcf.Problem.Limit;
import org.yarndeadline.mcf.Routes.Pool;

/**
 * Encodes a {@link Problem} as a flow network and decodes the flow into an {@link Assignment}. One
 * unit of flow is one task:
 *
 * <pre>
 * source -> limits -> group -> node ---------> sink
 *    |                      -> pool -> node -> sink
 *    \--------------- unplaced --------------> sink
 * </pre>
 *
 * <p>The arc into a group has the negated wait cost. A positive cost on a wait arc downstream of
 * the limits would let unplaced tasks consume the limits' capacity.
 */
final class AssignmentGraph implements Routes.Visitor {
  private static final int ABSENT = -1;

  /** An arc of a pool. {@code ownerIndex} is the source group or the destination node. */
  private record Arc(int arcIndex, int ownerIndex) {}

  private record DirectArc(int arcIndex, int group, int node) {}

  private record PoolVertex(int vertex, List<Arc> fromGroups, List<Arc> toNodes) {}

  private final Problem problem;
  private final CostModel costs;
  private final Routes routes;
  private final FlowNetwork network;
  private final int source;
  private final int sink;
  private final int[] limitVertices;
  private final int[] nodeVertices;

  /**
   * Per node index: the number of slots that its incoming arcs can fill. Other slots need no arc to
   * the sink.
   */
  private final int[] reachableSlots;

  private final List<DirectArc> directArcs = new ArrayList<>();
  private final Map<Pool, PoolVertex> poolVertices = new LinkedHashMap<>();
  private int group;
  private int groupVertex;

  AssignmentGraph(Problem problem, CostModel costs, FlowNetwork network) {
    this.problem = problem;
    this.costs = costs;
    this.network = network;
    routes = new Routes(problem, costs);
    source = network.addVertex();
    sink = network.addVertex();
    limitVertices = new int[problem.limits().size()];
    nodeVertices = new int[problem.nodes().size()];
    reachableSlots = new int[nodeVertices.length];
    Arrays.fill(limitVertices, ABSENT);
    Arrays.fill(nodeVertices, ABSENT);
  }

  Assignment solve() {
    for (group = 0; group < problem.groups().size(); group++) {
      groupVertex = ABSENT;
      routes.visitRoutes(group, this);
    }
    if (directArcs.isEmpty() && poolVertices.isEmpty()) {
      return new Assignment(List.of(), 0);
    }
    for (int node = 0; node < nodeVertices.length; node++) {
      addSinkArcs(node);
    }
    network.addArc(source, sink, routes.getTotalTasks(), 0);
    network.setSupply(source, routes.getTotalTasks());
    network.setSupply(sink, -routes.getTotalTasks());
    long cost = network.solve();

    List<Placement> placements = new ArrayList<>();
    for (DirectArc arc : directArcs) {
      int tasks = network.getFlow(arc.arcIndex());
      if (tasks > 0) {
        placements.add(new Placement(arc.group(), arc.node(), tasks));
      }
    }
    for (PoolVertex pool : poolVertices.values()) {
      decomposePoolFlow(pool, placements);
    }
    return new Assignment(placements, cost);
  }

  @Override
  public void visitNodeRoute(int node, int tasks, long cost) {
    int arc = addArcToNode(getOrAddGroupVertex(), node, tasks, cost);
    directArcs.add(new DirectArc(arc, group, node));
  }

  @Override
  public void visitPoolRoutes(List<Pool> pools, int tasks, long[] poolCosts) {
    int from = getOrAddGroupVertex();
    if (pools.size() > 1 && tasks < problem.groups().get(group).taskCount()) {
      int limiterVertex = network.addVertex();
      network.addArc(from, limiterVertex, tasks, 0);
      from = limiterVertex;
    }
    for (int poolIndex = 0; poolIndex < pools.size(); poolIndex++) {
      PoolVertex pool = poolVertices.computeIfAbsent(pools.get(poolIndex), this::addPool);
      int arc = network.addArc(from, pool.vertex(), tasks, poolCosts[poolIndex]);
      pool.fromGroups().add(new Arc(arc, group));
    }
  }

  /**
   * Matches the inflow of {@code pool} to its outflow and appends the result to {@code placements}.
   * Every matching has the same cost.
   */
  private void decomposePoolFlow(PoolVertex pool, List<Placement> placements) {
    Iterator<Arc> outgoingArcs = pool.toNodes().iterator();
    int node = ABSENT;
    int outflow = 0;
    for (Arc incomingArc : pool.fromGroups()) {
      int inflow = network.getFlow(incomingArc.arcIndex());
      while (inflow > 0) {
        while (outflow == 0) {
          Arc outgoingArc = outgoingArcs.next();
          node = outgoingArc.ownerIndex();
          outflow = network.getFlow(outgoingArc.arcIndex());
        }
        int tasks = Math.min(inflow, outflow);
        placements.add(new Placement(incomingArc.ownerIndex(), node, tasks));
        inflow -= tasks;
        outflow -= tasks;
      }
    }
  }

  private int getOrAddGroupVertex() {
    if (groupVertex == ABSENT) {
      Group taskGroup = problem.groups().get(group);
      groupVertex = network.addVertex();
      network.addArc(
          getOrAddLimitVertex(taskGroup.limit()),
          groupVertex,
          taskGroup.taskCount(),
          -costs.getWaitCost(group));
    }
    return groupVertex;
  }

  private int getOrAddLimitVertex(int index) {
    if (index == Problem.UNLIMITED) {
      return source;
    }
    if (limitVertices[index] == ABSENT) {
      Limit limit = problem.limits().get(index);
      limitVertices[index] = network.addVertex();
      network.addArc(
          getOrAddLimitVertex(limit.parent()), limitVertices[index], limit.maxTasks(), 0);
    }
    return limitVertices[index];
  }

  private PoolVertex addPool(Pool pool) {
    int vertex = network.addVertex();
    List<Arc> toNodes = new ArrayList<>();
    for (int node : routes.getCandidateNodes(pool)) {
      toNodes.add(new Arc(addArcToNode(vertex, node, getSlotCount(node), 0), node));
    }
    return new PoolVertex(vertex, new ArrayList<>(), toNodes);
  }

  private int addArcToNode(int from, int node, int tasks, long cost) {
    if (nodeVertices[node] == ABSENT) {
      nodeVertices[node] = network.addVertex();
    }
    reachableSlots[node] = (int) Math.min(getSlotCount(node), (long) reachableSlots[node] + tasks);
    return network.addArc(from, nodeVertices[node], tasks, cost);
  }

  /** Adds the arcs from {@code node} to the sink. Slots of equal cost share one arc. */
  private void addSinkArcs(int node) {
    int firstSlot = 0;
    while (firstSlot < reachableSlots[node]) {
      long slotCost = costs.getLoadCost(node, firstSlot);
      int endSlot = firstSlot + 1;
      while (endSlot < reachableSlots[node] && costs.getLoadCost(node, endSlot) == slotCost) {
        endSlot++;
      }
      network.addArc(nodeVertices[node], sink, endSlot - firstSlot, slotCost);
      firstSlot = endSlot;
    }
  }

  private int getSlotCount(int node) {
    return (int) Math.min(problem.nodes().get(node).slotCount(), routes.getTotalTasks());
  }
}
