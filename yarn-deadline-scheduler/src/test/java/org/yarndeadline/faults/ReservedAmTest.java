package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Test;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

class ReservedAmTest extends ClusterTestBase {
  @Test
  void watchModeIdentifiesAmThatWasReservedOnAnotherNode() throws Exception {
    cluster =
        new TestCluster(
            "deadline.mode=watch",
            "yarn.scheduler.capacity.schedule-asynchronously.enable=false",
            "root.default.user-limit-factor=10");
    cluster.addNodes(2, 16);
    TestJob filler = cluster.startJob(cluster.newJob().withUser("bob"));
    filler.requestContainers(2, 13);
    cluster.runFor(3);
    TestJob job =
        cluster.submitJob(
            cluster
                .newJob()
                .withResource(Resource.newInstance(4 * TestCluster.GB, 1))
                .withAmResourceRequests(null));
    cluster.runFor(3);
    List<Container> containersOnUnreservedNode =
        filler.getRunningContainers().stream()
            .filter(container -> !isReserved(container.getNodeId()))
            .toList();
    assertThat(containersOnUnreservedNode).hasSize(1);

    filler.finishContainers(containersOnUnreservedNode);
    cluster.runFor(3);
    job.requestContainers(1, 1);
    cluster.runFor(3);

    Container amContainer = job.getApp().getCurrentAppAttempt().getMasterContainer();
    assertThat(amContainer.getId().getContainerId()).isGreaterThan(1);
    String jobId = job.getApp().getApplicationId().toString();
    List<Role> roles =
        new IndexInspector(cluster.getScheduler())
            .readSnapshot(snapshot ->
                cluster.getCapacityScheduler().getAllNodes().stream()
                    .flatMap(
                        node -> snapshot.tasksOnNode().apply(node.getNodeID().toString()).stream())
                    .filter(task -> task.jobId().equals(jobId))
                    .map(RunningTask::role)
                    .toList());
    assertThat(roles).containsExactlyInAnyOrder(Role.MASTER, Role.WORKER);
    assertThat(cluster.getScheduler().getReporter().findJobMetadata(jobId).startedAtMs())
        .isPresent();
  }

  private boolean isReserved(NodeId node) {
    return cluster.getCapacityScheduler().getNode(node).getReservedContainer() != null;
  }
}
