package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.forecast.DeadlineStatus;
import org.yarndeadline.forecast.FinishEstimate;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.forecast.WaitReason;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/** Tests what every forecast must satisfy, in a real ResourceManager. */
class ForecastPropertiesTest {
  @AutoClose private WebCluster web;
  private TestCluster cluster;
  private AmDriver driver;

  private void startCluster() throws Exception {
    web = WebCluster.start();
    cluster = web.cluster();
    cluster.addNodes(4, 21);
    driver = new AmDriver(cluster);
  }

  @ParameterizedTest
  @CsvSource({"SPARK, 1", "MAPREDUCE, 3", "SPARK, 3"})
  void onAnIdleClusterAForecastDoesNotDependOnTheDeadline(String type, int stageCount)
      throws Exception {
    List<Long> predictedSeconds = new ArrayList<>();
    long actualSeconds = 0;
    for (String deadline : List.of("70s", "8h")) {
      startCluster();
      actualSeconds = runStages(type, stageCount, "pipeline-run=1", "deadline=10m");
      cluster.getClock().tickSec(2_000);
      driver.runFor(3);
      long startMs = cluster.getClock().getTime();
      TestJob first = submitStage(type, 0, "pipeline-run=2", "deadline=" + deadline);
      driver.runFor(10);
      predictedSeconds.add((first.getForecast().run().finishMs().orElseThrow() - startMs) / 1000);
      web.close();
    }

    assertThat(predictedSeconds).containsOnly(predictedSeconds.getFirst());
    assertThat(predictedSeconds.getFirst()).isCloseTo(actualSeconds, within(actualSeconds / 2));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void everyInterfaceShowsOneConsistentForecast(long seed) throws Exception {
    startCluster();
    Random random = new Random(seed);
    List<TestJob> jobs = new ArrayList<>();
    for (int step = 0; step < 16; step++) {
      jobs.add(
          driver.submit(
              cluster
                  .newJob("deadline=" + (30 + random.nextInt(400)) + "s")
                  .withAppType(random.nextBoolean() ? "SPARK" : "MAPREDUCE"),
              AmDriver.createTaskScript(1 + random.nextInt(30), 4, 10 + random.nextInt(60))));
      driver.runFor(5 + random.nextInt(20));
      for (TestJob job : jobs) {
        JobForecast forecast = job.getForecast();
        // YARN clears the diagnostics when it launches an AM.
        if (forecast != null
            && !job.getApp().isAppInCompletedStates()
            && !job.getStatus().isEmpty()) {
          assertConsistent(job, forecast, /* runsCommand= */ step % 8 == 0);
        }
      }
    }
  }

  @Test
  void waitBehindExecutorsOfUnknownDurationWidensTheRangeAndNamesTheCause() throws Exception {
    startCluster();
    TestJob large =
        driver.submit(
            cluster.newJob().withUser("bob").withAppType("SPARK"),
            AmDriver.createTaskScript(20, 4, 1_000_000));
    driver.runFor(600);
    List<TestJob> waitingJobs = new ArrayList<>();
    for (int count = 0; count < 20; count++) {
      waitingJobs.add(
          cluster.submitJob(
              cluster.newJob("deadline=10m").withResource(Resource.newInstance(2048, 1))));
    }

    driver.runFor(10);

    long nowMs = cluster.getClock().getTime();
    assertThat(waitingJobs)
        .map(TestJob::getForecast)
        .allSatisfy(forecast -> {
          FinishEstimate estimate = forecast.finishEstimate();
          assertThat(estimate.finishMs() - estimate.startMs()).isGreaterThan(10_000);
          assertThat(estimate.latestMs() - nowMs)
              .isGreaterThan(5 * (estimate.earliestMs() - nowMs));
          assertThat(forecast.waitStatus().reason())
              .isIn(WaitReason.CLUSTER_FULL, WaitReason.JOBS_AHEAD);
          assertThat(forecast.blockingJobId())
              .isEqualTo(large.getApp().getApplicationId().toString());
        });
  }

  @Test
  void manualListsEveryCode() throws Exception {
    String manual =
        Files.readString(Path.of("../docs/late.md"))
            + Files.readString(Path.of("../docs/reference.md"));

    assertThat(
            Stream.of(
                    Stream.of(WaitReason.values()).map(WaitReason::getCode),
                    Stream.of(Estimate.Basis.values()).map(TextFormat::toCode),
                    Stream.of("failed", "ran_longer", "submitted_too_late", "unknown"))
                .flatMap(codes -> codes))
        .allSatisfy(code -> assertThat(manual).contains("`" + code + "`"));
  }

  private void assertConsistent(TestJob job, JobForecast forecast, boolean runsCommand)
      throws Exception {
    FinishEstimate estimate = forecast.finishEstimate();
    assertThat(estimate.finishMs()).isBetween(estimate.earliestMs(), estimate.latestMs());
    assertThat(estimate.finishMs()).isGreaterThan(estimate.startMs());
    assertThat(estimate.latestMs()).isGreaterThan(estimate.earliestMs());
    if (estimate.finishMs() > forecast.details().deadline().atMs()) {
      assertThat(forecast.deadlineStatus()).isNotEqualTo(DeadlineStatus.ON_TRACK);
    }
    JsonNode json = web.sendGet("ann", "jobs/" + forecast.id()).parseJson();
    String verdict = json.get("verdict").asText().replace('_', ' ');
    String finish = json.at("/prediction/finish").asText();
    long percent = Math.round(100 * json.get("missProbability").asDouble());
    assertThat(job.getStatus()).contains(": " + verdict + ". Predicted finish " + finish);
    assertThat(job.getStatus().contains("Chance of a miss " + percent + "%"))
        .isEqualTo(percent < 100);
    if (runsCommand) {
      assertThat(WebCluster.runCommand("explain", forecast.id(), "--rm", web.url()).text())
          .contains(verdict, finish, " " + percent + "%");
    }
  }

  private long runStages(String type, int stageCount, String... tags) throws Exception {
    long startMs = cluster.getClock().getTime();
    for (int stage = 0; stage < stageCount; stage++) {
      assertThat(driver.endsWithin(submitStage(type, stage, tags), 200)).isTrue();
    }
    return (cluster.getClock().getTime() - startMs) / 1000;
  }

  private TestJob submitStage(String type, int stage, String... tags) throws Exception {
    return driver.submit(
        cluster
            .newJob(
                Stream.concat(Stream.of("pipeline=orders"), Stream.of(tags)).toArray(String[]::new))
            .withAppType(type)
            .withAppName("stage" + stage),
        AmDriver.createTaskScript(8, 2, 60));
  }
}
