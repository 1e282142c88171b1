package org.yarndeadline.mcf;

import com.google.ortools.graph.MinCostFlow;
import com.google.ortools.graph.MinCostFlowBase;

/** A min-cost flow problem in OR-Tools' native memory, which {@link #close} releases. */
final class FlowNetwork implements AutoCloseable {
  private final MinCostFlow flow = new MinCostFlow();
  private int vertexCount;

  int addVertex() {
    return vertexCount++;
  }

  /** Returns the index of the new arc. */
  int addArc(int from, int to, long capacity, long cost) {
    return flow.addArcWithCapacityAndUnitCost(from, to, capacity, cost);
  }

  /** A negative supply is a demand. */
  void setSupply(int vertex, long supply) {
    flow.setNodeSupply(vertex, supply);
  }

  /** Computes the minimum-cost flow that satisfies every supply, and returns its cost. */
  long solve() {
    MinCostFlowBase.Status status = flow.solve();
    if (status != MinCostFlowBase.Status.OPTIMAL) {
      throw new IllegalStateException("OR-Tools could not solve the flow: " + status);
    }
    return flow.getOptimalCost();
  }

  int getFlow(int arc) {
    return Math.toIntExact(flow.getFlow(arc));
  }

  @Override
  public void close() {
    flow.delete();
  }
}
