package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.DynamicExecutors;
import org.yarndeadline.testing.TestJob;

/** Tests, in a real ResourceManager, whom deadline preemption serves and whom it spares. */
class GuaranteePreemptionTest extends SparkSiteTestBase {
  private void startClusterWithHistory() throws Exception {
    startCluster(23, PREEMPTION);
    assertThat(driver.endsWithin(submitEtl(createSparkJob().withQueue("etl")), 200)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deadline=1s", "deadline=1m", "deadline=5m"})
  void deadlineJobGetsItsQueuesGuaranteeHoweverTightItsDeadline(String tag) throws Exception {
    startClusterWithHistory();
    submitLargeJob(createSparkJob());
    driver.runFor(400);

    TestJob job = submitEtl(createSparkJob(tag).withQueue("etl"));
    driver.runFor(30);

    assertThat(getUsedGb("default")).isGreaterThanOrEqualTo(46);
    assertThat(driver.endsWithin(job, 270)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deadline=10m", "deadline=10m runtime=9m"})
  void deadlineDoesNotProtectBorrowedCapacity(String tags) throws Exception {
    startClusterWithHistory();
    submitLargeJob(createSparkJob(tags.split(" ")));
    driver.runFor(30);

    assertThat(driver.endsWithin(submitEtl(createSparkJob("deadline=5m").withQueue("etl")), 300))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 140, 200})
  void admittedJobInItsLastWaveIsNotMadeLate(int secondsBeforeRival) throws Exception {
    startClusterWithHistory();
    assertThat(
            driver.endsWithin(
                driver.submit(
                    createSparkJob().withAppName("model"), new DynamicExecutors(4, 250, 20)),
                300))
        .isTrue();
    TestJob admitted =
        driver.submit(
            createSparkJob("deadline=450s").withAppName("model"), new DynamicExecutors(4, 250, 20));
    driver.runFor(secondsBeforeRival);

    submitEtl(createSparkJob("deadline=3m"));

    assertThat(driver.endsWithin(admitted, 450 - secondsBeforeRival)).isTrue();
  }

  @Test
  void oneWarningServesAllJobsAndBreaksNoGuarantee() throws Exception {
    startCluster(23, PREEMPTION);
    submitLargeJob(createSparkJob());
    driver.runFor(400);
    List<TestJob> jobs = new ArrayList<>();
    for (int index = 0; index < 6; index++) {
      jobs.add(
          driver.submit(
              createSparkJob("deadline=150s", "runtime=110s")
                  .withQueue("etl")
                  .withUser("user" + index),
              AmDriver.createTaskScript(2, 4, 100)));
    }

    driver.runFor(25);

    // Above its guarantee of 46 GB, the other queue has eight executors.
    assertThat(jobs).filteredOn(job -> job.getRunningContainers().size() == 2).hasSize(4);
    assertThat(getUsedGb("default")).isEqualTo(49);
  }

  @Test
  void nothingIsPreemptedForADeadlineAfterTwoFailedRuns() throws Exception {
    startCluster(23, PREEMPTION);
    TestJob large = submitLargeJob(createSparkJob());
    driver.runFor(400);
    List<Integer> lostCounts = new ArrayList<>();
    for (int attempt = 0; attempt < 3; attempt++) {
      int lostBefore = countLostContainers(large);
      TestJob job = driver.submit(createSparkJob("deadline=3m"), new DynamicExecutors(4, 600, 10));
      driver.runFor(60);
      lostCounts.add(countLostContainers(large) - lostBefore);
      cluster.getResourceManager().killApp(job.getApp().getApplicationId());
      driver.runFor(20);
    }

    assertThat(lostCounts.subList(0, 2)).allMatch(count -> count > 0);
    assertThat(lostCounts.getLast()).isZero();
  }
}
