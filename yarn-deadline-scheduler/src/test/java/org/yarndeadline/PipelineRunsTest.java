package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.DynamicExecutors;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/**
 * Tests pipelines and recurring jobs in a real ResourceManager, including their status, REST and
 * CLI output.
 */
class PipelineRunsTest {
  private static final List<String> STAGES = List.of("extract", "join", "load");

  @AutoClose private WebCluster web;
  private TestCluster cluster;
  private AmDriver driver;

  /** Starts a cluster that fits twenty 4 GB executors and four AMs. */
  private void startCluster(String... settings) throws Exception {
    web = WebCluster.start(settings);
    cluster = web.cluster();
    cluster.addNodes(4, 21);
    driver = new AmDriver(cluster);
  }

  @AfterEach
  void assertNoSchedulerExceptions() {
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
  }

  private MockRMAppSubmissionData.Builder createSparkJob(String name, String... tags)
      throws Exception {
    return cluster.newJob(tags).withAppType("SPARK").withAppName(name);
  }

  private TestJob submitHighDemandJob(int taskSeconds, String type) throws Exception {
    return driver.submit(
        cluster.newJob().withUser("bob").withAppType(type).withAppName("ad hoc"),
        AmDriver.createTaskScript(5_000, 4, taskSeconds));
  }

  /** Submits a pipeline stage that runs ten executors for one minute. */
  private TestJob submitStage(String name, long deadlineMs) throws Exception {
    return driver.submit(
        createSparkJob(name, "pipeline=billing", "deadline=" + Instant.ofEpochMilli(deadlineMs)),
        new DynamicExecutors(4, 30, 10, 10));
  }

  private long computeFutureTimeMs(int seconds) {
    return cluster.getClock().getTime() + 1000L * seconds;
  }

  private void runStages(List<String> names, long deadlineMs) throws Exception {
    for (String name : names) {
      assertThat(driver.endsWithin(submitStage(name, deadlineMs), 600)).as(name).isTrue();
      driver.runFor(3);
    }
  }

  private JsonNode getRunsVisibleTo(String user) throws Exception {
    return web.sendGet(user, "pipelines").parseJson().get("pipelines");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void earlyStagesAccountForRuntimeOfLaterStages(int previousRunCount) throws Exception {
    startCluster();
    for (int run = 0; run < previousRunCount; run++) {
      runStages(STAGES, computeFutureTimeMs(400));
    }
    // Each of these jobs is shorter than a stage, so it would be backfilled into the stage's slack.
    for (int job = 0; job < 3; job++) {
      driver.submit(
          cluster.newJob("runtime=20s").withUser("bob").withAppType("MAPREDUCE"),
          AmDriver.createTaskScript(300, 4, 10));
    }
    driver.runFor(10);
    long deadlineMs = computeFutureTimeMs(330);

    runStages(STAGES, deadlineMs);

    assertThat(cluster.getClock().getTime()).isLessThan(deadlineMs);
  }

  @Test
  void reservesCapacityForLaterStagesAgainstLongRunningJob() throws Exception {
    startCluster();
    runStages(STAGES, computeFutureTimeMs(400));
    long deadlineMs = computeFutureTimeMs(400);
    TestJob first = submitStage("extract", deadlineMs);
    driver.runFor(10);

    TestJob longRunningJob = submitHighDemandJob(1_000_000, "SPARK");
    assertThat(driver.endsWithin(first, 200)).isTrue();
    driver.runFor(3);
    runStages(STAGES.subList(1, 3), deadlineMs);

    assertThat(cluster.getClock().getTime()).isLessThan(deadlineMs);
    assertThat(longRunningJob.getRunningContainers().size()).isGreaterThanOrEqualTo(8);
  }

  @Test
  void earlyStageInheritsRunRiskAndRunIsVisibleOnlyToAuthorizedUsers() throws Exception {
    startCluster(
        "yarn.acl.enable=true",
        "yarn.admin.acl=eve",
        "root.acl_administer_queue= ",
        "root.default.acl_administer_queue= ");
    runStages(STAGES, computeFutureTimeMs(400));

    TestJob first = submitStage("extract", computeFutureTimeMs(150));
    driver.runFor(12);

    assertThat(first.getStatus())
        .contains(": at risk.", "Pipeline billing: at risk", "waits on stage extract");
    JsonNode run = getRunsVisibleTo("ann").get(0);
    assertThat(run.get("verdict").asText()).isEqualTo("at_risk");
    assertThat(run.get("stages").findValuesAsText("status"))
        .containsExactly("running", "expected", "expected");
    assertThat(getRunsVisibleTo("ann").get(1).get("verdict").asText()).isEqualTo("met");
    assertThat(getRunsVisibleTo("eve")).hasSize(2);
    assertThat(getRunsVisibleTo("bob")).isEmpty();
    assertThat(web.sendGet("ann", "plan").text())
        .contains(first.getApp().getApplicationId().toString());
    assertThat(web.sendGet("bob", "plan").text())
        .contains("root.default")
        .doesNotContain("billing", "application_");
  }

  @Test
  void commandsShowPipelineRunOfStage() throws Exception {
    startCluster();
    runStages(STAGES, computeFutureTimeMs(400));
    TestJob first = submitStage("extract", computeFutureTimeMs(150));
    driver.runFor(12);

    assertThat(
            WebCluster.runCommand(
                    "explain", first.getApp().getApplicationId().toString(), "--rm", web.url())
                .text())
        .containsPattern("Pipeline +billing: at risk, should end at .*, waits on stage extract");
    assertThat(WebCluster.runCommand("status", "--rm", web.url()).text())
        .contains("PIPELINE", "billing: at risk");
  }

  /** Runs a job every five minutes, three times, and stops a minute before the fourth. */
  private void runRecurringJob() throws Exception {
    for (int run = 0; run < 3; run++) {
      submitReport();
      driver.runFor(run < 2 ? 300 : 240);
    }
  }

  private TestJob submitReport() throws Exception {
    return driver.submit(
        createSparkJob("report", "deadline=100s"), new DynamicExecutors(4, 30, 8, 8));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reservesCapacityForRecurringJobUnlessDisabled(boolean reserveAhead) throws Exception {
    startCluster("deadline.reserve-ahead=" + reserveAhead);
    runRecurringJob();

    TestJob longRunningJob = submitHighDemandJob(1_000_000, "SPARK");
    driver.runFor(60);

    assertThat(longRunningJob.getStatus().contains("is reserved for deadline jobs"))
        .as(longRunningJob.getStatus())
        .isEqualTo(reserveAhead);
    assertThat(longRunningJob.getRunningContainers().size()).isGreaterThanOrEqualTo(10);
    assertThat(driver.endsWithin(submitReport(), 100)).isEqualTo(reserveAhead);
  }

  @Test
  void declaredScheduleReservesCapacityAfterOneRunUntilItIsRemoved() throws Exception {
    String[] rule = {
      "deadline.rules=Reports",
      "deadline.rule.reports.name=report",
      "deadline.rule.reports.runtime=1m"
    };
    startCluster(rule);
    assertThat(driver.endsWithin(submitReport(), 100)).isTrue();
    ZonedDateTime next =
        Instant.ofEpochMilli(computeFutureTimeMs(3_000)).atZone(ZoneId.of("Asia/Tokyo"));

    cluster.refreshConfiguration(
        "deadline.rule.reports.schedule=%d %d * * * Asia/Tokyo"
            .formatted(next.getMinute(), next.getHour()));
    driver.runFor(5);

    JsonNode reservation =
        web.sendGet("ann", "plan").parseJson().at("/partitions/0/reservations/0");
    assertThat(reservation.path("expected").asText()).isEqualTo("report");
    assertThat(Instant.parse(reservation.get("start").asText()))
        .isBetween(next.toInstant().minusSeconds(400), next.toInstant());
    cluster.refreshConfiguration();
    driver.runFor(5);
    assertThat(web.sendGet("ann", "plan").text()).doesNotContain("expected_run");
  }

  @Test
  void shortTasksBackfillReservedCapacity() throws Exception {
    startCluster();
    runRecurringJob();

    TestJob shortTaskJob = submitHighDemandJob(5, "MAPREDUCE");
    driver.runFor(40);

    assertThat(shortTaskJob.getAllocatedContainers().size()).isGreaterThanOrEqualTo(20 * 3);
  }

  @Test
  void reservedCapacityIsReleasedWhenJobStopsRecurring() throws Exception {
    startCluster();
    runRecurringJob();
    TestJob longRunningJob = submitHighDemandJob(1_000_000, "SPARK");

    driver.runFor(60 + 2 * 300 + 60);

    assertThat(longRunningJob.getRunningContainers().size()).isGreaterThanOrEqualTo(16);
  }
}
