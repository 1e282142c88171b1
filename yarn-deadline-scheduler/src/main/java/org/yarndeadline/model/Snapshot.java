package org.yarndeadline.model;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The input of one scheduling round. It is a view of the index, not a copy, and does not change
 * during the round, except for each {@link DataLocation}, which commit validates again.
 *
 * @param partitions the default partition first
 * @param tasksOnNode returns the containers on the node with the given id
 */
public record Snapshot(
    long nowMs,
    SchedulerSettings settings,
    Resources cluster,
    Resources minimumAllocation,
    List<Partition> partitions,
    Map<String, Job> jobs,
    Function<String, Collection<RunningTask>> tasksOnNode) {
  /** Returns empty for a label that no node has, which a job can still request. */
  public Optional<Partition> findPartition(String name) {
    return partitions.stream().filter(partition -> partition.name().equals(name)).findAny();
  }
}
