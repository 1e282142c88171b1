package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests that sessions are recognised by their behaviour, and that idle time is never lateness. */
class SessionsTest extends ClusterTestBase {
  private void startCluster() throws Exception {
    cluster = new TestCluster("deadline.rules=sql", "deadline.rule.sql.deadline=150s");
    cluster.addNodes(2, 16);
  }

  private TestJob startJob(String type, String... tags) throws Exception {
    return cluster.startJob(cluster.newJob(tags).withAppType(type).withAppName("reports"));
  }

  /** Runs a query of 15 s on four new containers, and releases all but {@code retainedCount}. */
  private void runQuery(TestJob session, int retainedCount) throws Exception {
    session.reportProgress(0.1f);
    session.requestContainers(4, 1);
    cluster.runFor(15);
    session.finishContainers(session.getRunningContainers().size() - retainedCount);
  }

  private void assertNeverLateFor(TestJob job, int seconds) throws Exception {
    for (int second = 0; second < seconds; second++) {
      cluster.runFor(1);
      assertThat(job.getStatus()).as("second %d", second).doesNotContain(": late");
    }
  }

  private long getSecondsToDeadline(TestJob job) {
    String id = job.getApp().getApplicationId().toString();
    long deadlineMs = cluster.getScheduler().getReporter().findJobMetadata(id).deadline().atMs();
    return (deadlineMs - cluster.getClock().getTime()) / 1000;
  }

  private Outcome finishJob(TestJob job) throws Exception {
    job.completeSuccessfully();
    return cluster.getScheduler().getReporter().getOutcomeLog().getRecentJobs().getLast();
  }

  @ParameterizedTest
  @CsvSource({
    "SPARK, team=ads, 0, 0.1",
    "SPARK, team=ads, 1, 0.1",
    "SPARK, session=true, 4, 0.1",
    "TEZ, team=ads, 2, 1",
    "TEZ, team=ads, 2, 0"
  })
  void eachQueryHasItsOwnDeadlineAndIdleTimeIsNoMiss(
      String type, String tag, int retainedCount, float idleProgress) throws Exception {
    startCluster();
    TestJob session = startJob(type, tag);

    for (int query = 0; query < 2; query++) {
      runQuery(session, retainedCount);
      assertThat(getSecondsToDeadline(session)).isBetween(125L, 137L);
      session.reportProgress(idleProgress);
      assertNeverLateFor(session, 300);
      assertThat(session.getStatus()).startsWith("No deadline.").contains("idle session");
    }

    assertThat(finishJob(session).verdict()).isEqualTo("no_deadline");
  }

  @Test
  void tezQueryThatNeedsNoNewContainerStartsADeadline() throws Exception {
    startCluster();
    TestJob session = startJob("TEZ");
    runQuery(session, 2);
    session.reportProgress(0);
    cluster.runFor(300);

    session.reportProgress(0.2f);
    cluster.runFor(10);

    assertThat(getSecondsToDeadline(session)).isBetween(140L, 150L);
  }

  @ParameterizedTest
  @CsvSource({"team=ads, 4", "session=false, 1"})
  void batchJobWithoutRequestsIsStillLate(String tag, int retainedCount) throws Exception {
    startCluster();
    TestJob job = startJob("SPARK", tag);
    runQuery(job, retainedCount);

    cluster.runFor(400);

    assertThat(job.getStatus()).contains(": late");
    assertThat(finishJob(job).verdict()).isEqualTo("late");
  }

  @Test
  void stragglerOfARecurringJobIsNotIdleTime() throws Exception {
    startCluster();
    TestJob firstRun = startJob("SPARK");
    runQuery(firstRun, 0);
    finishJob(firstRun);
    TestJob job = startJob("SPARK");
    runQuery(job, 1);

    cluster.runFor(400);

    assertThat(job.getStatus()).contains(": late");
  }

  @Test
  void latenessEndsWithTheWork() throws Exception {
    startCluster();
    TestJob session = startJob("SPARK");
    session.requestContainers(4, 1);
    cluster.runFor(200);
    session.finishContainers(4);

    cluster.runFor(400);

    Outcome outcome = finishJob(session);
    assertThat(outcome.verdict()).isEqualTo("late");
    assertThat(outcome.latenessMs()).isBetween(50_000L, 60_000L);
  }

  @Test
  void sparkSqlScriptHasItsQueuesDefault() throws Exception {
    cluster = new TestCluster("deadline.default-deadline=30m");
    cluster.addNodes(2, 16);
    TestJob script =
        cluster.startJob(cluster.newJob().withAppType("SPARK").withAppName("SparkSQL::10.0.0.5"));
    script.requestContainers(4, 1);

    cluster.runFor(300);

    assertThat(script.getStatus()).contains("The deadline is the queue default.");
  }
}
