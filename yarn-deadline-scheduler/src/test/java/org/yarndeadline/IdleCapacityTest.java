package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Regression tests for starvation and idle capacity in configurations where CapacityScheduler has
 * neither.
 */
class IdleCapacityTest extends ClusterTestBase {
  private static final int UNBOUNDED_SECONDS = 1_000_000;
  private static final String AM_PERCENT_SETTING =
      "yarn.scheduler.capacity.maximum-am-resource-percent=";

  private MockRMAppSubmissionData.Builder createJobWithAmSize(int gb, String... tags)
      throws Exception {
    return cluster
        .newJob(tags)
        .withResource(Resource.newInstance((long) gb * TestCluster.GB, 1))
        .withAmResourceRequests(null);
  }

  @Test
  void aUserWhoseOnlyRequestIsAnInactiveAmCountsInTheUserLimit() throws Exception {
    cluster =
        createTwoQueueCluster(
            AM_PERCENT_SETTING + 0.2, "root.default.minimum-user-limit-percent=25");
    cluster.addNodes(2, 20);
    cluster.startJob(cluster.newJob().withUser("bob"));
    TestJob limited = cluster.startJob(cluster.newJob());
    TestJob otherQueueJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    cluster.submitJob(createJobWithAmSize(12).withUser("bob"));

    limited.requestContainers(100, 1);
    cluster.runFor(3);
    otherQueueJob.requestContainers(100, 1);
    cluster.runFor(3);

    assertThat(cluster.getFreeGb()).isZero();
    assertThat(cluster.getScheduler().getCounters().getRejectionCount()).isZero();
  }

  @Test
  void tasksAreAllocatedUnderQueueMaximumWhileLargeContainerCannotFitSoon() throws Exception {
    cluster = createTwoQueueCluster("root.default.maximum-capacity=50");
    cluster.addNodes(2, 16);
    AmDriver driver = new AmDriver(cluster);
    driver.submit(
        cluster.newJob("runtime=6h").withAppType("SPARK"),
        AmDriver.createTaskScript(1, 6, UNBOUNDED_SECONDS));
    TestJob batch = driver.submit(cluster.newJob(), AmDriver.createTaskScript(70, 1, 10));
    driver.runFor(20);

    driver.submit(cluster.newJob(), AmDriver.createTaskScript(1, 12, 10));

    assertThat(driver.endsWithin(batch, 150)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "etl"})
  void largeContainerIsAllocatedUnderParentQueueMaximum(String smallTaskQueue) throws Exception {
    cluster =
        new TestCluster(
            "root.queues=team,other",
            "root.team.capacity=50",
            "root.other.capacity=50",
            "root.team.maximum-capacity=50",
            "root.team.queues=default,etl",
            "root.team.default.capacity=50",
            "root.team.etl.capacity=50",
            "root.team.default.user-limit-factor=-1",
            "root.team.etl.user-limit-factor=-1");
    cluster.addNodes(4, 10);
    AmDriver driver = new AmDriver(cluster);
    TestJob smallTaskJob =
        driver.submit(
            cluster.newJob().withQueue(smallTaskQueue), AmDriver.createTaskScript(5_000, 1, 20));
    driver.runFor(60);

    TestJob large =
        driver.submit(cluster.newJob("deadline=10m"), AmDriver.createTaskScript(1, 7, 20));
    Set<String> observedStatuses = new HashSet<>();
    driver.runUntil(
        () ->
            observedStatuses.add(smallTaskJob.getStatus())
                && !large.getAllocatedContainers().isEmpty(),
        90);

    assertThat(large.getAllocatedContainers()).hasSize(1);
    assertThat(observedStatuses)
        .anyMatch(
            line -> line.contains("a larger container of " + large.getApp().getApplicationId()));
  }

  @ParameterizedTest
  @CsvSource({
    "SPARK, runtime=5m, 1",
    "SPARK, untagged, 1",
    "LAUNCHER, runtime=5m, 0",
    "LAUNCHER, untagged, 0"
  })
  void nodeReservationPersistsUntilNodeDrains(String type, String tag, int executorCount)
      throws Exception {
    cluster = createTwoQueueCluster();
    cluster.addNode(1, 13);
    AmDriver driver = new AmDriver(cluster);
    TestJob large = cluster.startJob(cluster.newJob());
    for (int jobIndex = 0; jobIndex < 8 && large.getAllocatedContainers().isEmpty(); jobIndex++) {
      long endMs = cluster.getClock().getTime() + 300_000;
      driver.submit(
          createJobWithAmSize(executorCount == 0 ? 4 : 1, tag)
              .withQueue("etl")
              .withAppType(type)
              .withAppName("n/a"),
          executorCount == 0
              ? (am, nowMs) -> nowMs >= endMs
              : AmDriver.createTaskScript(1, 3, 300));
      if (jobIndex == 2) {
        driver.runFor(5);
        large.requestContainers(1, 7);
      }
      driver.runFor(100);
    }

    assertThat(large.getAllocatedContainers()).hasSize(1);
  }

  @Test
  void jobWithoutDeadlineGetsMinimumShareUnderContinuousDeadlineLoad() throws Exception {
    cluster = new TestCluster(AM_PERCENT_SETTING + 0.3);
    cluster.addNodes(2, 15);
    AmDriver driver = new AmDriver(cluster);
    TestJob untagged = null;
    int earlyTaskCount = 0;
    for (int jobIndex = 0; jobIndex < 45; jobIndex++) {
      driver.submit(
          cluster.newJob("deadline=10m").withUser("bob").withAppName("feed"),
          AmDriver.createTaskScript(20, 1, 30));
      untagged =
          jobIndex == 1
              ? driver.submit(cluster.newJob(), AmDriver.createTaskScript(200, 1, 30))
              : untagged;
      driver.runFor(20);
      earlyTaskCount = jobIndex == 30 ? untagged.getAllocatedContainers().size() : earlyTaskCount;
    }

    // The minimum share is 10% of the queue, or three concurrent tasks, starting 10 minutes after
    // submission.
    assertThat(untagged.getAllocatedContainers().size() - earlyTaskCount)
        .isGreaterThanOrEqualTo(3 * (280 / 36));
  }

  @ParameterizedTest
  @ValueSource(strings = {"deadline=1s", "deadline=90s"})
  void jobThatCannotStartInTimeDoesNotPropagateUrgency(String tag) throws Exception {
    cluster =
        createTwoQueueCluster(
            AM_PERCENT_SETTING + 0.1,
            "root.queues=default,etl,idle",
            "root.default.capacity=10",
            "root.etl.capacity=30",
            "root.idle.capacity=60");
    cluster.addNodes(2, 20);
    AmDriver driver = new AmDriver(cluster);
    driver.submit(cluster.newJob(), AmDriver.createTaskScript(10_000, 1, 10));
    driver.submit(cluster.newJob().withQueue("etl"), AmDriver.createTaskScript(10_000, 1, 10));
    driver.runFor(20);

    cluster.submitJob(createJobWithAmSize(8, tag));
    driver.runFor(60);

    assertThat(getUsedGb("default")).isBetween(9L, 11L);
  }

  @Test
  void gangReservationWithoutReliableEstimateTimesOutAfterOneMinute() throws Exception {
    cluster = new TestCluster("deadline.root.policy=stock");
    cluster.addNode(1, 12);
    AmDriver driver = new AmDriver(cluster);
    driver.submit(
        cluster.newJob().withAppType("YARN"), AmDriver.createTaskScript(4, 1, UNBOUNDED_SECONDS));
    driver.runFor(200);
    driver.submit(
        cluster.newJob("gang=9").withAppType("YARN"), AmDriver.createTaskScript(9, 1, 10));
    driver.runFor(5);

    TestJob other =
        driver.submit(
            cluster.newJob().withAppType("SPARK"),
            AmDriver.createTaskScript(5, 1, UNBOUNDED_SECONDS));

    assertThat(driver.runUntil(() -> other.getRunningContainers().size() == 5, 300)).isLessThan(70);
  }
}
