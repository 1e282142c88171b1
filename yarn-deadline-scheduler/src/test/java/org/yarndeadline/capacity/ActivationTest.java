package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Tests the order and timing of application activation. */
class ActivationTest extends ClusterTestBase {
  private static final String AM_PERCENT_SETTING =
      "yarn.scheduler.capacity.maximum-am-resource-percent=";

  @Test
  void amLimitUsesActualSizeAndAlwaysAdmitsOne() throws Exception {
    cluster =
        createTwoQueueCluster(
            AM_PERCENT_SETTING + 0.2, "root.etl.maximum-am-resource-percent=0.01");
    cluster.addNodes(4, 10);
    List<TestJob> jobs = new ArrayList<>();
    for (String queue : List.of("default", "default", "default", "etl", "etl")) {
      jobs.add(
          cluster.submitJob(
              cluster
                  .newJob("deadline=1m")
                  .withQueue(queue)
                  .withResource(Resource.newInstance(2048, 1))
                  .withAmResourceRequests(null)));
    }
    cluster.runFor(3);
    assertThat(jobs).extracting(TestJob::isRunning).containsExactly(true, true, false, true, false);
  }

  @Test
  void amIsDeferredInSaturatedQueueSoUrgentJobCanStart() throws Exception {
    TestJob busyJob = startSaturatedQueue();
    TestJob deferredJob = cluster.submitJob(cluster.newJob());
    cluster.runFor(3);
    assertThat(countActiveJobs()).isEqualTo(1);

    TestJob urgent = cluster.submitJob(cluster.newJob("deadline=1m"));
    cluster.runFor(1);
    busyJob.finishContainers(1);
    cluster.runFor(2);
    assertThat(urgent.isRunning()).isTrue();
    assertThat(deferredJob.getApp().getState()).isEqualTo(RMAppState.ACCEPTED);
  }

  @Test
  void manyDeferredAmsAreAddedOverSeveralRounds() throws Exception {
    TestJob busyJob = startSaturatedQueue();
    for (int job = 0; job < 60; job++) {
      cluster.submitJob(cluster.newJob());
    }
    var leaf = (AbstractLeafQueue) cluster.getCapacityScheduler().getQueue("default");
    assertThat(leaf.getNumApplications()).isEqualTo(1);

    busyJob.requestContainers(0, 1);
    cluster.runFor(1);
    assertThat(leaf.getNumApplications()).isBetween(2, 20);

    cluster.runFor(5);
    assertThat(leaf.getNumApplications()).isEqualTo(61);
  }

  @Test
  void deferredAmStartsWhenResourcesAreAvailable() throws Exception {
    TestJob busyJob = startSaturatedQueue();
    TestJob deferredJob = cluster.submitJob(cluster.newJob());
    cluster.runFor(2);
    busyJob.addToBlacklist("/rack2");
    cluster.addNode(2, 1);
    cluster.runFor(4);
    assertThat(deferredJob.isRunning()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "deadline.masters.max-hold=10s, 12",
    "deadline.masters.max-hold=0s, 0",
    "deadline.root.default.policy=stock, 0",
    "root.default.maximum-applications=2, 0"
  })
  void amDeferralIsBounded(String setting, int seconds) throws Exception {
    startSaturatedQueue(setting);
    cluster.submitJob(cluster.newJob());
    cluster.runFor(seconds);
    assertThat(countActiveJobs()).isEqualTo(2);
  }

  @Test
  void deferredJobCanBeKilledMovedOrReprioritized() throws Exception {
    startSaturatedQueue();
    List<ApplicationId> deferredIds = new ArrayList<>();
    for (int job = 0; job < 3; job++) {
      deferredIds.add(cluster.submitJob(cluster.newJob()).getApp().getApplicationId());
    }
    cluster.runFor(2);
    cluster.getResourceManager().killApp(deferredIds.get(0));
    cluster.getResourceManager().waitForState(deferredIds.get(0), RMAppState.KILLED);
    cluster.getCapacityScheduler().moveApplication(deferredIds.get(1), "etl");
    cluster
        .getResourceManager()
        .getClientRMService()
        .updateApplicationPriority(
            UpdateApplicationPriorityRequest.newInstance(
                deferredIds.get(2), Priority.newInstance(2)));
    cluster.runFor(2);
    assertThat(cluster.getCapacityScheduler().getAppsInQueue("etl")).hasSize(1);
    assertThat(cluster.getCapacityScheduler().getAppsInQueue("default")).hasSize(2);
    assertThat(cluster.getCapacityScheduler().getRootQueueMetrics().getAppsPending()).isEqualTo(2);
  }

  @Test
  void amLimitFreedByMoveActivatesMostUrgentJob() throws Exception {
    cluster = createTwoQueueCluster(AM_PERCENT_SETTING + 0.1);
    cluster.addNodes(1, 10);
    TestJob running = cluster.startJob(cluster.newJob());
    List<TestJob> waiting = submitOlderAndUrgentJobs();
    cluster.getCapacityScheduler().moveApplication(running.getApp().getApplicationId(), "etl");
    cluster.runFor(3);
    assertThat(waiting).extracting(TestJob::isRunning).containsExactly(false, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"root.default", "root", "yarn.scheduler.capacity.user.ann"})
  void freedMaxParallelAppsSlotActivatesMostUrgentJob(String settingPrefix) throws Exception {
    cluster = new TestCluster(settingPrefix + ".max-parallel-apps=1");
    cluster.addNodes(1, 10);
    TestJob running = cluster.startJob(cluster.newJob());
    List<TestJob> waiting = submitOlderAndUrgentJobs();
    running.completeSuccessfully();
    cluster.runFor(3);
    assertThat(waiting).extracting(TestJob::isRunning).containsExactly(false, true);
  }

  @Test
  void raisedMaxParallelAppsLeavesNoSlotUnused() throws Exception {
    cluster = new TestCluster("root.default.max-parallel-apps=1");
    cluster.addNodes(1, 10);
    cluster.startJob(cluster.newJob());
    List<TestJob> waiting = submitOlderAndUrgentJobs();
    cluster.refreshConfiguration("root.default.max-parallel-apps=3");
    cluster.runFor(3);
    assertThat(waiting).allMatch(TestJob::isRunning);
  }

  @ParameterizedTest
  @ValueSource(strings = {"root.default", "root", "yarn.scheduler.capacity.user.ann"})
  void priorityUpdateNeitherBypassesMaxParallelAppsNorLeaksApplicationCount(String settingPrefix)
      throws Exception {
    cluster =
        new TestCluster(
            settingPrefix + ".max-parallel-apps=1",
            AM_PERCENT_SETTING + 1,
            "yarn.cluster.max-application-priority=5");
    cluster.addNodes(1, 10);
    TestJob running = cluster.startJob(cluster.newJob());
    List<TestJob> waiting = submitOlderAndUrgentJobs();
    cluster
        .getResourceManager()
        .getClientRMService()
        .updateApplicationPriority(
            UpdateApplicationPriorityRequest.newInstance(
                waiting.getFirst().getApp().getApplicationId(), Priority.newInstance(2)));
    // Adding a node makes CapacityScheduler activate the applications in its pending list.
    cluster.addNode(2, 10);
    cluster.runFor(3);
    assertThat(waiting).noneMatch(TestJob::isRunning);

    for (TestJob next : waiting) {
      running.completeSuccessfully();
      cluster.runFor(3);
      assertThat(waiting).filteredOn(TestJob::isRunning).containsExactly(next);
      running = next;
    }
    running.completeSuccessfully();
    cluster.runFor(3);
    var leaf = (AbstractLeafQueue) cluster.getCapacityScheduler().getQueue("default");
    assertThat(leaf.getNumApplications()).isZero();
    assertThat(leaf.getQueueResourceUsage().getAMUsed().getMemorySize()).isZero();
  }

  private List<TestJob> submitOlderAndUrgentJobs() throws Exception {
    List<TestJob> waiting =
        List.of(
            cluster.submitJob(cluster.newJob()), cluster.submitJob(cluster.newJob("deadline=1m")));
    cluster.runFor(3);
    assertThat(waiting).noneMatch(TestJob::isRunning);
    return waiting;
  }

  /**
   * Starts a cluster and returns a job with a deadline and a long backlog that fills a queue whose
   * AM limit fits two AMs.
   */
  private TestJob startSaturatedQueue(String... settings) throws Exception {
    cluster =
        createTwoQueueCluster(
            mergeSettings(
                settings,
                AM_PERCENT_SETTING + 0.18,
                "root.default.capacity=90",
                "root.etl.capacity=10",
                "deadline.root.lend-slack=false"));
    cluster.addNodes(1, 10);
    return fillCluster(cluster.startJob(cluster.newJob("deadline=1d")));
  }

  private int countActiveJobs() {
    return ((AbstractLeafQueue) cluster.getCapacityScheduler().getQueue("default"))
        .getNumActiveApplications();
  }
}
