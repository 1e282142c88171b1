package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;

/**
 * The parameters of a reactive autoscaler, which follows Dataproc's rule. Saved results contain a
 * digest of {@code toString()}.
 *
 * @param cooldownSeconds the period over which the metrics are averaged before each decision
 * @param scaleUpFactor the fraction of a memory deficit that one decision adds
 * @param scaleDownFactor the fraction of a memory surplus that one decision removes
 * @param bootSeconds the time from the request for a node to its registration
 * @param decommissionTimeoutSeconds the time after which a decommissioning node is removed although
 *     it has containers
 */
public record AutoscalingPolicy(
    int minNodes,
    int maxNodes,
    int cooldownSeconds,
    double scaleUpFactor,
    double scaleDownFactor,
    int bootSeconds,
    int decommissionTimeoutSeconds)
    implements Serializable {
  /** A model assumption: the time to create a virtual machine and start its NodeManager. */
  private static final int BOOT_SECONDS = 180;

  /** The default of {@code yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs}. */
  private static final int DECOMMISSION_TIMEOUT_SECONDS = 3600;

  /** Close to the lowest load of the elastic mix, which is a sixth of the base size. */
  private static final double MIN_SIZE_FACTOR = 0.25;

  /** A model assumption: shorter than the boot time, so that the boot time dominates the delay. */
  private static final int COOLDOWN_SECONDS = 120;

  /** Graceful decommissioning loses no work before its timeout, so the whole surplus is removed. */
  private static final double SCALE_DOWN_FACTOR = 1;

  // Tuned on the peers' results alone; benchmarks/README.md gives the criterion.
  private static final double MAX_SIZE_FACTOR = 1.5;
  private static final double SCALE_UP_FACTOR = 0.25;

  /** Returns the policy for a workload that is sized for {@code baseNodeCount} nodes. */
  public static AutoscalingPolicy createDefault(int baseNodeCount) {
    return new AutoscalingPolicy(
        (int) Math.ceil(MIN_SIZE_FACTOR * baseNodeCount),
        (int) Math.ceil(MAX_SIZE_FACTOR * baseNodeCount),
        COOLDOWN_SECONDS,
        SCALE_UP_FACTOR,
        SCALE_DOWN_FACTOR,
        BOOT_SECONDS,
        DECOMMISSION_TIMEOUT_SECONDS);
  }

  /**
   * Returns the node count that follows {@code nodeCount}. A fractional change is rounded toward
   * the larger cluster.
   *
   * @param deficitNodes the mean of pending less available memory, divided by a node's memory
   */
  public int computeTargetNodeCount(int nodeCount, double deficitNodes) {
    double change = Math.ceil(deficitNodes * (deficitNodes > 0 ? scaleUpFactor : scaleDownFactor));
    return Math.clamp(nodeCount + (long) change, minNodes, maxNodes);
  }
}
