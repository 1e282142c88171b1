package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestJob;

/**
 * No container is preempted on a decommissioning node. Each test also runs with the node in
 * service, to show that the container would otherwise be killed.
 */
class DecommissioningPreemptionTest extends ClusterTestBase {
  private static final String MONITOR_SETTING =
      "yarn.resourcemanager.scheduler.monitor.enable=true";
  private static final String MONITOR_INTERVAL_SETTING =
      "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval=3600000";

  /** The default of {@code max_wait_before_kill}. */
  private static final int WARNING_SECONDS = 15;

  /** The node state changes in the round that kills, after that round has read the node. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deadlinePreemptionChecksNodeStateAtKill(boolean decommission) throws Exception {
    cluster = createTwoQueueCluster(InlineFaultScheduler.SETTING, "deadline.preemption=true");
    NodeId node = cluster.addNode(1, 12).getNodeId();
    TestJob victim = cluster.startJob(cluster.newJob("runtime=2h"));
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=75s", "runtime=40s"));
    fillCluster(victim);
    cluster.runFor(2);
    urgent.requestContainers(2, 1);
    for (int second = 0;
        second < 15 && victim.getLastResponse().getPreemptionMessage() == null;
        second++) {
      cluster.runFor(1);
    }
    cluster.runFor(WARNING_SECONDS - 1);
    assertThat(victim.getRunningContainers()).hasSize(10);

    if (decommission) {
      InlineFaultScheduler scheduler = InlineFaultScheduler.of(cluster);
      scheduler.enableInjection(
          "yarn.index.PartitionReader",
          () -> {
            scheduler.disableInjection();
            decommissionNode(node);
          });
    }
    cluster.runFor(1);

    assertThat(victim.getRunningContainers()).hasSize(decommission ? 10 : 8);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void monitorKillRequestChecksNodeState(boolean decommission) throws Exception {
    cluster = createTwoQueueCluster(MONITOR_SETTING, MONITOR_INTERVAL_SETTING);
    cluster.addNodes(2, 6);
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(victim);
    underservedJob.requestContainers(1, 1);
    Container container = victim.getRunningContainers().getLast();
    sendMonitorEvent(container, SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION);

    if (decommission) {
      decommissionNode(container.getNodeId());
    }
    sendMonitorEvent(container, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);

    assertThat(victim.getRunningContainers().contains(container)).isEqualTo(decommission);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lazyKillForParentHeadroomChecksNodeState(boolean decommission) throws Exception {
    cluster =
        createTwoQueueCluster(
            MONITOR_SETTING,
            MONITOR_INTERVAL_SETTING,
            "yarn.scheduler.capacity.lazy-preemption-enabled=true",
            "root.queues=team,idle",
            "root.team.capacity=50",
            "root.team.maximum-capacity=50",
            "root.idle.capacity=50",
            "root.team.queues=default,etl",
            "root.team.default.capacity=50",
            "root.team.etl.capacity=50",
            "root.team.default.user-limit-factor=-1");
    List<MockNM> nodes = cluster.addNodes(4, 6);
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    victim.requestContainers(10, 1);
    cluster.runFor(2);
    assertThat(getUsedGb("team")).isEqualTo(12);
    Container container = victim.getRunningContainers().getLast();
    cluster.getCapacityScheduler().markContainerForKillable(getRmContainer(container));

    if (decommission) {
      // A mock node reports no containers, so its next heartbeat would complete the
      // decommissioning.
      nodes.stream()
          .filter(node -> node.getNodeId().equals(container.getNodeId()))
          .forEach(cluster::stopHeartbeats);
      decommissionNode(container.getNodeId());
    }
    underservedJob.requestContainers(1, 1);
    cluster.runFor(2);

    assertThat(victim.getRunningContainers().contains(container)).isEqualTo(decommission);
    assertThat(
            cluster.getCapacityScheduler().getNode(container.getNodeId()).getKillableContainers())
        .isEmpty();
  }

  private void decommissionNode(NodeId id) {
    RMNode node = cluster.getCapacityScheduler().getNode(id).getRMNode();
    ((RMNodeImpl) node).handle(new RMNodeDecommissioningEvent(id, 600));
    assertThat(node.getState()).isEqualTo(NodeState.DECOMMISSIONING);
  }

  private void sendMonitorEvent(Container container, SchedulerEventType type) {
    cluster
        .getCapacityScheduler()
        .handle(
            new ContainerPreemptEvent(
                container.getId().getApplicationAttemptId(), getRmContainer(container), type));
    cluster.getResourceManager().drainEvents();
  }

  private RMContainer getRmContainer(Container container) {
    return cluster.getCapacityScheduler().getRMContainer(container.getId());
  }
}
