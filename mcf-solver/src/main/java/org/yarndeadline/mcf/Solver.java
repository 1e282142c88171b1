package org.yarndeadline.mcf;

/** Assigns tasks to nodes, subject to every slot count, preference and limit. */
public interface Solver {
  /**
   * Returns an assignment for {@code problem}. Deterministic: equal arguments give equal results.
   */
  Assignment solve(Problem problem, CostModel costs);
}
