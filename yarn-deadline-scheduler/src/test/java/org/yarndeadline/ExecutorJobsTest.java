package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.DynamicExecutors;
import org.yarndeadline.testing.TestJob;

/**
 * Tests deadlines of jobs with long-lived containers, and of jobs queued behind them, in a real
 * ResourceManager.
 */
class ExecutorJobsTest extends SparkSiteTestBase {

  /**
   * Submits a job that fills the cluster, and runs it long enough that it is not expected to finish
   * soon.
   */
  private TestJob submitLongRunningJob(MockRMAppSubmissionData.Builder job) throws Exception {
    TestJob longRunningJob = submitLargeJob(job);
    driver.runFor(400);
    return longRunningJob;
  }

  private long getPredictedRemainingSeconds(TestJob job) {
    return (job.getForecast().finishEstimate().finishMs() - cluster.getClock().getTime()) / 1000;
  }

  @ParameterizedTest
  @CsvSource({
    "default, 21, 0, untagged",
    "default, 21, 0, runtime=100s",
    "etl, 21, 2, untagged",
    "etl, 20, 0, runtime=100s"
  })
  void preemptsFewContainersOfLongRunningJobToMeetDeadline(
      String queue, int nodeGb, int previousRunCount, String tag) throws Exception {
    startCluster(nodeGb, PREEMPTION);
    for (int run = 0; run < previousRunCount; run++) {
      assertThat(driver.endsWithin(submitEtl(createSparkJob().withQueue(queue)), 200)).isTrue();
    }
    // On 20 GB nodes, a 4 GB AM replaces one executor, which leaves no memory for another AM.
    TestJob longRunningJob =
        submitLongRunningJob(
            nodeGb == 20
                ? createSparkJob()
                    .withResource(Resource.newInstance(4096, 1))
                    .withAmResourceRequests(null)
                : createSparkJob());

    TestJob deadlineJob = submitEtl(createSparkJob("deadline=7m", tag).withQueue(queue));
    int initialContainerCount = longRunningJob.getRunningContainers().size();

    assertThat(driver.endsWithin(deadlineJob, 420)).isTrue();
    assertThat(longRunningJob.getAllocatedContainers().subList(0, initialContainerCount))
        .filteredOn(longRunningJob.getRunningContainers()::contains)
        .hasSizeGreaterThanOrEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource({
    "Apache Flink, untagged",
    "yarn-service, untagged",
    "SPARK, gang=4",
    "SPARK, runtime=3m"
  })
  void preemptionSkipsNonPreemptibleJobsAndJobsFinishingInTime(String type, String tag)
      throws Exception {
    startCluster(21, PREEMPTION);
    TestJob other =
        driver.submit(
            cluster.newJob(tag).withAppType(type),
            AmDriver.createTaskScript(20, 4, tag.startsWith("runtime") ? 180 : 900));
    driver.runFor(100);

    submitEtl(createSparkJob("deadline=10m", "runtime=100s"));
    driver.runFor(70);

    assertThat(other.getRunningContainers()).hasSize(20);
    assertThat(countLostContainers(other)).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void starvedJobIsAtRiskEarlyAndReportsBlockingJobIfVisible(boolean filterByUser)
      throws Exception {
    startCluster(21, YarnConfiguration.FILTER_ENTITY_LIST_BY_USER + "=" + filterByUser);
    TestJob longRunningJob = submitLongRunningJob(createSparkJob());

    TestJob deadlineJob = submitEtl(createSparkJob("deadline=7m"));
    driver.runFor(120);

    assertThat(deadlineJob.getStatus()).contains(": at risk.");
    assertThat(
            deadlineJob.getStatus().contains(longRunningJob.getApp().getApplicationId().toString()))
        .isEqualTo(!filterByUser);
    assertThat(deadlineJob.getForecast().standing()).isNotEqualTo(Standing.ON_TRACK);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reservesCapacityFromLongRunningJobWhileDeadlineJobsArrive(boolean reserveAhead)
      throws Exception {
    startCluster(21, "deadline.reserve-ahead=" + reserveAhead);
    for (int run = 0; run < 5; run++) {
      submitEtl(
          createSparkJob("deadline=5m").withQueue("etl").withAppName("load " + (char) ('g' + run)));
      driver.runFor(140);
    }

    TestJob longRunningJob = submitLongRunningJob(createSparkJob());
    if (reserveAhead) {
      assertThat(longRunningJob.getRunningContainers().size()).isBetween(12, 16);
      assertThat(longRunningJob.getStatus())
          .contains("reserved for deadline jobs", "queue root.etl");
      assertThat(
              driver.endsWithin(
                  driver.submit(cluster.newJob(), AmDriver.createTaskScript(20, 1, 10)), 30))
          .isTrue();
      driver.runFor(500);
    }

    assertThat(longRunningJob.getRunningContainers()).hasSize(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 200, 5_000})
  void requestedCountIsNotUsedAsParallelism(int executorCount) throws Exception {
    startCluster(21);
    TestJob job =
        driver.submit(
            createSparkJob("deadline=30m", "runtime=10m"),
            AmDriver.createTaskScript(executorCount, 4, 1_000_000));

    driver.runFor(60);

    assertThat(job.getStatus()).contains(": on track.");
    assertThat(getPredictedRemainingSeconds(job)).isBetween(480L, 660L);
  }

  @Test
  void estimatesFirstRunFromBacklogDecrease() throws Exception {
    startCluster(21);
    TestJob job = driver.submit(createSparkJob(), new DynamicExecutors(4, 15, 2_000));

    driver.runFor(100);

    assertThat(job.getForecast().basis()).isEqualTo(Estimate.Basis.PROGRESS);
    assertThat(getPredictedRemainingSeconds(job)).isBetween(1_400L, 2_300L);
  }

  @Test
  void firstRunRetainsQueueDefaultDeadlineRegardlessOfRuntime() throws Exception {
    startCluster(21, "deadline.default-deadline=90m");
    TestJob job = driver.submit(createSparkJob(), AmDriver.createTaskScript(2, 4, 1_000_000));
    driver.runFor(5);

    cluster.getClock().tickSec(6_000);
    driver.runFor(5);

    assertThat(job.getStatus()).matches("Deadline \\S+: late\\. Predicted finish .*");
  }

  @Test
  void sessionDefaultDeadlineClearsWhenIdleAndRestartsOnDemand() throws Exception {
    startCluster(21, "deadline.default-deadline=2m");
    TestJob session =
        cluster.startJob(
            cluster
                .newJob()
                .withAppType("TEZ")
                .withAppName("HIVE-0b1c2d3e-aaaa-4bcd-8123-0123456789ab"));
    TestJob sqlServer = cluster.startJob(createSparkJob().withAppName("Thrift JDBC/ODBC Server"));
    sqlServer.requestContainers(1, 4);

    cluster.runFor(200);
    assertThat(session.getStatus()).startsWith("No deadline.");
    assertThat(sqlServer.getStatus()).startsWith("No deadline.");

    session.requestContainers(2, 1);
    cluster.runFor(2);
    assertThat(session.getForecast().details().deadline().atMs() - cluster.getClock().getTime())
        .isBetween(115_000L, 120_000L);
  }

  @Test
  void settingSessionDeadlineStartsNewWorkUnit() throws Exception {
    startCluster(21);
    TestJob session =
        driver.submit(
            createSparkJob().withAppName("Spark shell"),
            AmDriver.createTaskScript(2, 4, 1_000_000));
    driver.runFor(5);
    cluster.getClock().tickSec(7_200);
    driver.runFor(2);

    cluster
        .getScheduler()
        .getReporter()
        .changeDeadline(
            session.getApp().getApplicationId(),
            Optional.of(Instant.ofEpochMilli(cluster.getClock().getTime() + 600_000)));
    driver.runFor(3);

    assertThat(getPredictedRemainingSeconds(session)).isLessThan(300);
  }

  @Test
  void nonExclusivePartitionCountsAsCapacity() throws Exception {
    startCluster(
        8,
        "yarn.node-labels.enabled=true",
        "root.accessible-node-labels.core.capacity=100",
        "root.default.accessible-node-labels.core.capacity=100");
    RMNodeLabelsManager labels = cluster.getResourceManager().getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance("core", false)));
    for (NodeId node : cluster.getResourceManager().getRMContext().getRMNodes().keySet()) {
      labels.addLabelsToNode(Map.of(node, Set.of("core")));
    }
    TestJob deadlineJob =
        driver.submit(
            cluster.newJob("deadline=3m").withAmLabel("core"),
            AmDriver.createTaskScript(120, 1, 15));

    driver.runFor(40);

    assertThat(deadlineJob.getStatus()).contains(": on track.");
    assertThat(driver.endsWithin(deadlineJob, 140)).isTrue();
  }
}
