package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The cluster's nodes.
 *
 * @param mixedSpeeds whether nodes differ in speed; the mean is 1 either way
 * @param failuresPerNodeHour the failure rate of each node
 * @param outsideLoadShare the share of nodes with intermittent load from outside YARN
 * @param nodeCores the number of tasks that a node runs at full speed
 * @param nodeVcores the vcores that a node offers; 0 if memory alone limits allocation
 */
public record ClusterSpec(
    int nodes,
    int nodeMemoryMb,
    boolean mixedSpeeds,
    double failuresPerNodeHour,
    double outsideLoadShare,
    int nodeCores,
    int nodeVcores)
    implements Serializable {
  public static final int NODES_PER_RACK = 20;
  public static final int DEFAULT_NODE_MEMORY_MB = 16_384;

  /** A larger count indicates a typo. */
  public static final int MAX_NODES = 20_000;

  /** One core for each container of the default size. */
  private static final int MEMORY_MB_PER_CORE = 2048;

  /**
   * Far more vcores than can be used, so that only memory limits allocation under every scheduler,
   * and FairScheduler's AM limit, which counts free vcores, is never reached unintentionally.
   */
  private static final int SPARE_VCORES_PER_CORE = 4;

  /** Three generations of hardware, the newest a little over twice as fast as the oldest. */
  private static final List<Double> GENERATION_SPEEDS = List.of(1.0, 0.6, 1.0, 1.4);

  private static final List<Double> ONE_FAST_IN_TEN =
      IntStream.range(0, 10).mapToObj(node -> (node == 0 ? 3 : 1) / 1.2).toList();

  /** Returns a cluster of identical nodes with no failures and no outside load. */
  public static ClusterSpec of(int nodes, int nodeMemoryMb) {
    return new ClusterSpec(
        nodes,
        nodeMemoryMb,
        /* mixedSpeeds= */ false,
        0,
        0,
        Math.max(1, nodeMemoryMb / MEMORY_MB_PER_CORE),
        0);
  }

  public ClusterSpec withMixedSpeeds() {
    return new ClusterSpec(
        nodes,
        nodeMemoryMb,
        /* mixedSpeeds= */ true,
        failuresPerNodeHour,
        outsideLoadShare,
        nodeCores,
        nodeVcores);
  }

  public ClusterSpec withFailures(double perNodeHour) {
    return new ClusterSpec(
        nodes, nodeMemoryMb, mixedSpeeds, perNodeHour, outsideLoadShare, nodeCores, nodeVcores);
  }

  public ClusterSpec withOutsideLoad(double share) {
    return new ClusterSpec(
        nodes, nodeMemoryMb, mixedSpeeds, failuresPerNodeHour, share, nodeCores, nodeVcores);
  }

  public ClusterSpec withVcores(int vcores) {
    return new ClusterSpec(
        nodes, nodeMemoryMb, mixedSpeeds, failuresPerNodeHour, outsideLoadShare, nodeCores, vcores);
  }

  /**
   * Returns nodes of one speed on which no task slows another, because recorded times already
   * include both effects.
   */
  public ClusterSpec withRecordedSpeeds() {
    return new ClusterSpec(
        nodes,
        nodeMemoryMb,
        /* mixedSpeeds= */ false,
        failuresPerNodeHour,
        outsideLoadShare,
        nodeMemoryMb / JobStructure.FINE_STEP_MB,
        nodeVcores);
  }

  /** Returns the vcores that a node registers with. */
  public int getRegisteredVcores() {
    return nodeVcores > 0 ? nodeVcores : SPARE_VCORES_PER_CORE * nodeCores;
  }

  /** Returns the text of which saved results contain a digest. */
  public String formatDigestInput() {
    return "ClusterSpec[nodes=%s, nodeMemoryMb=%s, mixedSpeeds=%s, failuresPerNodeHour=%s, outsideLoadShare=%s]"
            .formatted(nodes, nodeMemoryMb, mixedSpeeds, failuresPerNodeHour, outsideLoadShare)
        + (nodeVcores > 0 ? nodeVcores : "");
  }

  /** Returns each node's speed, which is not visible to the schedulers. */
  public List<Double> generateSpeeds(Variant variant, RandomStream random) {
    List<Double> speedClasses =
        variant == Variant.SCARCE_FAST_NODES
            ? ONE_FAST_IN_TEN
            : mixedSpeeds ? GENERATION_SPEEDS : List.of(1.0);
    List<Double> speeds = new ArrayList<>();
    for (int node = 0; node < nodes; node++) {
      speeds.add(speedClasses.get(node % speedClasses.size()));
      Collections.swap(speeds, node, random.nextInt(node + 1));
    }
    return speeds;
  }

  ClusterSpec withUniformSpeeds() {
    return of(nodes, nodeMemoryMb)
        .withFailures(failuresPerNodeHour)
        .withOutsideLoad(outsideLoadShare)
        .withVcores(nodeVcores);
  }

  /** Returns how many containers of {@code memoryMb} fit in addition to one AM. */
  int getSlotCount(int memoryMb, int amMemoryMb) {
    return (nodes - 1) * (nodeMemoryMb / memoryMb)
        + Math.max(0, nodeMemoryMb - amMemoryMb) / memoryMb;
  }

  public long getTotalMemoryMb() {
    return (long) nodes * nodeMemoryMb;
  }

  public double getTotalGigabytes() {
    return nodes * (nodeMemoryMb / 1024.0);
  }

  public ClusterSpec withNodes(int count) {
    return new ClusterSpec(
        count,
        nodeMemoryMb,
        mixedSpeeds,
        failuresPerNodeHour,
        outsideLoadShare,
        nodeCores,
        nodeVcores);
  }
}
