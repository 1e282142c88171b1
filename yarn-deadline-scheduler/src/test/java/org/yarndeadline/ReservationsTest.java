package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.testing.DynamicExecutors;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests, in a real ResourceManager, that capacity is reserved only for an owner that can use it.
 */
class ReservationsTest extends SparkSiteTestBase {
  private static final int PERIOD_SECONDS = 300;

  /** Runs a job with a deadline three times, and stops 150 s before its fourth run. */
  private void runRecurringJob() throws Exception {
    for (int run = 0; run < 3; run++) {
      submitEtl(createSparkJob("deadline=4m").withQueue("etl"));
      driver.runFor(run < 2 ? PERIOD_SECONDS : PERIOD_SECONDS - 150);
    }
  }

  private int countExecutorsOfLargeJob(String... tags) throws Exception {
    TestJob job = submitLargeJob(createSparkJob(tags));
    driver.runFor(20);
    return job.getRunningContainers().size();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"untagged", "deadline=1s", "deadline=2m", "deadline=2m runtime=30s", "gang=19"})
  void noTagGivesAccessToTheReservationOfAnExpectedRun(String tags) throws Exception {
    startCluster(21);
    runRecurringJob();

    TestJob large = submitLargeJob(createSparkJob(tags.split(" ")));
    driver.runFor(150);

    assertThat(large.getStatus()).contains("queue root.etl (reserve-ahead)");
    assertThat(large.getRunningContainers().size()).isBetween(tags.startsWith("gang") ? 0 : 8, 13);
    assertThat(driver.endsWithin(submitEtl(createSparkJob("deadline=4m").withQueue("etl")), 240))
        .isTrue();
  }

  @Test
  void reservationThatRefusesARequestIsNotReportedAsAvailable() throws Exception {
    startCluster(21);
    runRecurringJob();

    countExecutorsOfLargeJob();

    QueueMetrics root = cluster.getCapacityScheduler().getRootQueueMetrics();
    assertThat(cluster.getFreeGb()).isGreaterThan(24);
    assertThat(root.getReservedMB()).isGreaterThan(20L * TestCluster.GB);
    assertThat(root.getAvailableMB()).isLessThan(8L * TestCluster.GB);
  }

  @Test
  void newJobStartsAtOnceOnReservedCapacity() throws Exception {
    startCluster(21);
    runRecurringJob();
    countExecutorsOfLargeJob();

    TestJob small =
        driver.submit(
            createSparkJob().withUser("cy").withAppName("pyspark-shell"),
            new DynamicExecutors(4, 15, 4));

    assertThat(driver.endsWithin(small, 80)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsReservedForAJobThatOnlyFailsOrIsRetired(boolean fails) throws Exception {
    startCluster(21);
    runRecurringJob();
    driver.runFor(150);
    for (int run = 0; run < 3; run++) {
      if (fails) {
        TestJob job = cluster.startJob(createSparkJob("deadline=4m").withQueue("etl"));
        cluster.getResourceManager().killApp(job.getApp().getApplicationId());
      }
      driver.runFor(run < 2 ? PERIOD_SECONDS : 100);
    }

    assertThat(countExecutorsOfLargeJob()).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void idleSessionReservesNothingWhateverItsTags(int retainedCount) throws Exception {
    startCluster(21);
    TestJob session =
        cluster.startJob(createSparkJob("deadline=12h", "runtime=8h").withQueue("etl"));
    session.requestContainers(20, 4);
    cluster.runFor(60);
    session.finishContainers(20 - retainedCount);
    cluster.runFor(310);

    assertThat(countExecutorsOfLargeJob()).isEqualTo(20 - retainedCount);
  }

  @Test
  void reservationsOfOneUserStayWithinTheUserLimit() throws Exception {
    startCluster(
        21,
        "root.default.capacity=20",
        "root.etl.capacity=15",
        "root.etl.user-limit-factor=1",
        "root.queues=default,etl,other",
        "root.other.capacity=65");
    for (int run = 0; run < 3; run++) {
      for (String name : List.of("north", "south", "east", "west")) {
        driver.submit(
            createSparkJob("deadline=4m").withQueue("etl").withAppName(name),
            new DynamicExecutors(4, 40, 2));
      }
      driver.runFor(run < 2 ? PERIOD_SECONDS : PERIOD_SECONDS - 60);
    }

    assertThat(countExecutorsOfLargeJob()).isBetween(16, 19);
  }

  @Test
  void recurringJobReservesOnlyTheResourceTypesThatItUses() throws Exception {
    startCluster(
        21,
        "yarn.scheduler.capacity.resource-calculator=" + DominantResourceCalculator.class.getName(),
        "yarn.scheduler.maximum-allocation-vcores=16");
    for (int run = 0; run < 3; run++) {
      ResourceRequest cpuHeavy =
          ResourceRequest.newInstance(
              Priority.newInstance(1), ResourceRequest.ANY, Resource.newInstance(1024, 12), 4);
      TestJob job = cluster.startJob(createSparkJob("deadline=150s").withQueue("etl"));
      job.requestContainers(List.of(cpuHeavy));
      cluster.runFor(100);
      assertThat(job.getRunningContainers()).as(job.getStatus()).hasSize(4);
      job.finishContainers(4);
      job.completeSuccessfully();
      cluster.runFor(run < 2 ? PERIOD_SECONDS - 101 : 50);
    }

    assertThat(countExecutorsOfLargeJob()).isBetween(18, 20);
    assertThat(getSchedule().getReservations())
        .singleElement()
        .satisfies(reservation -> {
          assertThat(reservation.getKind()).isEqualTo(ReservationKind.EXPECTED_RUN);
          assertThat(reservation.getMix().getRatio(0)).isLessThan(0.15);
        });
  }

  @ParameterizedTest
  @CsvSource({"1, untagged, 20", "5, deadline=3h, 20", "5, deadline=1s, 16"})
  void arrivalMarginNeedsSeveralArrivalsAndIsOpenToAdmittedJobs(
      int arrivalCount, String tag, int maxExecutors) throws Exception {
    startCluster(21);
    for (int run = 0; run < arrivalCount; run++) {
      driver.submit(
          createSparkJob("deadline=12m").withQueue("etl").withAppName("load " + (char) ('g' + run)),
          new DynamicExecutors(4, 15, 800 / arrivalCount));
      driver.runFor(750 / arrivalCount);
    }

    assertThat(countExecutorsOfLargeJob(tag)).isBetween(maxExecutors < 20 ? 10 : 20, maxExecutors);
  }
}
