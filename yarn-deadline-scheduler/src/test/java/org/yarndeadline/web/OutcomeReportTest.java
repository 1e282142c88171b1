package org.yarndeadline.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.test.MetricsAsserts;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.CapturedLog;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.yarn.report.StoredInstant;

/** Tests the outcomes of finished jobs through the REST API and the CLI. */
class OutcomeReportTest {
  private static final String DEFAULT_PATH = "deadline.history.path=";

  @TempDir Path tempDirectory;
  private WebCluster web;
  private TestCluster cluster;
  private AmDriver driver;

  private void startCluster(String... settings) throws Exception {
    web =
        WebCluster.start(
            Stream.concat(
                    Stream.of(DEFAULT_PATH, "hadoop.tmp.dir=" + tempDirectory), Stream.of(settings))
                .toArray(String[]::new));
    cluster = web.cluster();
    cluster.addNodes(2, 8);
    driver = new AmDriver(cluster);
  }

  @AfterEach
  void stopCluster() {
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
    web.close();
  }

  @Test
  void missOnFullClusterIsExplainedAfterRestartWithDefaultSettings() throws Exception {
    startCluster();
    TestJob blockingJob =
        driver.submit(
            cluster.newJob().withUser("bob").withAppType("SPARK"),
            AmDriver.createTaskScript(14, 1, 200));
    driver.runFor(5);
    TestJob lateJob =
        runJob(
            cluster.newJob("deadline=3m").withAppName("=cmd|billing"),
            AmDriver.createTaskScript(8, 1, 30));
    stopCluster();
    startCluster();

    JsonNode missAnalysis = getOutcome(lateJob).path("why");
    assertThat(missAnalysis.path("cause").asText()).isEqualTo("cluster_full");
    assertThat(missAnalysis.path("lostMs").asLong()).isBetween(180_000L, 210_000L);
    assertThat(missAnalysis.path("preemptionWouldHaveSaved").asBoolean()).isTrue();
    assertThat(missAnalysis.at("/holders/0/application").asText()).isEqualTo(getJobId(blockingJob));
    assertThat(runCommand("explain", getJobId(lateJob)))
        .contains(
            "Late by",
            "for resources in a full cluster",
            getJobId(blockingJob) + " in root.default");
    cluster.getClock().tickSec(600);
    assertThat(runCommand("report", "--by", "Queue, cause"))
        .containsPattern("queue +root.default +0 +1 +0 ")
        .containsPattern("cause +cluster_full +0 +1")
        .contains("would probably have saved 1");
    assertThat(tempDirectory.resolve("yarn/deadline/history.json"))
        .content()
        .contains("\"ALWAYS\"");
  }

  @Test
  void outcomeRecordsThePriorityAndContainersThatAReplayNeeds() throws Exception {
    startCluster();
    TestJob job = cluster.startJob(cluster.newJob().withAppPriority(Priority.newInstance(3)));
    job.requestContainers(2, 2);
    cluster.runFor(3);
    job.finishContainers(2);
    job.completeSuccessfully();

    JsonNode outcome = getOutcome(job);

    assertThat(outcome.path("priority").asInt()).isEqualTo(3);
    assertThat(outcome.path("containers").toString())
        .isEqualTo("{\"amMemoryMb\":1024,\"workerCount\":2,\"workerMemoryMb\":4096}");
  }

  @Test
  void preemptedContainersAreCountedOnceInMetricsAndOutcomes() throws Exception {
    startCluster();
    TestJob job = cluster.startJob(cluster.newJob("deadline=1h"));
    TestJob unaffectedJob = cluster.startJob(cluster.newJob());
    job.requestContainers(4, 2);
    cluster.runFor(3);
    DeadlineScheduler scheduler = cluster.getScheduler();
    List<Container> containers = job.getRunningContainers();
    List<RMContainer> victims =
        List.of(
            scheduler.getRMContainer(containers.get(0).getId()),
            scheduler.getRMContainer(containers.get(1).getId()),
            addOpportunisticContainer(containers.get(0)));
    RMContainer failedContainer = scheduler.getRMContainer(containers.get(2).getId());

    cluster.finishContainers(containers.subList(0, 1), ContainerExitStatus.PREEMPTED);
    cluster.finishContainers(containers.subList(2, 3), ContainerExitStatus.ABORTED);
    scheduler.markContainerForKillable(failedContainer);
    victims.forEach(scheduler::markContainerForKillable);
    victims.forEach(scheduler::markContainerForKillable);

    long expectedMemorySeconds =
        victims.stream()
            .mapToLong(victim -> 2048 * (victim.getFinishTime() - victim.getCreationTime()) / 1000)
            .sum();
    MetricsRecordBuilder metrics =
        MetricsAsserts.getMetrics("DeadlineScheduler,queue=root.default");
    MetricsAsserts.assertCounter("PreemptedContainers", 3L, metrics);
    MetricsAsserts.assertCounter("LostMemorySeconds", expectedMemorySeconds, metrics);
    String expectedFields =
        "\"preemptedContainers\":3,\"lostMemorySeconds\":" + expectedMemorySeconds + ",";
    try (CapturedLog log = new CapturedLog(OutcomeLog.LOGGER_NAME)) {
      job.completeSuccessfully();
      assertThat(log.getLines()).singleElement().asString().contains(expectedFields);
    }
    unaffectedJob.completeSuccessfully();
    stopCluster();
    startCluster();

    assertThat(getOutcome(job).toString()).contains(expectedFields);
    assertThat(runCommand("explain", getJobId(job))).containsPattern("Preempted:? +3 containers");
    assertThat(getOutcome(unaffectedJob).path("preemptedContainers").asLong(-1)).isZero();
    assertThat(runCommand("explain", getJobId(unaffectedJob))).doesNotContain("Preempted");
  }

  /** Adds an acquired opportunistic container with the job, node and size of {@code template}. */
  private RMContainer addOpportunisticContainer(Container template) {
    Container container =
        Container.newInstance(
            ContainerId.newContainerId(template.getId().getApplicationAttemptId(), 1000),
            template.getNodeId(),
            template.getNodeHttpAddress(),
            template.getResource(),
            template.getPriority(),
            null,
            ExecutionType.OPPORTUNISTIC);
    RMContainer added =
        SchedulerUtils.createOpportunisticRmContainer(
            cluster.getResourceManager().getRMContext(),
            container,
            /* isRemotelyAllocated= */ false);
    added.handle(new RMContainerEvent(container.getId(), RMContainerEventType.ACQUIRED));
    return added;
  }

  @Test
  void missWithoutWaitingIsAttributedToRuntimeOrLateSubmission() throws Exception {
    startCluster();
    TestJob typicalJob =
        runJob(
            cluster.newJob("deadline=3m").withAppName("rollup"),
            AmDriver.createTaskScript(4, 1, 30));
    TestJob longerJob =
        runJob(
            cluster.newJob("deadline=2m").withAppName("rollup"),
            AmDriver.createTaskScript(4, 1, 150));
    TestJob shortDeadlineJob =
        runJob(
            cluster.newJob("deadline=20s").withAppName("rollup"),
            AmDriver.createTaskScript(4, 1, 30));

    assertThat(
            Stream.of(getOutcome(typicalJob), getOutcome(longerJob), getOutcome(shortDeadlineJob)))
        .map(job -> job.path("verdict").asText() + " " + job.at("/why/cause").asText())
        .containsExactly("met null", "late ran_longer", "late submitted_too_late");
    assertThat(getOutcome(longerJob).at("/why/preemptionWouldHaveSaved").asBoolean(true)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"50, none, late", "50, 2h, late", "10, none, no_deadline", "10, 2h, met"})
  void expiredDeadlineRemainsMissedAfterChange(
      int afterSeconds, String newDeadline, String expectedStatus) throws Exception {
    startCluster();
    TestJob job =
        driver.submit(cluster.newJob("deadline=30s"), AmDriver.createTaskScript(2, 1, 60));
    driver.runFor(afterSeconds);
    assertThat(web.setDeadline("ann", job, newDeadline).code()).isEqualTo(200);
    assertThat(driver.endsWithin(job, 100)).isTrue();

    assertThat(getOutcome(job).path("verdict").asText()).isEqualTo(expectedStatus);
    assertThat(StoredInstant.MISSED.readFrom(job.getApp()).isPresent())
        .isEqualTo(expectedStatus.equals("late"));
  }

  @Test
  void aRunIsRecordedOnceAndSoonAfterItsLastKnownStage() throws Exception {
    startCluster();
    for (int night = 0; night < 2; night++) {
      for (String stage : List.of("extract", "load")) {
        runJob(
            cluster
                .newJob(
                    "pipeline=billing",
                    "pipeline-run=" + night,
                    "deadline=" + (night == 0 ? "5m" : "30s"))
                .withAppName(stage),
            AmDriver.createTaskScript(2, 1, 20));
      }
      cluster.getClock().tickSec(night == 0 ? 900 : 60);
      cluster.runFor(3);
    }
    String expectedRow = "pipeline,billing,1,1,0,0,50.0,";
    assertThat(runCommand("report", "--csv")).contains(expectedRow);

    cluster.getClock().tickSec(3_600);
    cluster.runFor(3);
    assertThat(web.sendGet("ann", "outcomes?format=csv&by=pipeline").text()).contains(expectedRow);
  }

  @Test
  void aclsApplyToOutcomesOfEvictedApplications() throws Exception {
    String[] acls = {
      "yarn.acl.enable=true",
      "yarn.admin.acl=root,ops",
      "root.acl_administer_queue= ",
      "root.default.acl_administer_queue=lead"
    };
    startCluster(acls);
    TestJob job =
        runJob(
            cluster
                .newJob("deadline=5s")
                .withUser("=ann")
                .withAcls(Map.of(ApplicationAccessType.VIEW_APP, "friend")),
            AmDriver.createTaskScript(1, 1, 10));
    stopCluster();
    startCluster(acls);
    cluster.getClock().tickSec(600);

    for (String user : List.of("ops", "lead", "friend", "stranger")) {
      boolean canView = !user.equals("stranger");
      assertThat(web.sendGet(user, "outcomes").parseJson().at("/jobs/late").asInt())
          .as(user)
          .isEqualTo(canView ? 1 : 0);
      assertThat(web.sendGet(user, "jobs/" + getJobId(job)).code())
          .as(user)
          .isEqualTo(canView ? 200 : 403);
    }
    assertThat(web.sendGet("ops", "outcomes?format=csv").text()).contains("user,'=ann,");
    assertThat(web.sendGet("ops", "outcomes").text()).doesNotContain("friend");
  }

  @Test
  void suggestedRulesAreValidConfigurationAndApplyToNextRun() throws Exception {
    startCluster();
    assertThat(runCommand("suggest")).contains("No job or pipeline");
    for (int hour = 10; hour < 13; hour++) {
      runJob(
          cluster.newJob().withAppName("<clicks> & views " + hour),
          AmDriver.createTaskScript(2, 1, 20));
    }
    Configuration suggestedConf = new Configuration(false);
    suggestedConf.addResource(
        new ByteArrayInputStream(
            ("<configuration>" + runCommand("suggest") + "</configuration>").getBytes(UTF_8)));
    List<String> settings = new ArrayList<>();
    suggestedConf.forEach(setting -> settings.add(setting.getKey() + "=" + setting.getValue()));

    cluster.refreshConfiguration(settings.toArray(String[]::new));
    TestJob next = cluster.startJob(cluster.newJob().withAppName("<clicks> & views 13"));
    cluster.runFor(2);

    assertThat(next.getStatus()).contains("on track", "from the rule clicks-views");
  }

  @Test
  void parsesCommonPeriodFormatsAndRejectsInvalidQueries() throws Exception {
    startCluster();
    for (String from :
        List.of("2027-01-02", "2027/1/2", "2027-01-02T00:00Z", "2027-01-02%2000:00")) {
      assertThat(web.sendGet("ann", "outcomes?to=2027-01-03&from=" + from).text())
          .contains("\"from\":\"2027-01-02T00:00:00Z\"", "\"to\":\"2027-01-03T23:59:59Z\"");
    }
    assertThat(web.sendGet("ann", "outcomes?from=2%20Days%20ago").code()).isEqualTo(200);
    for (String invalidQuery :
        List.of(
            "from=lately",
            "from=2027-02-30",
            "from=1h&to=2h",
            "format=xls",
            "format=csv&by=node")) {
      assertThat(web.sendGet("ann", "outcomes?" + invalidQuery).code())
          .as(invalidQuery)
          .isEqualTo(400);
    }
  }

  private TestJob runJob(MockRMAppSubmissionData.Builder job, AmDriver.AmScript script)
      throws Exception {
    TestJob submitted = driver.submit(job, script);
    assertThat(driver.endsWithin(submitted, 400)).isTrue();
    cluster.runFor(1);
    return submitted;
  }

  private JsonNode getOutcome(TestJob job) throws Exception {
    return web.sendGet("ann", "jobs/" + getJobId(job)).parseJson();
  }

  private String runCommand(String... args) {
    WebCluster.CallResult response =
        WebCluster.runCommand(
            Stream.concat(Stream.of(args), Stream.of("--rm", web.url())).toArray(String[]::new));
    assertThat(response.code()).as(response.text()).isZero();
    return response.text();
  }

  private static String getJobId(TestJob job) {
    return job.getApp().getApplicationId().toString();
  }
}
