package org.yarndeadline.model;

/**
 * A schedulable node.
 *
 * @param host the name by which jobs request it; several nodes can share one
 * @param reclaimable the resources of containers that lazy preemption has marked for killing
 * @param pace the node's speed
 * @param trouble the failure score of its containers, from 0 to 1
 */
public record Node(
    String id,
    String host,
    String rack,
    Resources total,
    Resources free,
    Resources reclaimable,
    NodeSpeed pace,
    double trouble,
    NodePressure pressure) {
  public Node withFree(Resources newFree) {
    return new Node(id, host, rack, total, newFree, reclaimable, pace, trouble, pressure);
  }
}
