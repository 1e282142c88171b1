package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.yarndeadline.testing.TestCluster;

/** A NodeManager that reports its containers as a real one does, to whichever RM is active. */
final class LiveNode {
  private static final class RunningContainer {
    final Container container;
    final LiveJob job;
    int heartbeatCount;

    RunningContainer(Container container, LiveJob job) {
      this.container = container;
      this.job = job;
    }
  }

  final NodeId id;
  final Resource capacity;
  private final Map<ContainerId, RunningContainer> running = new LinkedHashMap<>();
  private final List<ContainerStatus> pendingStatuses = new ArrayList<>();
  private MockRM rm;
  private MockNM nodeManager;

  LiveNode(NodeId id, int gb) {
    this.id = id;
    capacity = Resource.newInstance((long) gb * TestCluster.GB, gb);
  }

  void register(MockRM active) throws Exception {
    rm = active;
    pendingStatuses.clear();
    nodeManager = new MockNM(id.toString(), capacity, rm.getResourceTrackerService());
    nodeManager.registerNode(
        running.values().stream().map(LiveNode::createContainerStatus).toList(),
        running.values().stream().map(entry -> entry.job.id).distinct().toList());
  }

  void launchContainer(Container container, LiveJob job) {
    running.put(container.getId(), new RunningContainer(container, job));
    pendingStatuses.add(
        ContainerStatus.newInstance(container.getId(), ContainerState.RUNNING, "", 0));
    if (computeUsedMb(entry -> true) > capacity.getMemorySize()) {
      // Excludes containers that the ResourceManager has killed without yet notifying this node.
      assertThat(computeUsedMb(entry -> rm.getResourceScheduler().getRMContainer(entry) != null))
          .as("memory in use on %s", id)
          .isLessThanOrEqualTo(capacity.getMemorySize());
    }
  }

  /** Advances each container by one heartbeat, and completes those that reach their duration. */
  void advanceTasks() {
    for (RunningContainer entry : List.copyOf(running.values())) {
      if (entry.job.isContainerFinished(entry.container.getId(), ++entry.heartbeatCount)) {
        completeContainer(entry.container.getId(), ContainerExitStatus.SUCCESS);
      }
    }
  }

  void sendHeartbeat() throws Exception {
    NodeHeartbeatResponse response = nodeManager.nodeHeartbeat(List.copyOf(pendingStatuses), true);
    pendingStatuses.clear();
    Set<ContainerId> killed = new HashSet<>(response.getContainersToCleanup());
    for (RunningContainer entry : running.values()) {
      if (response.getApplicationsToCleanup().contains(entry.job.id)) {
        killed.add(entry.container.getId());
      }
    }
    killed.forEach(
        container -> completeContainer(container, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER));
  }

  /** Aborts every container, as a NodeManager crash does. */
  void simulateCrash() {
    List.copyOf(running.keySet())
        .forEach(container -> completeContainer(container, ContainerExitStatus.ABORTED));
  }

  private void completeContainer(ContainerId container, int exitStatus) {
    RunningContainer ended = running.remove(container);
    if (ended != null) {
      pendingStatuses.add(
          ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", exitStatus));
      ended.job.onContainerEnded(container, exitStatus == ContainerExitStatus.SUCCESS);
    }
  }

  private long computeUsedMb(Predicate<ContainerId> filter) {
    long mb = 0;
    for (RunningContainer entry : running.values()) {
      mb +=
          filter.test(entry.container.getId()) ? entry.container.getResource().getMemorySize() : 0;
    }
    return mb;
  }

  private static NMContainerStatus createContainerStatus(RunningContainer entry) {
    Container container = entry.container;
    return NMContainerStatus.newInstance(
        container.getId(),
        0,
        ContainerState.RUNNING,
        container.getResource(),
        "",
        0,
        container.getPriority(),
        0);
  }
}
