package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestJob;

/** Tests Hadoop's preemption monitor, with its default timing, on the test clock. */
class MonitorPreemptionTest extends ClusterTestBase {
  private static final String PREEMPTION_PREFIX =
      "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final String LAZY_PREEMPTION_SETTING =
      "yarn.scheduler.capacity.lazy-preemption-enabled=";
  private static final String INTRA_QUEUE_PREFIX = PREEMPTION_PREFIX + "intra-queue-preemption.";

  private ProportionalCapacityPreemptionPolicy monitor;
  private final Set<ContainerId> warnedContainerIds = new HashSet<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queueReclaimsGuaranteeFromLowestRankedJob(boolean lazy) throws Exception {
    startCluster(LAZY_PREEMPTION_SETTING + lazy);
    TestJob older = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    urgent.requestContainers(8, 1);
    fillCluster(older);
    underservedJob.requestContainers(6, 1);
    runMonitor(60, older);
    assertThat(underservedJob.getRunningContainers()).hasSize(6);
    assertThat(getKilledContainerIds(urgent)).isEmpty();
    assertThat(getKilledContainerIds(older)).hasSize(6).isSubsetOf(warnedContainerIds);
  }

  @Test
  void capacitySchedulerPolicyPreemptsNewestJob() throws Exception {
    startCluster("deadline.root.default.policy=stock");
    TestJob older = cluster.startJob(cluster.newJob());
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    urgent.requestContainers(8, 1);
    cluster.runFor(1);
    fillCluster(older);
    underservedJob.requestContainers(6, 1);
    runMonitor(60);
    assertThat(getKilledContainerIds(urgent)).hasSize(6);
    assertThat(getKilledContainerIds(older)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 1", "false, 0.2"})
  void oneNodeIsClearedForALargeContainer(boolean lazy, double terminationFactor) throws Exception {
    startCluster(
        LAZY_PREEMPTION_SETTING + lazy,
        PREEMPTION_PREFIX + "natural_termination_factor=" + terminationFactor);
    TestJob service = cluster.startJob(cluster.newJob().withAppType("SPARK"));
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(service);
    underservedJob.requestContainers(2, 4);
    runMonitor(90, service);
    assertThat(underservedJob.getRunningContainers()).hasSize(2);
    assertThat(getKilledContainerIds(service)).hasSize(8).isSubsetOf(warnedContainerIds);
  }

  @Test
  void strictLocalityIsServedOnItsOwnNode() throws Exception {
    String host = startCluster().get(1).getNodeId().getHost();
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(victim);
    List<ResourceRequest> requests = TestJob.createHostRequests(host, 1, 2);
    requests.subList(1, 3).forEach(request -> request.setRelaxLocality(false));
    underservedJob.requestContainers(requests);
    runMonitor(90);
    assertThat(underservedJob.getRunningContainers()).hasSize(2);
    assertThat(getKilledContainerIds(victim)).hasSize(2);
  }

  @Test
  void nothingIsKilledForAContainerThatFitsNoNode() throws Exception {
    startCluster();
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(victim);
    underservedJob.requestContainers(1, 7);
    runMonitor(45);
    assertThat(getKilledContainerIds(victim)).isEmpty();
  }

  @Test
  void preemptedResourcesAreNotReturnedToVictimDuringLocalityDelay() throws Exception {
    String host = startCluster("deadline.placement.max-wait=1m").get(0).getNodeId().getHost();
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(victim);
    underservedJob.requestContainers(TestJob.createHostRequests(host, 1, 8));
    runMonitor(120);
    assertThat(underservedJob.getRunningContainers()).hasSize(8);
    assertThat(getKilledContainerIds(victim)).hasSize(8);
  }

  @Test
  void queueWithPreemptionDisabledIsNotPreempted() throws Exception {
    startCluster("root.default.disable_preemption=true");
    TestJob exempt = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    fillCluster(exempt);
    underservedJob.requestContainers(1, 4);
    runMonitor(30);
    assertThat(getKilledContainerIds(exempt)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "fifo, priority_first, 100, 0",
    "fair, userlimit_first, 100, 0",
    "fifo, priority_first, 50, 9",
    "fair, userlimit_first, 50, 9"
  })
  void intraQueuePreemptionEnforcesUserLimitsAndRespectsSchedulerOrder(
      String orderingPolicy, String policy, int userPercent, int minReallocatedCount)
      throws Exception {
    startWithIntraQueuePreemption(
        policy,
        "root.default.ordering-policy=" + orderingPolicy,
        "root.default.minimum-user-limit-percent=" + userPercent);
    TestJob older = cluster.startJob(cluster.newJob().withUser("bob"));
    TestJob urgent = fillCluster(cluster.startJob(cluster.newJob("deadline=30m")));
    older.requestContainers(2000, 1);
    runMonitor(60);
    assertThat(getKilledContainerIds(urgent)).hasSameSizeAs(older.getAllocatedContainers());
    assertThat(older.getRunningContainers())
        .hasSizeBetween(minReallocatedCount, minReallocatedCount == 0 ? 0 : 11);
  }

  @Test
  void markedContainersAreKilledToFreeHeadroomUnderParentMaximum() throws Exception {
    startCluster(
        LAZY_PREEMPTION_SETTING + true,
        "root.queues=team,idle",
        "root.team.capacity=50",
        "root.team.maximum-capacity=50",
        "root.idle.capacity=50",
        "root.team.queues=default,etl",
        "root.team.default.capacity=50",
        "root.team.etl.capacity=50",
        "root.team.default.user-limit-factor=-1");
    TestJob victim = cluster.startJob(cluster.newJob());
    TestJob underservedJob = cluster.startJob(cluster.newJob().withQueue("etl"));
    victim.requestContainers(100, 1);
    cluster.runFor(2);
    underservedJob.requestContainers(3, 1);
    runMonitor(60);
    assertThat(underservedJob.getRunningContainers()).hasSize(3);
    assertThat(getKilledContainerIds(victim)).hasSize(3);
    assertThat(getUsedGb("team")).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void intraQueuePreemptionServesHigherPriority(int gb) throws Exception {
    startWithIntraQueuePreemption("priority_first");
    TestJob urgent = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob highPriority =
        cluster.startJob(cluster.newJob().withAppPriority(Priority.newInstance(5)));
    fillCluster(urgent);
    highPriority.requestContainers(4 / gb, gb);
    runMonitor(60);
    assertThat(highPriority.getRunningContainers()).hasSize(4 / gb);
    assertThat(getKilledContainerIds(urgent)).hasSize(4);
  }

  /** The service is within its guarantee, but has containers on every node. */
  @ParameterizedTest
  @CsvSource({"true, 1, false, 1", "true, 1, true, 1", "true, 0, false, 0", "false, 1, false, 0"})
  void aQueueOfHigherPriorityHasANodeClearedForALargeContainer(
      boolean enabled, int priority, boolean lazy, int expectedContainerCount) throws Exception {
    startCluster(
        LAZY_PREEMPTION_SETTING + lazy,
        "root.ordering-policy=priority-utilization",
        "root.etl.priority=" + priority,
        "yarn.scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.enabled="
            + enabled);
    TestJob service = cluster.startJob(cluster.newJob().withAppType("SPARK"));
    TestJob highPriority = cluster.startJob(cluster.newJob().withQueue("etl"));
    service.requestContainers(10, 1);
    cluster.runFor(2);
    highPriority.requestContainers(1, 5);

    runMonitor(70, service);
    assertThat(getKilledContainerIds(service)).as("within the delay and the warning").isEmpty();
    runMonitor(120, service);

    assertThat(highPriority.getRunningContainers()).hasSize(expectedContainerCount);
    assertThat(getKilledContainerIds(service))
        .hasSize(2 * expectedContainerCount)
        .isSubsetOf(warnedContainerIds);
  }

  private void startWithIntraQueuePreemption(String policy, String... settings) throws Exception {
    startCluster(
        mergeSettings(
            settings,
            INTRA_QUEUE_PREFIX + "enabled=true",
            INTRA_QUEUE_PREFIX + "max-allowable-limit=1",
            INTRA_QUEUE_PREFIX + "preemption-order-policy=" + policy));
  }

  private List<MockNM> startCluster(String... settings) throws Exception {
    cluster =
        createTwoQueueCluster(
            mergeSettings(
                settings,
                "yarn.resourcemanager.scheduler.monitor.enable=true",
                PREEMPTION_PREFIX + "monitoring_interval=3600000",
                PREEMPTION_PREFIX + "natural_termination_factor=1",
                PREEMPTION_PREFIX + "total_preemption_per_round=1"));
    monitor =
        new ProportionalCapacityPreemptionPolicy(
            cluster.getResourceManager().getRMContext(),
            cluster.getCapacityScheduler(),
            cluster.getClock());
    return cluster.addNodes(4, 6);
  }

  private void runMonitor(int seconds, TestJob... observedJobs) throws Exception {
    for (int second = 0; second < seconds; second++) {
      if (second % 3 == 0) {
        monitor.editSchedule();
        cluster.getResourceManager().drainEvents();
      }
      cluster.runFor(1);
      for (TestJob job : observedJobs) {
        PreemptionMessage message = job.getLastResponse().getPreemptionMessage();
        if (message != null) {
          message
              .getContract()
              .getContainers()
              .forEach(container -> warnedContainerIds.add(container.getId()));
        }
      }
    }
  }

  /**
   * Returns the containers of {@code job} that have ended. All were killed, since no task in these
   * tests completes.
   */
  private static List<ContainerId> getKilledContainerIds(TestJob job) {
    List<Container> killed = new ArrayList<>(job.getAllocatedContainers());
    killed.removeAll(job.getRunningContainers());
    return killed.stream().map(Container::getId).toList();
  }
}
