package org.yarndeadline.yarn.index;

import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's {@code speed} and {@code io-speed} attributes, where 1 is typical. */
final class NodeSpeedAttributes {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSpeedAttributes.class);

  /** A value above this ratio or below its inverse is assumed to be in a different unit. */
  private static final double MAX_SPEED_RATIO = 20;

  private Set<NodeAttribute> lastAttributes = Set.of();
  private double speed = 1;
  private double ioSpeed = 1;

  @SuppressWarnings("ReferenceEquality")
  void updateAttributes(FiCaSchedulerNode node) {
    Set<NodeAttribute> attributes = Objects.requireNonNullElse(node.getNodeAttributes(), Set.of());
    // YARN replaces the set on each change, and its attributes compare equal whatever their values.
    if (attributes != lastAttributes) {
      lastAttributes = attributes;
      speed = parseAttribute("speed", 1, node);
      ioSpeed = parseAttribute("io-speed", speed, node);
    }
  }

  double getSpeed() {
    return speed;
  }

  double getRelativeIoSpeed() {
    return ioSpeed / speed;
  }

  private double parseAttribute(String name, double defaultValue, FiCaSchedulerNode node) {
    for (NodeAttribute attribute : lastAttributes) {
      if (attribute.getAttributeKey().getAttributeName().equalsIgnoreCase(name)) {
        String text = String.valueOf(attribute.getAttributeValue()).strip();
        double value = text.matches("\\d*\\.?\\d+") ? Double.parseDouble(text) : 0;
        if (value >= 1 / MAX_SPEED_RATIO && value <= MAX_SPEED_RATIO) {
          return value;
        }
        LOG.warn(
            "Ignoring {}='{}' on {}: it must be a number from {} to {}",
            name,
            text,
            node.getNodeID(),
            1 / MAX_SPEED_RATIO,
            MAX_SPEED_RATIO);
      }
    }
    return defaultValue;
  }
}
