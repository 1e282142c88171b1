package org.yarndeadline.mcf;

/** Computes a minimum-cost assignment with OR-Tools' min-cost flow. */
public final class FlowSolver implements Solver {
  /**
   * Loads OR-Tools' native library, unless this process has already loaded it.
   *
   * @throws UnsatisfiedLinkError with the cause, if the library cannot be loaded
   */
  public FlowSolver() {
    NativeLibrary.load();
  }

  @Override
  public Assignment solve(Problem problem, CostModel costs) {
    try (FlowNetwork network = new FlowNetwork()) {
      return new AssignmentGraph(problem, costs, network).solve();
    }
  }
}
