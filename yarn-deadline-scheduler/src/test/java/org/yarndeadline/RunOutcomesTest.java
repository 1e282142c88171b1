package org.yarndeadline;

import static org.apache.hadoop.test.MetricsAsserts.getLongCounter;
import static org.apache.hadoop.test.MetricsAsserts.getMetrics;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/** Tests when a pipeline run is final, and who may see its stages. */
class RunOutcomesTest {
  @AutoClose private WebCluster web;
  private TestCluster cluster;

  @Test
  void stageThatFollowsAllKnownOnesReplacesTheRunsOutcome() throws Exception {
    startCluster();
    runStage("load", 1, 20);
    skipTime(1_000);
    runStage("load", 2, 20);
    skipTime(90);
    assertThat(describeLatestRun()).isEqualTo("finished met false");
    assertThat(readRunVerdicts()).containsExactly("r1 met", "r2 met");

    TestJob monthEnd = startStage("month-end", 2);
    skipTime(30);
    assertThat(readRunVerdicts()).containsExactly("r1 met");
    skipTime(300);
    monthEnd.completeSuccessfully();
    skipTime(700);

    assertThat(describeLatestRun()).isEqualTo("finished late true");
    assertThat(readRunVerdicts()).containsExactly("r1 met", "r2 late");
    assertThat(getLongCounter("PipelinesMet", getMetrics("DeadlineScheduler"))).isEqualTo(1);
    assertThat(getLongCounter("PipelinesMissed", getMetrics("DeadlineScheduler"))).isEqualTo(1);
  }

  @Test
  void firstRunIsNotFinishedUntilItsFinalStage() throws Exception {
    startCluster();
    runStage("extract", 1, 20);
    skipTime(90);
    assertThat(describeLatestRun()).isEqualTo("running on_track false");
    assertThat(readRunVerdicts()).isEmpty();

    runStage("load", 1, 20, "pipeline-final=true");

    assertThat(describeLatestRun()).isEqualTo("finished met true");
    assertThat(readRunVerdicts()).containsExactly("r1 met");
  }

  @Test
  void failedStageShowsAsFailedAtOnceAndItsRetryReplacesIt() throws Exception {
    startCluster();
    runStage("extract", 1, 20);
    runStage("load", 1, 20, "pipeline-final=true");
    TestJob failing = startStage("extract", 2);
    cluster.getResourceManager().killApp(failing.getApp().getApplicationId());
    cluster.runFor(5);

    assertThat(describeLatestRun()).isEqualTo("running at_risk false");
    assertThat(getLatestRun("ann").findValuesAsText("status"))
        .containsExactly("failed", "expected");
    assertThat(getLatestRun("ann").at("/stages/0/application").asText())
        .isEqualTo(failing.getApp().getApplicationId().toString());

    runStage("extract", 2, 20);
    assertThat(getLatestRun("ann").findValuesAsText("status"))
        .containsExactly("succeeded", "expected");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stageThatAclsHideIsNamedInNoResponseAndNoStatus(boolean submitted) throws Exception {
    startCluster(
        "yarn.acl.enable=true",
        "yarn.admin.acl=eve",
        "root.queues=default,finance",
        "root.default.capacity=50",
        "root.finance.capacity=50",
        "root.acl_administer_queue= ",
        "root.default.acl_administer_queue=olga",
        "root.finance.acl_administer_queue= ");
    TestJob visible = startStage("export", 1);
    TestJob hidden = startHiddenStage(1);
    skipTime(20);
    visible.completeSuccessfully();
    skipTime(200);
    hidden.completeSuccessfully();
    skipTime(1_000);
    visible = startStage("export", 2);
    if (submitted) {
      startHiddenStage(2);
    }
    cluster.runFor(5);

    String jobPath = "jobs/" + visible.getApp().getApplicationId();
    for (String path : List.of(jobPath, "jobs", "pipelines", "plan", "outcomes?verdict=met")) {
      assertThat(web.sendGet("olga", path).text()).as(path).doesNotContain("payroll");
    }
    assertThat(visible.getStatus()).contains("waits on another stage").doesNotContain("payroll");
    assertThat(web.sendGet("ann", jobPath).parseJson().at("/pipeline/waitsOn").asText())
        .isEqualTo("payroll");
  }

  private void startCluster(String... settings) throws Exception {
    web = WebCluster.start(settings);
    cluster = web.cluster();
    cluster.addNodes(1, 16);
  }

  private static String[] createTags(int run, String... otherTags) {
    return Stream.concat(
            Stream.of("pipeline=billing", "pipeline-run=r" + run, "deadline=5m"),
            Stream.of(otherTags))
        .toArray(String[]::new);
  }

  private TestJob startStage(String name, int run, String... otherTags) throws Exception {
    return cluster.startJob(cluster.newJob(createTags(run, otherTags)).withAppName(name));
  }

  private TestJob startHiddenStage(int run) throws Exception {
    return cluster.startJob(
        cluster.newJob(createTags(run)).withAppName("payroll").withQueue("finance"));
  }

  private void runStage(String name, int run, int seconds, String... otherTags) throws Exception {
    TestJob job = startStage(name, run, otherTags);
    skipTime(seconds);
    job.completeSuccessfully();
    cluster.runFor(4);
  }

  private void skipTime(int seconds) throws Exception {
    cluster.getClock().tickSec(seconds - 4);
    cluster.runFor(4);
  }

  private JsonNode getLatestRun(String user) throws Exception {
    return web.sendGet(user, "pipelines").parseJson().at("/pipelines/0");
  }

  private String describeLatestRun() throws Exception {
    JsonNode run = getLatestRun("ann");
    return run.get("state").asText() + " " + run.get("verdict").asText() + " " + run.get("final");
  }

  private List<String> readRunVerdicts() throws Exception {
    List<Outcome> outcomes = new ArrayList<>();
    Instant now = Instant.ofEpochMilli(cluster.getClock().getTime());
    cluster
        .getScheduler()
        .getReporter()
        .getOutcomeLog()
        .forEach(Instant.EPOCH, now, "", outcomes::add);
    return outcomes.stream()
        .filter(Outcome::describesPipelineRun)
        .map(outcome -> outcome.pipelineRun() + " " + outcome.verdict())
        .toList();
  }
}
