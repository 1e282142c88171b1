package org.yarndeadline.yarn.index;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.NodePressure;

/** Tracks one node's measured load. The heartbeat thread writes it, and any thread may read it. */
final class NodeLoad {
  /**
   * Load is quantized in steps of this size, so that a node's cost does not change on every
   * heartbeat.
   */
  private static final double LOAD_STEP = 0.2;

  /**
   * Exceeds the rounding boundary of half a step, so that a load near the boundary does not make
   * the cost oscillate.
   */
  private static final double HYSTERESIS_STEPS = 0.75;

  /** The node and its containers are sampled at different moments, so single readings are noisy. */
  private static final double SMOOTHING = 0.3;

  /** A change of two steps exceeds that noise, and is tracked faster. */
  private static final double FAST_SMOOTHING = 0.6;

  /** With less than half a core idle, a further container takes time from the others. */
  private static final double MIN_IDLE_CORES = 0.5;

  /** Above about this fraction of physical memory, Linux has little page cache left to reclaim. */
  private static final double MEMORY_PRESSURE_THRESHOLD = 0.9;

  /** The containers and memory allocated on the node, according to YARN's resource accounting. */
  private record AllocatedUsage(int containers, long memoryMb) {
    AllocatedUsage(SchedulerNode node) {
      this(node.getNumContainers(), node.getAllocatedResource().getMemorySize());
    }

    AllocatedUsage min(AllocatedUsage other) {
      return new AllocatedUsage(
          Math.min(containers, other.containers), Math.min(memoryMb, other.memoryMb));
    }
  }

  /**
   * One utilization measurement.
   *
   * @param measured the containers that had run long enough to be included in the measurement
   */
  private record Sample(
      ResourceUtilization nodeUtilization,
      Resource physical,
      double yarnCores,
      AllocatedUsage allocated,
      AllocatedUsage measured) {}

  private double smoothedExternalShare;
  private NodePressure lastPressure = NodePressure.NONE;
  private volatile double quantizedExternalShare;
  private volatile @Nullable Sample sample;

  /**
   * Processes a heartbeat, and returns whether the node's cost must be recomputed.
   *
   * @param yarnShare the fraction of the node's physical cores that its vcores represent
   */
  boolean updateLoad(RMNode node, SchedulerNode schedulerNode, double yarnShare) {
    ResourceUtilization nodeUtilization = node.getNodeUtilization();
    ResourceUtilization containers = node.getAggregatedContainersUtilization();
    Resource physical = node.getPhysicalResource();
    if (nodeUtilization == null
        || containers == null
        || physical == null
        || physical.getVirtualCores() <= 0) {
      return false;
    }
    double totalCpuShare = nodeUtilization.getCPU() / physical.getVirtualCores();
    double yarnCpuUsage =
        yarnShare * containers.getCPU() / Math.max(1, node.getTotalCapability().getVirtualCores());
    if (!(totalCpuShare >= 0
        && yarnCpuUsage >= 0
        && Double.isFinite(totalCpuShare + yarnCpuUsage))) {
      return false;
    }
    Sample previousSample = sample;
    if (previousSample == null || !previousSample.nodeUtilization().equals(nodeUtilization)) {
      AllocatedUsage allocated = new AllocatedUsage(schedulerNode);
      AllocatedUsage measured =
          previousSample == null ? allocated : allocated.min(previousSample.allocated());
      sample =
          new Sample(
              nodeUtilization,
              physical,
              yarnCpuUsage * physical.getVirtualCores(),
              allocated,
              measured);
    }
    NodePressure previousPressure = lastPressure;
    lastPressure = computePressure(schedulerNode);
    return updateExternalShare(Math.max(0, Math.min(1, totalCpuShare - yarnCpuUsage)))
        || !lastPressure.equals(previousPressure);
  }

  /** Returns the fraction of the cores used by processes outside YARN. */
  double getExternalCpuShare() {
    return quantizedExternalShare;
  }

  /**
   * Computes the pressure from the last measurement and the allocations since, each assumed to use
   * one core and all its memory.
   */
  NodePressure computePressure(SchedulerNode schedulerNode) {
    Sample previousSample = sample;
    if (previousSample == null) {
      return NodePressure.NONE;
    }
    AllocatedUsage current = new AllocatedUsage(schedulerNode);
    double busyCores =
        previousSample.nodeUtilization().getCPU()
            + (current.containers() - previousSample.measured().containers());
    long usedMb =
        previousSample.nodeUtilization().getPhysicalMemory()
            + current.memoryMb()
            - previousSample.measured().memoryMb();
    long physicalMb = previousSample.physical().getMemorySize();
    return new NodePressure(
        previousSample.physical().getVirtualCores() - busyCores < MIN_IDLE_CORES,
        physicalMb > 0 && usedMb > MEMORY_PRESSURE_THRESHOLD * physicalMb);
  }

  /**
   * Returns the mean cores used per container, or NaN if the node has no containers or its CPU is
   * saturated.
   */
  double getCoresPerContainer() {
    Sample previousSample = sample;
    return previousSample == null
            || previousSample.measured().containers() == 0
            || previousSample.physical().getVirtualCores()
                    - previousSample.nodeUtilization().getCPU()
                < MIN_IDLE_CORES
        ? Double.NaN
        : previousSample.yarnCores() / previousSample.measured().containers();
  }

  private boolean updateExternalShare(double share) {
    double change = share - smoothedExternalShare;
    smoothedExternalShare +=
        (Math.abs(change) < 2 * LOAD_STEP ? SMOOTHING : FAST_SMOOTHING) * change;
    if (Math.abs(smoothedExternalShare - quantizedExternalShare) < HYSTERESIS_STEPS * LOAD_STEP) {
      return false;
    }
    quantizedExternalShare = (double) Math.round(smoothedExternalShare / LOAD_STEP) * LOAD_STEP;
    return true;
  }
}
