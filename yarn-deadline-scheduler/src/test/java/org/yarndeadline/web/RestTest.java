package org.yarndeadline.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.regex.Pattern;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.server.resourcemanager.RMAuditLogger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.CapturedLog;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.testing.WebCluster.CallResult;

/** REST and metrics on a real ResourceManager with ACLs, which only {@code eve} administers. */
class RestTest {
  private static WebCluster web;
  private static TestCluster cluster;
  private static TestJob onTrackJob;
  private static TestJob unschedulableJob;
  private static TestJob otherUserJob;
  private static TestJob finishedJob;

  @BeforeAll
  static void startCluster() throws Exception {
    web =
        WebCluster.start(
            "hadoop.http.authentication.simple.anonymous.allowed=false",
            "hadoop.prometheus.endpoint.enabled=true",
            "yarn.acl.enable=true",
            "yarn.admin.acl=eve",
            "root.acl_administer_queue= ",
            "root.queues=default,etl",
            "root.default.capacity=50",
            "root.default.acl_administer_queue= ",
            "root.etl.capacity=50",
            "root.etl.acl_administer_queue=olga");
    cluster = web.cluster();
    String host = cluster.addNodes(2, 8).get(0).getNodeId().getHost();
    onTrackJob = cluster.startJob(cluster.newJob("deadline=1d").withAppName("R&D <report>"));
    unschedulableJob = cluster.startJob(cluster.newJob("deadline=2d"));
    otherUserJob = cluster.startJob(cluster.newJob().withUser("bob").withQueue("etl"));
    finishedJob = cluster.startJob(cluster.newJob("deadline=1h"));
    unschedulableJob.requestContainers(1, 12);
    onTrackJob.requestContainers(TestJob.createHostRequests(host, 1, 2));
    cluster.runFor(2);
    finishedJob.completeSuccessfully();
    cluster.runFor(2);
  }

  @AfterAll
  static void stopCluster() {
    web.close();
  }

  private static String getJobId(TestJob job) {
    return job.getApp().getApplicationId().toString();
  }

  @Test
  void onlyAnAdministratorReadsTheSchedulingSettings() throws Exception {
    JsonNode response = web.sendGet("eve", "configuration").parseJson();

    assertThat(response.findValuesAsText("key"))
        .contains("yarn.scheduler.capacity.root.etl.capacity", "yarn.scheduler.deadline.time-zone")
        .doesNotContain("yarn.admin.acl");
    assertThat(web.sendGet("ann", "configuration").code()).isEqualTo(403);
  }

  private static List<String> listJobIds(String user, String query) throws Exception {
    return web.sendGet(user, "jobs" + query).parseJson().findValuesAsText("id");
  }

  @Test
  void resourceManagerAuthenticationAppliesToBuiltInAndPluginPages() throws Exception {
    for (String path :
        List.of("/ws/v1/cluster/info", "/deadline", "/deadline/page.js", "/deadline/v1/jobs")) {
      assertThat(web.sendRequest("GET", path, "").code()).as(path).isEqualTo(401);
      assertThat(web.sendRequest("GET", path + "?user.name=ann", "").code())
          .as(path)
          .isEqualTo(200);
    }
  }

  @Test
  void jobListIsFilteredByAclsWithAtRiskJobsFirst() throws Exception {
    assertThat(listJobIds("ann", ""))
        .containsExactly(getJobId(unschedulableJob), getJobId(onTrackJob));
    assertThat(listJobIds("olga", "")).containsExactly(getJobId(otherUserJob));
    assertThat(listJobIds("eve", "")).hasSize(3);
    assertThat(listJobIds("ann", "?state=finished")).containsExactly(getJobId(finishedJob));
    assertThat(listJobIds("bob", "?state=finished")).isEmpty();
    assertThat(web.sendGet("bob", "jobs/" + getJobId(unschedulableJob)).code()).isEqualTo(403);
  }

  @Test
  void jobListSupportsFiltersAndLimit() throws Exception {
    assertThat(listJobIds("eve", "?queue=etl")).containsExactly(getJobId(otherUserJob));
    assertThat(listJobIds("eve", "?user=bob&queue=root")).containsExactly(getJobId(otherUserJob));
    assertThat(listJobIds("eve", "?verdict=At-Risk,late"))
        .containsExactly(getJobId(unschedulableJob));
    assertThat(listJobIds("eve", "?search=r%26d%20%3C")).containsExactly(getJobId(onTrackJob));
    assertThat(web.sendGet("eve", "jobs?limit=1").parseJson().get("total").asInt()).isEqualTo(3);
    assertThat(listJobIds("eve", "?limit=1")).containsExactly(getJobId(unschedulableJob));
  }

  @Test
  @Timeout(120)
  void readEndpointsRespondWhileSchedulerLockIsHeld() throws Exception {
    Lock lock = (Lock) FieldUtils.readField(cluster.getScheduler(), "writeLock", true);
    lock.lock();
    try {
      JsonNode wait =
          web.sendGet("ann", "jobs/" + getJobId(unschedulableJob)).parseJson().get("wait");
      assertThat(wait.get("reason").asText()).isEqualTo("fits_no_node");
      assertThat(wait.get("asked").asLong()).isEqualTo(12_288);
      assertThat(wait.get("limit").asLong()).isEqualTo(8_192);
      assertThat(listJobIds("olga", "")).hasSize(1);
      assertThat(web.sendGet("ann", "queues").parseJson().findValuesAsText("usedMb"))
          .containsExactly("4096", "1024");
      assertThat(web.sendGet("ann", "nodes").parseJson().findValuesAsText("speed"))
          .containsExactly("1.0", "1.0");
      assertThat(web.sendGet("ann", "rounds").parseJson().findValuesAsText("grants")).contains("2");
    } finally {
      lock.unlock();
    }
  }

  @Test
  void ownerAndQueueAdminMayChangeDeadlineAndEachAttemptIsAudited() throws Exception {
    try (CapturedLog audit = new CapturedLog(RMAuditLogger.class.getName())) {
      assertThat(web.setDeadline("ann", otherUserJob, "1h").code()).isEqualTo(403);
      assertThat(
              web.setDeadline("bob", otherUserJob, "2099-01-02 06:00")
                  .parseJson()
                  .get("deadline")
                  .asText())
          .isEqualTo("2099-01-02T06:00:00Z");
      cluster.runFor(1);
      assertThat(
              web.sendGet("bob", "jobs/" + getJobId(otherUserJob))
                  .parseJson()
                  .at("/order/standing")
                  .asText())
          .isEqualTo("on_track");
      assertThat(
              web.setDeadline("bob", otherUserJob, "Now + 1h").parseJson().get("deadline").asText())
          .isEqualTo(Instant.ofEpochSecond(cluster.getClock().getTime() / 1000 + 3_600).toString());
      assertThat(
              web.callApi("olga", "DELETE", "jobs/" + getJobId(otherUserJob) + "/deadline", "")
                  .code())
          .isEqualTo(200);
      cluster.runFor(1);
      assertThat(otherUserJob.getApp().getDiagnostics()).startsWith("No deadline.");

      List<String> lines =
          audit.getLines().stream()
              .filter(line -> line.contains("Update Application Deadline"))
              .toList();
      assertThat(lines).hasSize(4).allMatch(line -> line.contains(getJobId(otherUserJob)));
      assertThat(lines.get(0)).contains("USER=ann", "RESULT=FAILURE");
      assertThat(lines.get(1)).contains("USER=bob", "to 2099-01-02T06:00:00Z", "RESULT=SUCCESS");
      assertThat(lines.get(3)).contains("USER=olga", "to none");
    }
  }

  @Test
  void deadlineChangesAreRateLimitedPerUser() throws Exception {
    for (int change = 0; change < 120; change++) {
      assertThat(web.setDeadline("eve", onTrackJob, "1d").code()).isEqualTo(200);
    }
    assertThat(web.setDeadline("eve", onTrackJob, "1d").code()).isEqualTo(429);
    assertThat(web.setDeadline("ann", onTrackJob, "1d").code()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "a%26b", "a@b@c", "a/b/c@d", "@", "a@", "@b", "a/@b", "a@b/c", "a@b@c%0Ad"})
  void aMalformedUserNameIsABadRequestOnEveryPath(String user) throws Exception {
    for (String path :
        List.of("jobs", "queues", "nodes", "rounds", "jobs/" + getJobId(onTrackJob))) {
      CallResult response = web.sendGet(user, path);
      assertThat(response.code()).as(response.text()).isEqualTo(400);
      assertThat(response.parseJson().path("error").asText()).contains("user name");
    }
    assertThat(web.setDeadline(user, onTrackJob, "1h").code()).isEqualTo(400);
  }

  @ParameterizedTest
  @ValueSource(strings = {"%20", "a%0Ab", "a%22b", "a@B.ORG", "a/b", "%C3%A9", "%FF"})
  void unusualUserNameCausesNoServerErrorAndCannotChangeJob(String user) throws Exception {
    CallResult listing = web.sendGet(user, "jobs");
    assertThat(listing.code()).as(listing.text()).isLessThan(500);
    assertThat(web.setDeadline(user, onTrackJob, "1h").code()).isBetween(400, 403);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET    | jobs?limit=-1          | ''                  | 400 | limit
          GET    | jobs?verdict=fine      | ''                  | 400 | at_risk
          GET    | jobs/seven             | ''                  | 400 | not an application id
          GET    | jobs/application_1_99  | ''                  | 404 | does not know
          GET    | job                    | ''                  | 404 | jobs/ID
          POST   | jobs                   | ''                  | 405 | only GET
          GET    | jobs/LIVE/deadline     | ''                  | 405 | PUT
          PUT    | jobs/LIVE/deadline     | 2h                  | 400 | must be JSON
          PUT    | jobs/LIVE/deadline     | ''                  | 400 | must be JSON
          PUT    | jobs/LIVE/deadline     | {"deadline": 30}    | 400 | 2h30m
          PUT    | jobs/LIVE/deadline     | {"deadline": "now"} | 400 | must follow now
          PUT    | jobs/LIVE/deadline     | {"deadline": "3:00:00"} | 400 | or a time of day, so
          GET    | jobs/application_1_9999999999 | ''           | 400 | not an application id
          GET    | jobs/application_      | ''                  | 400 | not an application id
          PUT    | jobs/LIVE/deadline     | LONG                | 413 | 1024
          PUT    | jobs/ENDED/deadline    | {"deadline": "2h"}  | 409 | finished
          """)
  void invalidRequestReturnsCauseAndHasNoEffect(
      String method, String path, String body, int expectedStatus, String expectedMessage)
      throws Exception {
    CallResult response =
        web.callApi(
            "ann",
            method,
            path.replace("LIVE", getJobId(unschedulableJob))
                .replace("ENDED", getJobId(finishedJob)),
            body.replace("LONG", " ".repeat(2_000)));
    assertThat(response.code()).isEqualTo(expectedStatus);
    assertThat(response.parseJson().get("error").asText()).contains(expectedMessage);
    assertThat(
            web.sendGet("ann", "jobs/" + getJobId(unschedulableJob))
                .parseJson()
                .get("deadlineSource")
                .asText())
        .isEqualTo("tag");
  }

  @Test
  void metricsAreExportedToJmxAndPrometheusWithAlertRuleNames() throws Exception {
    String prometheus = web.sendRequest("GET", "/prom?user.name=eve", "").text();
    assertThat(prometheus)
        .containsPattern("deadline_queue_jobs_at_risk\\{.*queue=\"root.default\".*} 1\n")
        .containsPattern("deadline_queue_deadlines_met\\{.*queue=\"root.default\".*} 1\n")
        .containsPattern("deadline_scheduler_node_local_grants\\{.*} 2\n")
        .containsPattern("deadline_scheduler_predictions\\{.*} 1\n");
    List<String> names =
        Pattern.compile("deadline_(queue|scheduler)_\\w+")
            .matcher(Files.readString(Path.of("../conf/prometheus-alerts.yml")))
            .results()
            .map(name -> name.group() + "{")
            .toList();
    assertThat(names).isNotEmpty();
    assertThat(prometheus).contains(names);

    String query = "Hadoop:service=*,name=DeadlineScheduler,queue=root.default";
    assertThat(
            web.sendRequest("GET", "/jmx?user.name=eve&qry=" + query, "")
                .parseJson()
                .findValuesAsText("JobsStuck"))
        .containsExactly("1");
  }
}
