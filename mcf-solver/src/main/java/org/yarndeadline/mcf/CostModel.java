package org.yarndeadline.mcf;

/** Supplies the arc costs of a {@link Problem}. All costs use the same integer unit. */
public interface CostModel {
  /** The cost of a placement that is not allowed. */
  long FORBIDDEN = Long.MAX_VALUE;

  /**
   * Returns the cost of one task on the node at {@code preferenceIndex} in the group's node
   * preferences.
   */
  long getNodeCost(int group, int preferenceIndex);

  /**
   * Returns the cost of one task on a node of {@code speedClass} in one of the group's preferred
   * racks.
   */
  long getRackCost(int group, int speedClass);

  /** Returns the cost of one task on any node of {@code speedClass}. */
  long getAnyNodeCost(int group, int speedClass);

  /**
   * Returns the marginal cost of one more task on {@code node}, which has already been assigned
   * {@code placedCount} tasks. Must be non-decreasing in {@code placedCount}.
   */
  long getLoadCost(int node, int placedCount);

  /** Returns the cost of leaving one task of {@code group} unplaced. */
  long getWaitCost(int group);
}
