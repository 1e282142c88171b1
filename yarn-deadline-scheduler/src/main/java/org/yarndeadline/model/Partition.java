package org.yarndeadline.model;

import java.util.List;

/**
 * The nodes that have one label.
 *
 * @param shared whether jobs that request the default partition may use its idle resources
 * @param releaseGapMs the recent mean interval between container completions on one node
 * @param openNodes the schedulable nodes that have available resources
 */
public record Partition(
    String name,
    boolean shared,
    Resources total,
    int nodeCount,
    double releaseGapMs,
    List<Node> openNodes,
    Fleet fleet,
    Queue root) {
  public static final String DEFAULT = "";

  public Partition with(List<Node> newOpenNodes, Queue newRoot) {
    return new Partition(
        name, shared, total, nodeCount, releaseGapMs, newOpenNodes, fleet, newRoot);
  }
}
