package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.yarn.index.ClusterIndex;

/** Tests rules and pipeline runs in a real ResourceManager. */
class RulesTest extends ClusterTestBase {
  private static final long HOUR_MS = 3_600_000;
  private static final String[] RUN_TAGS = {"pipeline=bills", "pipeline-run=7", "deadline=1h"};

  @Test
  void deadlinePrecedenceIsOverrideThenTagThenFirstRuleThenDefault() throws Exception {
    WebCluster web =
        WebCluster.start(
            "deadline.default-deadline=4h",
            "deadline.rules=tez,first,second",
            "deadline.rule.tez.name=bills*",
            "deadline.rule.tez.type=tez",
            "deadline.rule.tez.deadline=9h",
            "deadline.rule.first.name=bills*",
            "deadline.rule.first.deadline=3h",
            "deadline.rule.second.name=*eu",
            "deadline.rule.second.deadline=9h");
    cluster = web.cluster();
    cluster.addNode(1, 8);
    TestJob overridden = cluster.startJob(cluster.newJob("deadline=2h").withAppName("Bills EU"));
    TestJob tagged = cluster.startJob(cluster.newJob("deadline=2h").withAppName("Bills EU"));
    TestJob ruleMatched = cluster.startJob(cluster.newJob().withAppName("Bills EU"));
    TestJob untagged = cluster.startJob(cluster.newJob());
    web.setDeadline("ann", overridden, "1h");
    cluster.runFor(6);

    assertThat(getDeadline(overridden))
        .isEqualTo(createDeadlineAfterSubmission(overridden, 1, Deadline.Source.CHANGED));
    assertThat(getDeadline(tagged))
        .isEqualTo(createDeadlineAfterSubmission(tagged, 2, Deadline.Source.TAG));
    assertThat(getDeadline(ruleMatched))
        .isEqualTo(createDeadlineAfterSubmission(ruleMatched, 3, Deadline.Source.RULE));
    assertThat(getDeadline(untagged))
        .isEqualTo(createDeadlineAfterSubmission(untagged, 4, Deadline.Source.QUEUE_DEFAULT));
    JsonNode json = web.sendGet("ann", "jobs/" + getJobId(ruleMatched)).parseJson();
    assertThat(json.get("deadlineSource").asText()).isEqualTo("rule");
    assertThat(json.get("rule").asText()).isEqualTo("first");
    assertThat(web.sendGet("ann", "jobs/" + getJobId(untagged)).parseJson().get("rule").isNull())
        .isTrue();
    assertThat(WebCluster.runCommand("explain", getJobId(ruleMatched), "--rm", web.url()).text())
        .containsPattern("Rule +first");
    assertThat(ruleMatched.getApp().getDiagnostics().toString())
        .contains("is from the rule first.");
  }

  @Test
  void refreshOrMoveAppliesRulesToRunningJobsAndInvalidRuleChangesNothing() throws Exception {
    cluster = createTwoQueueCluster();
    cluster.addNode(1, 8);
    TestJob job = cluster.startJob(cluster.newJob().withAppType("SPARK"));
    job.requestContainers(2, 1);
    cluster.runFor(3);
    String[] rules = {
      "deadline.rules=up,bills",
      "deadline.rule.up.queue=etl",
      "deadline.rule.up.service=true",
      "deadline.rule.bills.user=ann",
      "deadline.rule.bills.deadline=2h",
      "deadline.rule.bills.pipeline=money",
      "deadline.rule.bills.profile=sums",
      "deadline.rule.bills.runtime=20m"
    };
    cluster.refreshConfiguration(rules);
    cluster.runFor(6);
    assertThat(getDeadline(job))
        .isEqualTo(createDeadlineAfterSubmission(job, 2, Deadline.Source.RULE));
    assertThat(getJobSpec(job).stage()).contains(new PipelineStage("money", "", "", false));
    assertThat(cluster.getScheduler().getReporter().getForecast().jobs().get(getJobId(job)).basis())
        .isEqualTo(Estimate.Basis.RUNTIME_TAG);

    assertThatIOException()
        .isThrownBy(() ->
            cluster.refreshConfiguration(
                mergeSettings(new String[] {"deadline.rule.bills.deadline=30"}, rules)))
        .withMessageContainingAll("yarn.scheduler.deadline.rule.bills.deadline", "needs a unit");
    cluster.runFor(2);
    assertThat(getDeadline(job))
        .isEqualTo(createDeadlineAfterSubmission(job, 2, Deadline.Source.RULE));

    cluster.getCapacityScheduler().moveApplication(job.getApp().getApplicationId(), "etl");
    cluster.runFor(2);
    assertThat(getJobSpec(job).kind()).isEqualTo(JobSpec.Kind.SERVICE);
    assertThat(getDeadline(job)).isNull();

    cluster.getCapacityScheduler().moveApplication(job.getApp().getApplicationId(), "default");
    cluster.runFor(2);
    job.completeSuccessfully();
    cluster.runFor(2);
    assertThat(
            getClusterIndex().getEstimator().exportState(getClusterIndex().getNowMs()).profiles())
        .extracting(EstimatorState.RecurringJob::name)
        .containsExactly("sums");
  }

  @Test
  void runStartTimePersistsAcrossRestartBetweenStages(@TempDir Path storeDirectory)
      throws Exception {
    cluster = createClusterWithRecovery(storeDirectory);
    cluster.addNode(1, 4);
    TestJob first = runToCompletion(RUN_TAGS);
    runToCompletion("deadline=1h");
    cluster.close();

    cluster = createClusterWithRecovery(storeDirectory);
    cluster.getClock().tickSec(600);
    cluster.addNode(1, 4);
    TestJob second =
        cluster.submitJob(
            cluster.newJob(RUN_TAGS).withAppName("report").withWaitForAppAcceptedState(true));
    cluster.runFor(2);

    Deadline expectedDeadline = createDeadlineAfterSubmission(first, 1, Deadline.Source.TAG);
    assertThat(getDeadline(second)).isEqualTo(expectedDeadline);
    List<RunForecast> runs = cluster.getScheduler().getReporter().getForecast().runs();
    assertThat(runs).hasSize(1);
    PipelineRunPlan run = runs.getFirst().runPlan();
    long offsetMs = run.clockOffsetMs();
    assertThat(run.run()).isEqualTo("7");
    assertThat(run.startMs() - offsetMs).isEqualTo(first.getApp().getSubmitTime());
    assertThat(run.deadlineMs()).hasValue(expectedDeadline.atMs() + offsetMs);
    assertThat(run.stages())
        .extracting(
            PipelineRunPlan.Stage::id, PipelineRunPlan.Stage::queue, PipelineRunPlan.Stage::state)
        .containsExactly(
            tuple(getJobId(first), "root.default", PipelineRunPlan.State.SUCCEEDED),
            tuple(getJobId(second), "root.default", PipelineRunPlan.State.RUNNING));
    assertThat(run.stages().getFirst().endedAtMs() - offsetMs)
        .isEqualTo(getStoredFinishTimeMs(first));
  }

  @Test
  void runStartTimePersistsWhenFirstStageIsRemovedFromStateStore(@TempDir Path storeDirectory)
      throws Exception {
    cluster = createClusterWithRecovery(storeDirectory);
    cluster.addNode(1, 4);
    TestJob first = runToCompletion(RUN_TAGS);
    cluster
        .getResourceManager()
        .getRMStateStore()
        .removeApplication(first.getApp().getApplicationId());
    TestJob second = startAndStore(RUN_TAGS);
    cluster.close();

    cluster = createClusterWithRecovery(storeDirectory);
    assertThat(cluster.getResourceManager().getRMContext().getRMApps())
        .containsOnlyKeys(second.getApp().getApplicationId());
    assertThat(getDeadline(second))
        .isEqualTo(createDeadlineAfterSubmission(first, 1, Deadline.Source.TAG));
  }

  private static TestCluster createClusterWithRecovery(Path storeDirectory) {
    return new TestCluster(
        "yarn.resourcemanager.recovery.enabled=true",
        "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=0",
        "yarn.resourcemanager.store.class=" + FileSystemRMStateStore.class.getName(),
        "yarn.resourcemanager.fs.state-store.uri=" + storeDirectory.toUri());
  }

  /**
   * Starts a job and waits for its AM allocation. The state store writes on a separate thread,
   * which is not synchronized with the test clock.
   */
  private TestJob startAndStore(String... tags) throws Exception {
    TestJob job = cluster.submitJob(cluster.newJob(tags).withWaitForAppAcceptedState(true));
    cluster.getClock().tickSec(1);
    cluster.heartbeatNodes();
    MockRM.waitForState(job.getApp().getCurrentAppAttempt(), RMAppAttemptState.ALLOCATED);
    cluster.runFor(1);
    return job;
  }

  private TestJob runToCompletion(String... tags) throws Exception {
    TestJob job = startAndStore(tags);
    job.completeSuccessfully();
    return job;
  }

  private long getStoredFinishTimeMs(TestJob job) {
    return cluster
        .getResourceManager()
        .getRMContext()
        .getRMApps()
        .get(job.getApp().getApplicationId())
        .getFinishTime();
  }

  private ClusterIndex getClusterIndex() throws IllegalAccessException {
    Object engine = FieldUtils.readField(cluster.getScheduler(), "engine", /* forceAccess= */ true);
    return (ClusterIndex) FieldUtils.readField(engine, "index", /* forceAccess= */ true);
  }

  private JobSpec getJobSpec(TestJob job) throws IllegalAccessException {
    return getClusterIndex().createSnapshot().jobs().get(getJobId(job)).spec();
  }

  private Deadline getDeadline(TestJob job) {
    return cluster.getScheduler().getReporter().findJobMetadata(getJobId(job)).deadline();
  }

  private static Deadline createDeadlineAfterSubmission(
      TestJob job, int hours, Deadline.Source source) {
    return new Deadline(job.getApp().getSubmitTime() + hours * HOUR_MS, source);
  }

  private static String getJobId(TestJob job) {
    return job.getApp().getApplicationId().toString();
  }
}
