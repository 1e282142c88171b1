package org.yarndeadline.place;

import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodePressure;
import org.yarndeadline.model.NodeSpeed;

/** Nodes on which any task costs the same. */
record SpeedClass(NodeSpeed nodeSpeed, double failureScore, NodePressure pressure) {
  static SpeedClass of(Node node) {
    return new SpeedClass(node.pace(), node.trouble(), node.pressure());
  }
}
