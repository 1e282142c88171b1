package org.yarndeadline.model;

/**
 * A node's speed, where 1 is a typical idle node.
 *
 * @param speed the estimated compute speed
 * @param ioSpeed the I/O speed, relative to {@code speed}
 * @param outsideLoad the fraction of its cores used by processes outside YARN
 */
public record NodeSpeed(double speed, double ioSpeed, double outsideLoad) {
  public static final NodeSpeed TYPICAL = new NodeSpeed(1, 1, 0);
}
