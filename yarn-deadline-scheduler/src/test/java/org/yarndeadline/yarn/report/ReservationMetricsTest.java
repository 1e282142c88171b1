package org.yarndeadline.yarn.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.yarndeadline.testing.TestCluster.GB;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.ClusterMetricsInfo;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.Resources;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests how reservations appear in YARN's queue metrics and cluster metrics. */
class ReservationMetricsTest extends ClusterTestBase {
  private static final String[] QUEUE_SETTINGS = {
    "yarn.scheduler.capacity.user-metrics.enable=true",
    "root.queues=default,team",
    "root.default.capacity=50",
    "root.default.user-limit-factor=-1",
    "root.team.capacity=50",
    "root.team.queues=etl",
    "root.team.etl.capacity=100",
    "root.team.etl.user-limit-factor=-1"
  };

  private TestJob runningJob;
  private TestJob blockedJob;

  private record Gauges(long reservedGb, int reservedContainers, long availableGb) {
    static Gauges of(QueueMetrics metrics) {
      return new Gauges(
          metrics.getReservedMB() / GB,
          metrics.getReservedContainers(),
          metrics.getAvailableMB() / GB);
    }
  }

  /**
   * Allocates 20 GB of two 16 GB nodes, and requests a container of 8 GB in {@code root.team.etl},
   * which fits on neither.
   */
  private void startClusterWithNodeReservation(String... settings) throws Exception {
    cluster = new TestCluster(mergeSettings(settings, QUEUE_SETTINGS));
    cluster.addNodes(2, 16);
    runningJob = cluster.startJob(cluster.newJob());
    blockedJob = cluster.startJob(cluster.newJob().withUser("bob").withQueue("etl"));
    runningJob.requestContainers(2, 9);
    cluster.runFor(3);
    blockedJob.requestContainers(1, 8);
    cluster.runFor(3);
    assertThat(getGauges("root")).isEqualTo(new Gauges(8, 1, 4));
  }

  @Test
  void nodeReservationAppearsInQueuePartitionUserAndClusterMetrics() throws Exception {
    startClusterWithNodeReservation();

    for (String path : List.of("root.team.etl", "root.team")) {
      assertThat(getGauges(path)).as(path).isEqualTo(new Gauges(8, 1, 7));
      assertThat(Gauges.of(getMetrics(path).getPartitionQueueMetrics("")))
          .as(path)
          .isEqualTo(new Gauges(8, 1, 7));
      assertThat(getMetrics(path).getUserMetrics("bob").getReservedMB()).isEqualTo(8 * GB);
    }
    assertThat(getGauges("root.default")).isEqualTo(new Gauges(0, 0, 0));
    ClusterMetricsInfo info = getClusterMetrics();
    assertThat(info.getReservedMB()).isEqualTo(8 * GB);
    assertThat(info.getTotalMB()).isEqualTo(32 * GB);
    assertThat(info.getReservedVirtualCores()).isEqualTo(1);
    assertThat(info.getAvailableVirtualCores()).isEqualTo(27);
    assertThat(info.getTotalVirtualCores()).isEqualTo(32);
  }

  @Test
  void gaugesAreCorrectBetweenRounds() throws Exception {
    startClusterWithNodeReservation();
    long roundCount = cluster.getScheduler().getCounters().rounds.get();

    MockNM addedNode = cluster.addNode(1, 4);
    assertThat(getGauges("root")).as("node added").isEqualTo(new Gauges(8, 1, 8));
    cluster.refreshConfiguration("root.default.capacity=25", "root.team.capacity=75");
    assertThat(getGauges("root")).as("refreshed").isEqualTo(new Gauges(8, 1, 8));
    assertThat(getGauges("root.team")).as("refreshed").isEqualTo(new Gauges(8, 1, 18));
    cluster
        .getScheduler()
        .handle(
            new NodeRemovedSchedulerEvent(
                cluster.getScheduler().getNode(addedNode.getNodeId()).getRMNode()));
    assertThat(getGauges("root")).as("node removed").isEqualTo(new Gauges(8, 1, 4));
    runningJob.finishContainers(1);
    assertThat(getGauges("root")).as("released").isEqualTo(new Gauges(8, 1, 13));
    cluster.getScheduler().moveApplication(runningJob.getApp().getApplicationId(), "etl");
    assertThat(getGauges("root.team")).as("moved").isEqualTo(new Gauges(8, 1, 5));

    assertThat(cluster.getScheduler().getCounters().rounds).hasValue(roundCount);
  }

  @Test
  void allocationBesideAnUnchangedReservationLowersAvailableMemory() throws Exception {
    startClusterWithNodeReservation();

    runningJob.requestContainers(1, 2);
    cluster.runFor(2);

    assertThat(getGauges("root")).isEqualTo(new Gauges(8, 1, 2));
  }

  @Test
  void fulfilledReservationIsWithdrawn() throws Exception {
    startClusterWithNodeReservation();

    runningJob.finishContainers(2);
    cluster.runFor(2);

    assertThat(blockedJob.getRunningContainers()).hasSize(1);
    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 22));
    assertThat(getGauges("root.team.etl")).isEqualTo(new Gauges(0, 0, 7));
    assertThat(getMetrics("root").getUserMetrics("bob").getReservedContainers()).isZero();
    assertThat(getMetrics("root").getReservedVirtualCores()).isZero();
  }

  @Test
  void watchModeWithdrawsReservationsAndIgnoresARoundInProgress() throws Exception {
    startClusterWithNodeReservation();

    cluster.refreshConfiguration(
        "deadline.mode=watch", "yarn.scheduler.capacity.schedule-asynchronously.enable=false");
    getReservationMetrics().setReservations(List.of(createReservation("root.team.etl", 8)));

    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 12));
  }

  @Test
  void stopWithdrawsReservationsAndIgnoresARoundInProgress() throws Exception {
    startClusterWithNodeReservation();

    cluster.getScheduler().stop();
    getReservationMetrics().setReservations(List.of(createReservation("root.team.etl", 8)));

    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 12));
  }

  @Test
  void reservationsExpireWhenNoRoundConfirmsThem() throws Exception {
    startClusterWithNodeReservation();

    cluster.getClock().tickSec(20);
    getReservationMetrics().expireReservations();
    assertThat(getGauges("root")).isEqualTo(new Gauges(8, 1, 4));
    cluster.getClock().tickSec(20);
    getReservationMetrics().expireReservations();
    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 12));
  }

  @Test
  void reservedMemoryIsCappedAtUnallocatedMemory() throws Exception {
    startClusterWithNodeReservation();

    getReservationMetrics()
        .setReservations(
            List.of(createReservation("root.default", 10), createReservation("root.team.etl", 10)));
    assertThat(getGauges("root")).isEqualTo(new Gauges(12, 2, 0));
    assertThat(getGauges("root.team.etl")).isEqualTo(new Gauges(2, 1, 13));
    assertThat(getClusterMetrics().getTotalMB()).isEqualTo(32 * GB);

    runningJob.finishContainers(1);
    assertThat(getGauges("root")).isEqualTo(new Gauges(20, 2, 1));
    assertThat(getGauges("root.team.etl")).isEqualTo(new Gauges(10, 1, 5));
    assertThat(getClusterMetrics().getTotalMB()).isEqualTo(32 * GB);
  }

  @Test
  void removingAQueueWithdrawsItsReservations() throws Exception {
    cluster = new TestCluster(QUEUE_SETTINGS);
    cluster.addNodes(2, 16);
    cluster.refreshConfiguration("root.team.state=STOPPED", "root.team.etl.state=STOPPED");
    getReservationMetrics().setReservations(List.of(createReservation("root.team.etl", 8)));
    assertThat(getGauges("root")).isEqualTo(new Gauges(8, 1, 24));

    cluster.refreshConfiguration("root.queues=default", "root.default.capacity=100");

    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 32));
    assertThat(Gauges.of(getMetrics("root").getPartitionQueueMetrics("")))
        .isEqualTo(new Gauges(0, 0, 32));
  }

  @Test
  void reservationChangesOnlyTheMetricsOfItsPartition(@TempDir Path labelDirectory)
      throws Exception {
    cluster =
        new TestCluster(
            "yarn.node-labels.enabled=true",
            "yarn.node-labels.fs-store.root-dir=" + labelDirectory.toUri(),
            "yarn.scheduler.capacity.resource-calculator="
                + DominantResourceCalculator.class.getName(),
            "root.accessible-node-labels.large.capacity=100",
            "root.default.accessible-node-labels.large.capacity=100");
    RMNodeLabelsManager labels = cluster.getResourceManager().getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("large")));
    cluster.addNode(1, 16);
    MockNM labelledNode = cluster.addNode(1, Resource.newInstance(32 * GB, 8));
    labels.replaceLabelsOnNode(Map.of(labelledNode.getNodeId(), Set.of("large")));
    cluster.getResourceManager().drainEvents();

    getReservationMetrics()
        .setReservations(
            List.of(
                new ReservedCapacity(
                    ReservationKind.GANG,
                    "",
                    "large",
                    "root.default",
                    "bob",
                    Resources.of(8 * GB, 3))));

    QueueMetrics partitionMetrics = getMetrics("root").getPartitionQueueMetrics("large");
    assertThat(Gauges.of(partitionMetrics)).isEqualTo(new Gauges(8, 1, 24));
    assertThat(partitionMetrics.getReservedVirtualCores()).isEqualTo(3);
    assertThat(partitionMetrics.getAvailableVirtualCores()).isEqualTo(5);
    assertThat(getGauges("root")).isEqualTo(new Gauges(0, 0, 16));
  }

  private static ReservedCapacity createReservation(String queue, long gb) {
    return new ReservedCapacity(ReservationKind.GANG, "", "", queue, "bob", Resources.of(gb * GB));
  }

  private ReservationMetrics getReservationMetrics() {
    return cluster.getScheduler().getReporter().getReservationMetrics();
  }

  private ClusterMetricsInfo getClusterMetrics() {
    return new ClusterMetricsInfo(cluster.getResourceManager());
  }

  private QueueMetrics getMetrics(String path) {
    return cluster.getScheduler().getQueue(path).getMetrics();
  }

  private Gauges getGauges(String path) {
    return Gauges.of(getMetrics(path));
  }
}
