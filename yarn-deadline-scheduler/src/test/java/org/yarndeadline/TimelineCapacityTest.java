package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.junit.jupiter.api.Test;
import org.yarndeadline.forecast.DeadlineStatus;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests, in a real ResourceManager, that the schedule counts the capacity that really exists. */
class TimelineCapacityTest extends SparkSiteTestBase {
  /** A policy that always throws. */
  public static final class ThrowingPolicy implements Policy {
    @Override
    public List<Claim> order(Contest contest) {
      throw new IllegalStateException("injected");
    }
  }

  @Test
  void containersOfAQueueWhosePolicyThrowsStayOnTheTimeline() throws Exception {
    startCluster(21);
    submitLargeJob(createSparkJob());
    driver.runFor(400);
    cluster.refreshConfiguration("deadline.root.default.policy=" + ThrowingPolicy.class.getName());

    TestJob job = submitEtl(createSparkJob("deadline=4m", "runtime=100s").withQueue("etl"));
    driver.runFor(10);

    assertThat(job.getForecast().standing()).isEqualTo(Standing.SET_ASIDE);
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isPositive();
    // The base class accepts no exception.
    cluster.close();
    startCluster(21);
  }

  @Test
  void containersCountInThePartitionWhereTheyRun() throws Exception {
    cluster =
        new TestCluster(
            "yarn.node-labels.enabled=true",
            "root.accessible-node-labels.x.capacity=100",
            "root.default.accessible-node-labels.x.capacity=100");
    NodeId labelled = cluster.addNodes(2, 20).getFirst().getNodeId();
    RMNodeLabelsManager labels = cluster.getResourceManager().getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("x", true)));
    labels.addLabelsToNode(Map.of(labelled, Set.of("x")));
    cluster.runFor(1);
    TestJob job = cluster.startJob(createSparkJob());
    ResourceRequest inLabel = TestJob.createRequest(ResourceRequest.ANY, 1, 4, 4);
    inLabel.setNodeLabelExpression("x");
    job.requestContainers(List.of(inLabel, TestJob.createRequest(ResourceRequest.ANY, 2, 4, 2)));

    cluster.runFor(10);

    assertThat(cluster.getScheduler().getReporter().getForecast().plans())
        .extracting(plan ->
            plan.partition()
                + ":"
                + Math.round(
                    plan.schedule()
                            .getJobSchedules()
                            .iterator()
                            .next()
                            .work()
                            .allocated()
                            .getTotalMb()
                        / TestCluster.GB))
        .containsExactly(":9", "x:16");
  }

  @Test
  void decommissioningNodesAreNotLastingCapacity() throws Exception {
    cluster = new TestCluster();
    List<MockNM> nodes = cluster.addNodes(4, 21);
    cluster.startJob(createSparkJob()).requestContainers(20, 4);
    cluster.runFor(3);

    for (MockNM node : nodes.subList(0, 3)) {
      cluster
          .getResourceManager()
          .getRMContext()
          .getDispatcher()
          .getEventHandler()
          .handle(new RMNodeDecommissioningEvent(node.getNodeId(), 3_600));
    }
    cluster.runFor(10);

    assertThat(getSchedule().getTotalMb()).isEqualTo(21 * TestCluster.GB);
    assertThat(getSchedule().getPlannedMb("root.default", 0))
        .isBetween(20.0 * TestCluster.GB, 21.0 * TestCluster.GB);
  }

  @Test
  void scaleDownDoesNotMakeAJobHopeless() throws Exception {
    cluster = new TestCluster();
    List<MockNM> nodes = cluster.addNodes(20, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=10m"));
    job.requestContainers(150, 1);
    cluster.runFor(60);
    job.finishContainers(150);
    NodeId amNodeId = job.getApp().getCurrentAppAttempt().getMasterContainer().getNodeId();
    for (MockNM node : nodes) {
      if (!node.getNodeId().equals(amNodeId)) {
        cluster.stopHeartbeats(node);
        cluster
            .getCapacityScheduler()
            .handle(
                new NodeRemovedSchedulerEvent(
                    cluster
                        .getResourceManager()
                        .getRMContext()
                        .getRMNodes()
                        .get(node.getNodeId())));
      }
    }

    job.requestContainers(2, 1);
    cluster.runFor(10);

    assertThat(job.getForecast().standing()).isEqualTo(Standing.ON_TRACK);
  }

  @Test
  void predictedMissIsNotReplacedByTheDeadline() throws Exception {
    startCluster(21);
    TestJob job =
        driver.submit(
            createSparkJob("deadline=10m", "runtime=11m"), AmDriver.createTaskScript(5, 4, 660));

    driver.runFor(10);

    JobForecast forecast = job.getForecast();
    assertThat(forecast.finishEstimate().finishMs())
        .isGreaterThan(job.getApp().getSubmitTime() + 640_000);
    assertThat(forecast.deadlineStatus()).isEqualTo(DeadlineStatus.AT_RISK);
  }
}
