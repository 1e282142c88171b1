package org.yarndeadline.model;

/**
 * One container to commit.
 *
 * @param partition the node's partition, which differs from the demand's for a non-exclusive
 *     allocation
 * @param requiresPreemption whether containers marked by lazy preemption must be killed to free the
 *     resources
 */
public record ContainerAllocation(
    Job job,
    Demand demand,
    TaskGroup group,
    Node node,
    String partition,
    boolean requiresPreemption) {
  public boolean borrowsPartition() {
    return !partition.equals(demand.partition());
  }
}
