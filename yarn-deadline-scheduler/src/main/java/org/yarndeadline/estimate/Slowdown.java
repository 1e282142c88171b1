package org.yarndeadline.estimate;

import org.yarndeadline.model.Locality;
import org.yarndeadline.model.NodeSpeed;

/** The ratio of a task's duration to its duration on a typical idle node with local data. */
public final class Slowdown {
  /** The share of a typical task spent reading and writing; Hadoop's jobs are mostly CPU-bound. */
  private static final double IO_SHARE = 0.2;

  /** A rack-local read is assumed to multiply the I/O time by 1.5, and an off-rack read by 2. */
  private static final double RACK_READ_FACTOR = 1.5;

  private static final double REMOTE_READ_FACTOR = 2;

  /** A task takes about twice as long on a node whose cores are all busy with external load. */
  private static final double FULL_LOAD_COST = 1;

  private Slowdown() {}

  public static double of(NodeSpeed nodeSpeed, Locality locality) {
    double readFactor =
        switch (locality) {
          case NODE -> 1;
          case RACK -> RACK_READ_FACTOR;
          case ANY -> REMOTE_READ_FACTOR;
        };
    double computeFactor = (1 - IO_SHARE) * (1 + FULL_LOAD_COST * nodeSpeed.outsideLoad());
    return (computeFactor + IO_SHARE * readFactor / nodeSpeed.ioSpeed()) / nodeSpeed.speed();
  }
}
