package org.yarndeadline.model;

import java.util.Collection;
import java.util.function.ObjIntConsumer;

/**
 * The preferred and allowed locations of a group's tasks. Counts for different resource names
 * overlap.
 */
public interface DataLocation {
  /**
   * Returns the requested hosts and racks. May include other resource names, whose task count is 0.
   */
  Collection<String> places();

  /** Returns whether {@code resourceName} is a host. Racks are paths, and {@code *} is any node. */
  static boolean isHost(String resourceName) {
    return !resourceName.startsWith("/") && !resourceName.equals("*");
  }

  /** Returns the number of tasks whose data is on the host or rack {@code resourceName}. */
  int tasksAt(String resourceName);

  /**
   * A fast prefilter by a resource name's hash code. Returns false only if no task has its data
   * there.
   */
  default boolean mayName(int nameHash) {
    return true;
  }

  /**
   * Calls {@code visitor} with each resource name that has data for some tasks, and their count.
   */
  default void forEachPlace(ObjIntConsumer<String> visitor) {
    for (String resourceName : places()) {
      if (tasksAt(resourceName) > 0) {
        visitor.accept(resourceName, tasksAt(resourceName));
      }
    }
  }

  /**
   * Returns the maximum number of tasks that hard constraints currently allow on {@code node}; 0 if
   * they exclude it.
   */
  int allowedOn(Node node);
}
