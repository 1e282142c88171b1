package org.yarndeadline.yarn.index;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.RunningTask;

/**
 * One node in the index. Unless a member is documented otherwise, only the round thread accesses
 * it.
 */
public final class NodeEntry {
  private final FiCaSchedulerNode node;
  final String id;

  /** Thread-safe. */
  final AtomicBoolean dirty = new AtomicBoolean();

  /** Written by the heartbeat thread. */
  final NodeLoad load = new NodeLoad();

  volatile long lastHeartbeatMs;
  volatile boolean skippedForMissedHeartbeats;
  volatile boolean running;
  volatile long freeMb;

  final Map<ContainerId, RunningTask> tasks = new LinkedHashMap<>();
  final NodeSpeedAttributes speedAttributes = new NodeSpeedAttributes();
  @Nullable String partition;
  @Nullable Node model;

  NodeEntry(FiCaSchedulerNode node, long nowMs) {
    this.node = node;
    id = node.getNodeID().toString();
    lastHeartbeatMs = nowMs;
  }

  public FiCaSchedulerNode getNode() {
    return node;
  }

  /**
   * Thread-safe. The resources of a released or killed container are freed only when its node
   * reports completion, and CapacityScheduler emits no event for that.
   */
  boolean hasChangedSinceRead() {
    return freeMb != node.getUnallocatedResource().getMemorySize()
        || running != (node.getRMNode().getState() == NodeState.RUNNING);
  }
}
