package org.yarndeadline.testkit.rm;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.AllocationExpirationInfo;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeCleanContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.UpdatedContainerInfo;

/**
 * The scheduler's view of a NodeManager. The caller reports container status directly, without RPC.
 */
public final class VirtualNode extends RMNodeImpl {
  private static final int PORT = 8041;
  private static final int HTTP_PORT = 8042;

  private final RMContext context;
  private final Consumer<ContainerId> onKill;
  private NodeState state = NodeState.RUNNING;
  private Resource capability;
  private List<ContainerStatus> launched = new ArrayList<>();
  private List<ContainerStatus> completed = new ArrayList<>();

  VirtualNode(
      RMContext context,
      String host,
      String rack,
      Resource capability,
      Resource physical,
      Consumer<ContainerId> onKill) {
    super(
        NodeId.newInstance(host, PORT),
        context,
        host,
        PORT,
        HTTP_PORT,
        new NodeBase(host, rack),
        capability,
        "virtual",
        physical);
    this.context = context;
    this.onKill = onKill;
    this.capability = capability;
  }

  /** Records a launched container for the next heartbeat. */
  public void reportLaunched(ContainerId id) {
    context.getContainerAllocationExpirer().unregister(new AllocationExpirationInfo(id));
    launched.add(ContainerStatus.newInstance(id, ContainerState.RUNNING, "", 0));
  }

  /** Records a completed container for the next heartbeat. */
  public void reportCompleted(ContainerId id, int exitStatus) {
    completed.add(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exitStatus));
  }

  /** Returns whether a container has completed since the last heartbeat. */
  public boolean hasCompletedContainers() {
    return !completed.isEmpty();
  }

  @Override
  public List<UpdatedContainerInfo> pullContainerUpdates() {
    if (launched.isEmpty() && completed.isEmpty()) {
      return List.of();
    }
    var updates = new UpdatedContainerInfo(launched, completed, List.of());
    launched = new ArrayList<>();
    completed = new ArrayList<>();
    return List.of(updates);
  }

  @Override
  public NodeState getState() {
    return state;
  }

  @Override
  public Resource getTotalCapability() {
    return capability;
  }

  void setTotalCapability(Resource newCapability) {
    capability = newCapability;
  }

  /** Returns the containers that the next heartbeat will report as completed. */
  List<ContainerId> getCompletedContainerIds() {
    return completed.stream().map(ContainerStatus::getContainerId).toList();
  }

  void startDecommissioning() {
    state = NodeState.DECOMMISSIONING;
  }

  /** Restores the RUNNING state and the original capability, without notifying the scheduler. */
  void resetState() {
    state = NodeState.RUNNING;
    capability = super.getTotalCapability();
  }

  @Override
  public void handle(RMNodeEvent event) {
    if (event instanceof RMNodeCleanContainerEvent cleanupEvent) {
      onKill.accept(cleanupEvent.getContainerId());
    }
  }
}
