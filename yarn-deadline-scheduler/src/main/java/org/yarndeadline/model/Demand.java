package org.yarndeadline.model;

import java.util.List;

/**
 * A job's pending tasks that differ only in data location.
 *
 * @param phase tasks of one phase have similar durations
 * @param mayBorrow whether the tasks may use idle resources of a non-exclusive partition
 * @param tasks the total task count of {@code groups}
 */
public record Demand(
    int phase,
    Role role,
    Resources size,
    DominantResource dominantResource,
    String partition,
    boolean mayBorrow,
    int tasks,
    List<TaskGroup> groups) {
  /** Returns the total memory of all tasks. */
  public double memoryMb() {
    return (double) tasks * size.memoryMb();
  }
}
