package org.yarndeadline.benchmarks.sim;

import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.testkit.rm.VirtualNode;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** A machine and its NodeManager. */
final class Machine {

  final int index;
  final int rack;
  final Processor processor;
  final VirtualNode node;

  private final EventLoop loop;
  private final VirtualResourceManager rm;
  private final HeartbeatMode heartbeatMode;
  private final int memoryMb;
  private final double vcoresPerCore;
  private @Nullable SchedulerNode schedulerNode;
  private int usedMemoryMb;
  private int heartbeatCount;

  Machine(
      int index,
      double speed,
      ClusterSpec spec,
      EventLoop loop,
      VirtualResourceManager rm,
      HeartbeatMode heartbeatMode,
      Consumer<ContainerId> onKill) {
    this.index = index;
    this.loop = loop;
    this.rm = rm;
    this.heartbeatMode = heartbeatMode;
    rack = index / ClusterSpec.NODES_PER_RACK;
    memoryMb = spec.nodeMemoryMb();
    heartbeatCount = index;
    vcoresPerCore = (double) spec.getRegisteredVcores() / spec.nodeCores();
    processor = new Processor(loop, spec.nodeCores(), speed);
    node =
        rm.createNode(
            "node" + index,
            "/rack" + rack,
            Resource.newInstance(spec.nodeMemoryMb(), spec.getRegisteredVcores()),
            Resource.newInstance(spec.nodeMemoryMb(), spec.nodeCores()),
            onKill);
  }

  void joinCluster() {
    rm.addNode(node);
    schedulerNode = rm.getScheduler().getNode(node.getNodeID());
  }

  /** Removes the node from the cluster, which kills all its containers. */
  void fail() {
    schedulerNode = null;
    rm.removeNode(node);
    node.pullContainerUpdates();
  }

  boolean isInCluster() {
    return schedulerNode != null;
  }

  boolean hasContainers() {
    return schedulerNode != null && schedulerNode.getNumContainers() > 0;
  }

  void startDecommissioning() {
    rm.startDecommissioning(node);
  }

  void recommission() {
    rm.recommissionNode(node);
  }

  /** Removes the decommissioning node from the cluster, which kills any remaining containers. */
  void completeDecommissioning() {
    schedulerNode = null;
    rm.completeDecommissioning(node);
    node.pullContainerUpdates();
  }

  void launchContainer(Container container) {
    usedMemoryMb += (int) container.getResource().getMemorySize();
    if (usedMemoryMb > memoryMb) {
      throw new IllegalStateException(
          "Allocated memory of "
              + usedMemoryMb
              + " MB exceeds the capacity of "
              + node.getHostName());
    }
    node.reportLaunched(container.getId());
  }

  /** Completes {@code container} and, like a real NodeManager, sends an immediate heartbeat. */
  void completeContainer(Container container, int exitStatus) {
    usedMemoryMb -= (int) container.getResource().getMemorySize();
    node.reportCompleted(container.getId(), exitStatus);
    loop.schedule(
        0,
        () -> {
          if (schedulerNode != null && node.hasCompletedContainers()) {
            rm.sendNodeHeartbeat(node);
          }
        });
  }

  /**
   * Sends the periodic heartbeat. A node with less than {@code minRequestMb} available may skip it:
   * see {@link HeartbeatMode}.
   */
  void sendPeriodicHeartbeat(long minRequestMb) {
    if (schedulerNode == null) {
      return;
    }
    if (++heartbeatCount % heartbeatMode.getHeartbeatsPerSample() == 0) {
      node.setNodeUtilization(createUtilization(processor.getBusyCores()));
      node.setAggregatedContainersUtilization(
          createUtilization(processor.getYarnBusyCores() * vcoresPerCore));
    } else if (heartbeatMode != HeartbeatMode.EVERY
        && schedulerNode.getUnallocatedResource().getMemorySize() < minRequestMb
        && (heartbeatMode == HeartbeatMode.SAMPLES_ONLY
            || schedulerNode.getReservedContainer() == null)) {
      return;
    }
    rm.sendNodeHeartbeat(node);
  }

  private ResourceUtilization createUtilization(double cpu) {
    return ResourceUtilization.newInstance(usedMemoryMb, usedMemoryMb, (float) cpu);
  }
}
