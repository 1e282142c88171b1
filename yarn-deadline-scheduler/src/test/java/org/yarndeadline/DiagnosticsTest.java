package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.List;
import org.apache.hadoop.test.GenericTestUtils;
import org.junit.jupiter.api.Test;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.testing.CapturedLog;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/**
 * Tests the status line in application diagnostics and the outcome log line, in a real
 * ResourceManager.
 */
class DiagnosticsTest extends ClusterTestBase {

  private static String getStatusLine(TestJob job) {
    return job.getStatus().replaceFirst(" See http\\S+$", "");
  }

  private static String formatTimeAfterSubmission(TestJob job, long seconds) {
    return Instant.ofEpochSecond(job.getApp().getSubmitTime() / 1000 + seconds).toString();
  }

  @Test
  void statusLineShowsDeadlineAndIsClearedOnCompletion() throws Exception {
    cluster = new TestCluster("deadline.time-zone=Europe/Berlin");
    cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=2099-01-02 06:00"));
    TestJob killed = cluster.startJob(cluster.newJob());
    TestJob pastDeadline = cluster.startJob(cluster.newJob("deadline=2001-01-01 00:00"));
    cluster.runFor(1);
    assertThat(getStatusLine(job))
        .startsWith("Deadline 2099-01-02T06:00:00+01:00: on track. Predicted finish 20")
        .contains("80% range")
        .doesNotContain("Waiting");
    assertThat(getStatusLine(killed)).startsWith("No deadline. Predicted finish");
    assertThat(getStatusLine(pastDeadline)).contains(": hopeless.");

    job.getAm().unregisterAppAttempt();
    cluster.getResourceManager().killApp(killed.getApp().getApplicationId());
    cluster.runFor(2);
    assertThat(getStatusLine(job)).isEmpty();
    assertThat(getStatusLine(killed)).doesNotContain("deadline");
    assertThat(killed.getApp().getCurrentAppAttempt().getDiagnostics()).doesNotContain("deadline");
  }

  @Test
  void reportsQueueAndUserLimitsWithValues() throws Exception {
    cluster = createUserLimitedTwoQueueCluster("root.etl.maximum-capacity=50");
    cluster.addNodes(3, 8);
    TestJob capped = cluster.startJob(cluster.newJob().withQueue("etl"));
    capped.requestContainers(20, 1);
    cluster.runFor(1);
    assertThat(getStatusLine(capped))
        .endsWith("Waiting: queue root.etl is at its maximum, 12 of 12 GB.");

    capped.requestContainers(0, 1);
    capped.finishContainers(11);
    TestJob userLimited = cluster.startJob(cluster.newJob());
    userLimited.requestContainers(20, 1);
    cluster.runFor(2);
    assertThat(getStatusLine(userLimited))
        .endsWith("user ann holds 13 GB, over the queue's user limit of 12 GB.");
  }

  @Test
  void inactiveJobReportsBlockingLimitAndIsForecastAfterItsPredecessor() throws Exception {
    cluster =
        createUserLimitedTwoQueueCluster(
            "root.default.maximum-am-resource-percent=0.1", "root.etl.max-parallel-apps=1");
    cluster.addNode(1, 8);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob second = cluster.submitJob(cluster.newJob());
    cluster.startJob(cluster.newJob().withQueue("etl"));
    TestJob parallel = cluster.submitJob(cluster.newJob().withQueue("etl"));
    cluster.runFor(2);
    assertThat(getStatusLine(second))
        .contains("queue root.default is at its AM limit, 1 of 1 GB, and this AM needs 1 GB");
    assertThat(getStatusLine(parallel))
        .contains("queue root.etl is at max-parallel-apps, 1 of 1 jobs");
    assertThat(second.getForecast().finishEstimate().startMs())
        .isGreaterThan(first.getForecast().finishEstimate().earliestMs());
  }

  @Test
  void reportsOversizedRequestWithoutFinishEstimate() throws Exception {
    cluster = new TestCluster(WebCluster.ALLOW_OVERSIZED_REQUESTS);
    cluster.addNodes(3, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1d"));
    job.requestContainers(1, 12);
    cluster.runFor(1);
    assertThat(getStatusLine(job))
        .endsWith("at risk. Waiting: a container of 12 GB fits no node; the largest has 8 GB.");
  }

  @Test
  void reportsClusterWithoutNodes() throws Exception {
    cluster = new TestCluster("deadline.round.inline=false");
    TestJob job = cluster.submitJob(cluster.newJob());
    GenericTestUtils.waitFor(
        () -> {
          cluster.getClock().tickSec(1);
          return getStatusLine(job).endsWith("the cluster's default partition has no nodes.");
        },
        50,
        30_000);
    assertThat(job.getForecast().finishEstimate()).isNull();
  }

  @Test
  void reportsQueuePositionInFullCluster() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 8);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob second = cluster.startJob(cluster.newJob());
    first.requestContainers(10, 1);
    second.requestContainers(500, 1);
    cluster.runFor(2);
    assertThat(getStatusLine(first))
        .contains("it is next in queue root.default, which holds 8 GB and is guaranteed 8 GB");
    assertThat(getStatusLine(second)).contains("1 job waits ahead of it in queue root.default");
    assertThat(second.getForecast().finishEstimate().finishMs())
        .isGreaterThan(first.getForecast().finishEstimate().finishMs());
  }

  @Test
  void reportsNodeReservationsAndPlacementConstraints() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 8);
    TestJob small = cluster.startJob(cluster.newJob());
    TestJob large = cluster.startJob(cluster.newJob());
    TestJob blacklistingJob = cluster.startJob(cluster.newJob());
    blacklistingJob.addToBlacklist(LoopbackRacks.formatHost(1, 1), LoopbackRacks.formatHost(1, 2));
    blacklistingJob.requestContainers(1, 1);
    small.requestContainers(5, 1);
    cluster.runFor(2);
    assertThat(getStatusLine(blacklistingJob))
        .contains("bars the nodes that have free resources, 2 in all");

    large.requestContainers(1, 6);
    cluster.runFor(2);
    assertThat(getStatusLine(large))
        .contains(":1234 is reserved for its container of 6 GB, with 4 GB free");
  }

  @Test
  void countsTasksRequestingHostsWithoutNodeManager() throws Exception {
    cluster = new TestCluster();
    cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob());
    job.requestContainers(TestJob.createHostRequests(LoopbackRacks.formatHost(9, 9), 1, 3));
    cluster.runFor(2);
    assertThat(getStatusLine(job))
        .endsWith("such as " + LoopbackRacks.formatHost(9, 9) + ", were named by 3 of its tasks.");
  }

  @Test
  void queueDefaultDeadlineAppliesToUntaggedBatchJobs() throws Exception {
    cluster =
        createUserLimitedTwoQueueCluster(
            "deadline.default-deadline=2h", "deadline.root.etl.default-deadline=None");
    cluster.addNode(1, 16);
    TestJob untagged = cluster.startJob(cluster.newJob());
    TestJob tagged = cluster.startJob(cluster.newJob("deadline=3h"));
    TestJob service = cluster.startJob(cluster.newJob().withAppType("yarn-service"));
    TestJob exempt = cluster.startJob(cluster.newJob().withQueue("etl"));
    cluster.runFor(1);
    assertThat(getStatusLine(untagged))
        .startsWith("Deadline " + formatTimeAfterSubmission(untagged, 7_200) + ": on track")
        .contains("The deadline is the queue default.");
    assertThat(untagged.getForecast().standing()).isEqualTo(Standing.ON_TRACK);
    assertThat(getStatusLine(tagged))
        .startsWith("Deadline " + formatTimeAfterSubmission(tagged, 10_800) + ": ");
    assertThat(getStatusLine(service)).isEqualTo("No deadline.");
    assertThat(getStatusLine(exempt)).startsWith("No deadline.");

    cluster.refreshConfiguration("deadline.root.etl.default-deadline=1h");
    cluster.runFor(2);
    assertThat(getStatusLine(exempt))
        .startsWith("Deadline " + formatTimeAfterSubmission(exempt, 3_600));
  }

  @Test
  void logsOneJsonLinePerFinishedJob() throws Exception {
    cluster = new TestCluster();
    try (CapturedLog log = new CapturedLog(OutcomeLog.LOGGER_NAME)) {
      cluster.addNode(1, 8);
      String name = "a \"name\"\n{} of two lines";
      TestJob late = cluster.startJob(cluster.newJob("deadline=10s").withAppName(name));
      TestJob met = cluster.startJob(cluster.newJob("deadline=1h"));
      cluster.getClock().setTime(late.getApp().getSubmitTime() + 24_000);
      cluster.runFor(1);
      late.completeSuccessfully();
      met.completeSuccessfully();

      List<String> lines = log.getLines();
      assertThat(lines).hasSize(2);
      JsonNode line = new ObjectMapper().readTree(lines.get(0));
      assertThat(line.get("name").asText()).isEqualTo(name);
      assertThat(line.get("queue").asText()).isEqualTo("root.default");
      assertThat(line.get("deadline").asText()).isEqualTo(formatTimeAfterSubmission(late, 10));
      assertThat(line.get("finished").asText()).isEqualTo(formatTimeAfterSubmission(late, 25));
      assertThat(line.get("verdict").asText()).isEqualTo("late");
      assertThat(line.get("latenessMs").asLong()).isEqualTo(15_000);
      assertThat(lines.get(1)).contains("\"verdict\":\"met\"");
    }
  }
}
