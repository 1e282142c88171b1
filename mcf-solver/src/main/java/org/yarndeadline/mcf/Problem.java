package org.yarndeadline.mcf;

import java.util.List;

/**
 * The input of a {@link Solver}. Nodes, limits and groups are identified by their list index; racks
 * and speed classes by small non-negative integers that the caller chooses.
 */
public record Problem(List<Node> nodes, List<Limit> limits, List<Group> groups) {
  /** The limit index that means no limit. */
  public static final int UNLIMITED = -1;

  /**
   * A machine with capacity for {@code slotCount} tasks. A task has the same cost on all nodes of
   * one speed class.
   */
  public record Node(int rack, int speedClass, int slotCount) {
    public Node {
      require(
          rack >= 0 && speedClass >= 0 && slotCount >= 0,
          "Node rack, speedClass and slotCount must be >= 0");
    }
  }

  /**
   * An upper bound on the tasks placed from all descendant limits and groups. {@code parent} is the
   * index of an earlier limit, or {@link #UNLIMITED}.
   */
  public record Limit(int parent, int maxTasks) {
    public Limit {
      require(maxTasks >= 0, "Limit.maxTasks must be >= 0");
    }
  }

  /**
   * A group's preferred node or rack, and the maximum number of tasks that may be placed through
   * this preference.
   */
  public record Preference(int locationIndex, int maxTasks) {
    public Preference {
      require(
          locationIndex >= 0 && maxTasks >= 0,
          "Preference locationIndex and maxTasks must be >= 0");
    }
  }

  /**
   * Identical tasks. They run on {@code nodes}, in {@code racks}, or on any node if {@code
   * allowsAnyNode} is set.
   */
  public record Group(
      int taskCount,
      int limit,
      List<Preference> nodes,
      List<Preference> racks,
      boolean allowsAnyNode) {
    public Group {
      require(taskCount >= 0, "Group.taskCount must be >= 0");
    }
  }

  public Problem {
    for (int limit = 0; limit < limits.size(); limit++) {
      int parent = limits.get(limit).parent();
      require(
          parent >= UNLIMITED && parent < limit,
          "Limit.parent must be UNLIMITED or an earlier index");
    }
    for (Group group : groups) {
      require(
          group.limit() >= UNLIMITED && group.limit() < limits.size(),
          "Group.limit must be UNLIMITED or an index into limits");
      for (Preference preference : group.nodes()) {
        require(
            preference.locationIndex() < nodes.size(),
            "Group.nodes has a locationIndex >= nodes.size()");
      }
    }
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
