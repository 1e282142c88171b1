package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.protocolrecords.ReservationSubmissionRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationSystem;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.ReservationSystemTestUtil;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.MutableConfigurationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.conf.YarnConfigurationStore;
import org.apache.hadoop.yarn.webapp.dao.SchedConfUpdateInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests that {@code capacity-scheduler.xml} and the admin commands have the same semantics as on
 * CapacityScheduler.
 */
class QueuesTest extends ClusterTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "75 | 25 | 20 | 80",
        "3w | 1w | 1w | 4w",
        "[memory=30720,vcores=30] | [memory=10240,vcores=10]"
            + " | [memory=6144,vcores=6] | [memory=24576,vcores=24]"
      })
  void nestedQueuesGetTheirSharesInEachMode(String team, String etl, String web, String batch)
      throws Exception {
    cluster =
        new TestCluster(
            "root.queues=team,etl",
            "root.team.queues=web,batch",
            "root.team.capacity=" + team,
            "root.etl.capacity=" + etl,
            "root.team.web.capacity=" + web,
            "root.team.batch.capacity=" + batch);
    cluster.addNodes(4, 10);
    submitJobPerQueue("web", "batch", "etl");
    assertThat(List.of(getUsedGb("web"), getUsedGb("batch"), getUsedGb("etl")))
        .containsExactly(6L, 24L, 10L);
  }

  @Test
  void aQueueThatIsCreatedOnDemandGetsItsWeightAndItsParentsSettings() throws Exception {
    cluster =
        new TestCluster(
            "root.queues=default,users",
            "root.default.capacity=1w",
            "root.users.capacity=3w",
            "root.users.auto-queue-creation-v2.enabled=true",
            "deadline.root.users.policy=stock");
    cluster.addNodes(2, 8);
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m").withQueue("root.users.ann"));
    List<TestJob> jobs = submitJobPerQueue("default", "root.users.bob");
    assertThat(getUsedGb("default")).isEqualTo(4);
    assertThat(jobs.get(1).getRunningContainers()).hasSize(10);
    urgent.requestContainers(2, 1);
    jobs.get(1).finishContainers(2);
    cluster.runFor(2);
    assertThat(urgent.getRunningContainers()).hasSize(2);
  }

  @Test
  void queueMappingAssignsUserToAutoCreatedLeaf() throws Exception {
    cluster =
        createTwoQueueCluster(
            "root.etl.auto-create-child-queue.enabled=true",
            "root.etl.leaf-queue-template.capacity=50",
            "root.etl.leaf-queue-template.maximum-capacity=100",
            "root.etl.leaf-queue-template.user-limit-factor=2",
            "yarn.scheduler.capacity.queue-mappings=u:bob:etl.%user");
    cluster.addNodes(2, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1h").withUser("bob"));
    job.requestContainers(5, 1);
    cluster.runFor(2);
    assertThat(getUsedGb("root.etl.bob")).isEqualTo(6);
  }

  @Test
  void aclRejectsUnauthorizedUser() throws Exception {
    cluster =
        createTwoQueueCluster(
            "yarn.acl.enable=true",
            "yarn.admin.acl= ",
            "root.acl_submit_applications= ",
            "root.acl_administer_queue= ",
            "root.etl.acl_submit_applications=ann");
    cluster.addNodes(1, 8);
    cluster.startJob(cluster.newJob().withQueue("etl"));
    assertThatThrownBy(() -> cluster.submitJob(cluster.newJob().withQueue("etl").withUser("bob")))
        .hasStackTraceContaining("does not have permission");
  }

  @Test
  void usersShareAQueueByTheirWeights() throws Exception {
    cluster =
        new TestCluster(
            "root.default.minimum-user-limit-percent=10",
            "root.default.user-settings.bob.weight=3");
    cluster.addNodes(4, 10);
    TestJob ann = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob bob = cluster.startJob(cluster.newJob().withUser("bob"));
    ann.requestContainers(100, 1);
    fillCluster(bob);
    assertThat(ann.getRunningContainers().size() + 1).isBetween(10, 12);
  }

  @Test
  void aUserStopsOneContainerPastTheUserLimitFactor() throws Exception {
    cluster = createTwoQueueCluster("root.default.user-limit-factor=1.5");
    cluster.addNodes(2, 10);
    cluster.startJob(cluster.newJob("deadline=1m")).requestContainers(100, 1);
    cluster.runFor(2);
    assertThat(getUsedGb("default")).isEqualTo(16);
  }

  @Test
  void raisedPriorityAppliesImmediately() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 8);
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob raised = cluster.startJob(cluster.newJob());
    fillCluster(urgent);
    raised.requestContainers(1000, 1);
    cluster
        .getResourceManager()
        .getClientRMService()
        .updateApplicationPriority(
            UpdateApplicationPriorityRequest.newInstance(
                raised.getApp().getApplicationId(), Priority.newInstance(3)));
    urgent.finishContainers(3);
    cluster.runFor(2);
    assertThat(raised.getRunningContainers()).hasSize(3);
  }

  @Test
  void queueLifetimeKillsJobRegardlessOfDeadline() throws Exception {
    cluster =
        new TestCluster(
            "root.default.maximum-application-lifetime=60",
            "yarn.resourcemanager.application-timeouts.monitor.interval-ms=50");
    cluster.addNodes(1, 8);
    // Lifetimes run on the wall clock, so the job is submitted as of two minutes ago.
    cluster.getClock().tickSec(-120);
    TestJob job = cluster.submitJob(cluster.newJob("deadline=1d"));
    cluster.getResourceManager().waitForState(job.getApp().getApplicationId(), RMAppState.KILLED);
    assertThat(job.getApp().getDiagnostics()).contains("lifetime");
  }

  @Test
  void movedJobTransfersContainersAndAllocatesInNewQueue() throws Exception {
    cluster = createTwoQueueCluster("root.default.maximum-capacity=50");
    cluster.addNodes(2, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=10m"));
    job.requestContainers(12, 1);
    cluster.runFor(2);
    assertThat(getUsedGb("default")).isEqualTo(8);
    cluster.getCapacityScheduler().moveApplication(job.getApp().getApplicationId(), "etl");
    cluster.runFor(2);
    assertThat(List.of(getUsedGb("default"), getUsedGb("etl"))).containsExactly(0L, 13L);
  }

  @Test
  void stoppedQueueRejectsNewJobsAndServesRunningJobs() throws Exception {
    cluster = createTwoQueueCluster();
    cluster.addNodes(1, 8);
    TestJob running = cluster.startJob(cluster.newJob());
    cluster.refreshConfiguration("root.default.state=STOPPED");
    TestJob late = cluster.submitJob(cluster.newJob());
    cluster.getResourceManager().waitForState(late.getApp().getApplicationId(), RMAppState.FAILED);
    assertThat(late.getApp().getDiagnostics()).contains("STOPPED");
    running.requestContainers(3, 1);
    cluster.runFor(2);
    assertThat(running.getRunningContainers()).hasSize(3);
  }

  @Test
  void aRefreshRaisesAMaximumAndAddsAQueue() throws Exception {
    cluster = createTwoQueueCluster("root.default.maximum-capacity=50");
    cluster.addNodes(2, 10);
    submitJobPerQueue("default");
    cluster.refreshConfiguration(
        "root.queues=default,etl,web",
        "root.default.maximum-capacity=75",
        "root.etl.capacity=25",
        "root.web.capacity=25");
    submitJobPerQueue("web");
    assertThat(List.of(getUsedGb("default"), getUsedGb("web"))).containsExactly(15L, 5L);
  }

  @Test
  void mutableStoreUpdatesQueuesAndRollsBackInvalidSetting() throws Exception {
    cluster =
        new TestCluster(
            "yarn.scheduler.configuration.store.class=memory",
            "root.default.user-limit-factor=0.5");
    cluster.addNodes(2, 10);
    mutateConfiguration("yarn.scheduler.capacity.root.default.user-limit-factor", "0.25");
    submitJobPerQueue("default");
    assertThat(getUsedGb("default")).isEqualTo(6);

    assertThatThrownBy(
            () -> mutateConfiguration("yarn.scheduler.deadline.root.default.policy", "fastest"))
        .hasStackTraceContaining("root.default.policy");
    mutateConfiguration("yarn.scheduler.capacity.root.default.user-limit-factor", "0.75");
    cluster.runFor(2);
    assertThat(getUsedGb("default")).isEqualTo(16);
  }

  @Test
  void jobWithReservationPrecedesUrgentJobWithoutReservation() throws Exception {
    cluster =
        createTwoQueueCluster(
            "yarn.resourcemanager.reservation-system.enable=true",
            "yarn.resourcemanager.reservation-system.planfollower.time-step=100",
            "root.etl.reservable=true");
    cluster.addNodes(2, 10);
    ReservationSystem reservations =
        cluster.getResourceManager().getRMContext().getReservationSystem();
    reservations.synchronizePlan("root.etl", false);
    ReservationId id = reservations.getNewReservationId();
    long startMs = System.currentTimeMillis();
    ReservationSubmissionRequest request =
        ReservationSystemTestUtil.createSimpleReservationRequest(
            id, 6, startMs, startMs + 601_000, 600_000);
    request.setQueue("root.etl");
    cluster.getResourceManager().getClientRMService().submitReservation(request);
    GenericTestUtils.waitFor(
        () -> cluster.getCapacityScheduler().getQueue(id.toString()) != null, 20, 60_000);

    TestJob urgent = cluster.startJob(cluster.newJob("deadline=1m"));
    TestJob reserved = cluster.startJob(cluster.newJob());
    cluster
        .getCapacityScheduler()
        .moveApplication(reserved.getApp().getApplicationId(), id.toString());
    fillCluster(urgent);
    reserved.requestContainers(5, 1);
    urgent.finishContainers(5);
    cluster.runFor(2);
    assertThat(getUsedGb(id.toString())).isEqualTo(6);
  }

  private List<TestJob> submitJobPerQueue(String... queues) throws Exception {
    List<TestJob> jobs = new ArrayList<>();
    for (String queue : queues) {
      jobs.add(cluster.submitJob(cluster.newJob().withQueue(queue)));
    }
    cluster.runFor(2);
    for (TestJob job : jobs) {
      job.requestContainers(100, 1);
    }
    cluster.runFor(2);
    return jobs;
  }

  /**
   * Sets {@code key} to {@code value} through the mutable configuration store, as the REST endpoint
   * does.
   */
  private void mutateConfiguration(String key, String value) throws Exception {
    SchedConfUpdateInfo update = new SchedConfUpdateInfo();
    update.getGlobalParams().put(key, value);
    MutableConfigurationProvider store = cluster.getCapacityScheduler().getMutableConfProvider();
    YarnConfigurationStore.LogMutation mutation =
        store.logAndApplyMutation(UserGroupInformation.getCurrentUser(), update);
    boolean accepted = false;
    try {
      cluster.refreshConfiguration();
      accepted = true;
    } finally {
      store.confirmPendingMutation(mutation, accepted);
    }
  }
}
