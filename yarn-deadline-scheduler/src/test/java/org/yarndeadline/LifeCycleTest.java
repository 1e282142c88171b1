package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests submission, threads and the disabled CapacityScheduler allocator, in a real
 * ResourceManager.
 */
class LifeCycleTest {
  @Test
  void invalidDeadlineRejectsSubmissionWithDiagnostics() throws Exception {
    try (TestCluster cluster = new TestCluster()) {
      TestJob job = cluster.submitJob(cluster.newJob("deadline=30"));
      cluster.getResourceManager().waitForState(job.getApp().getApplicationId(), RMAppState.FAILED);
      assertThat(job.getApp().getDiagnostics())
          .contains("'deadline=30'", "needs a unit", "2h30m", "06:00");
    }
  }

  @Test
  void siteSpecificTagsAreIgnoredAndReportedInStatus() throws Exception {
    try (TestCluster cluster = new TestCluster()) {
      cluster.addNode(1, 4);
      TestJob job =
          cluster.startJob(
              cluster.newJob("deadline=1h", "runtime:python3.11", "profile:prod", "profile:emea"));
      cluster.runFor(3);
      assertThat(job.isRunning()).isTrue();
      assertThat(job.getApp().getDiagnostics())
          .contains(
              "Deadline ", "Ignored the tag 'runtime:python3.11'", "'profile:prod': they disagree");
    }
  }

  @Test
  void roundsRunOnDedicatedThreadThatStopsWithResourceManager() throws Exception {
    Set<Thread> initialThreads = Thread.getAllStackTraces().keySet();
    Thread schedulerThread;
    try (TestCluster cluster = new TestCluster("deadline.round.inline=false")) {
      cluster.addNode(1, 4);
      TestJob job = cluster.submitJob(cluster.newJob());
      // No heartbeat is sent, so only the scheduler thread can allocate the AM container.
      cluster
          .getResourceManager()
          .waitForState(
              job.getApp().getCurrentAppAttempt().getAppAttemptId(), RMAppAttemptState.ALLOCATED);
      schedulerThread =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread ->
                  !initialThreads.contains(thread)
                      && thread.getName().startsWith("DeadlineScheduler"))
              .findAny()
              .orElseThrow();
    }
    assertThat(schedulerThread.isAlive()).isFalse();
  }

  @Test
  void capacitySchedulerAllocatorStaysDisabledAfterRefresh() throws Exception {
    try (TestCluster cluster = new TestCluster()) {
      cluster.addNodes(2, 8);
      cluster.refreshConfiguration("yarn.scheduler.capacity.schedule-asynchronously.enable=false");
      TestJob job = cluster.startJob(cluster.newJob());
      job.requestContainers(10, 1);
      cluster.runFor(3);
      assertThat(job.getAllocatedContainers()).hasSize(10);
      assertThat(cluster.getScheduler().getCounters().getAllocationCount()).isEqualTo(11);
    }
  }
}
