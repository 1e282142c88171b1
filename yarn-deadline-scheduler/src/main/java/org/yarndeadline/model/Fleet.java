package org.yarndeadline.model;

import java.util.List;

/**
 * All nodes of a partition, including full ones. Computed on demand, because most rounds do not
 * need them.
 */
public interface Fleet {
  /** Returns the schedulable nodes, in time linear in their number. */
  List<Node> nodes();

  /** Returns the nodes that take no new containers, and leave once theirs have ended. */
  default List<Node> decommissioningNodes() {
    return List.of();
  }

  /** Returns an evenly distributed sample of a few dozen nodes. */
  default List<Node> sample() {
    return nodes();
  }

  /** Returns the nodes whose host name is {@code host}. */
  default List<Node> onHost(String host) {
    return nodes().stream().filter(node -> node.host().equals(host)).toList();
  }

  /** Returns the minimum failure score of any node. */
  default double leastTrouble() {
    return nodes().stream().mapToDouble(Node::trouble).min().orElse(0);
  }

  /** Returns the recent mean time to failure of one node; infinite if none has failed. */
  double nodeLifeMs(long nowMs);
}
