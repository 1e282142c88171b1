package org.yarndeadline.mcf;

import java.util.List;

/**
 * The solution of a {@link Problem}: the node of each placed task.
 *
 * @param cost the total cost of the placed tasks, minus the wait costs that placing them avoids
 */
public record Assignment(List<Placement> placements, long cost) {
  /**
   * Assigns {@code taskCount} tasks of {@code group} to {@code node}. A (group, node) pair may
   * appear more than once.
   */
  public record Placement(int group, int node, int taskCount) {}
}
