package org.yarndeadline.benchmarks.sim;

import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;

/** Models the duration of remote block reads. */
final class Network {
  /** A contended network halves a read's speed when one node in ten is reading remotely. */
  private static final double READERS_PER_NODE_AT_HALF_SPEED = 0.1;

  /** The minimum fraction of the base speed that a read gets, for any number of readers. */
  private static final double MIN_SPEED = 0.2;

  private final EventLoop loop;
  private final Variant variant;
  private final int nodeCount;
  private int readerCount;

  Network(Workload workload, EventLoop loop) {
    this.loop = loop;
    variant = workload.variant();
    nodeCount = workload.cluster().nodes();
  }

  /** Starts a read with a base duration of {@code baseSeconds}, and returns its actual duration. */
  double startRead(double baseSeconds) {
    return switch (variant) {
      case CHEAP_READS -> baseSeconds / 3;
      case COSTLY_READS -> baseSeconds * 3;
      case CONTENDED_NETWORK -> startContendedRead(baseSeconds);
      default -> baseSeconds;
    };
  }

  private double startContendedRead(double baseSeconds) {
    double speed =
        Math.max(MIN_SPEED, 1 / (1 + readerCount / (READERS_PER_NODE_AT_HALF_SPEED * nodeCount)));
    readerCount++;
    loop.schedule(baseSeconds / speed, () -> readerCount--);
    return baseSeconds / speed;
  }
}
