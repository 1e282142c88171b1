package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.AdminService;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.testing.Browser;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestResourceManager;
import org.yarndeadline.testing.WebCluster;

/** Tests failover between two ResourceManagers, with state in ZooKeeper. */
class FailoverTest {
  private static final String NO_ELECTOR = YarnConfiguration.AUTO_FAILOVER_ENABLED + "=false";
  static final String LEADER_LOCK_PATH = "/yarn-leader-election/test/ActiveStandbyElectorLock";
  private static final StateChangeRequestInfo USER_REQUEST =
      new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);

  @AutoClose private EmbeddedZooKeeper zooKeeper;
  private LiveCluster cluster;
  private LiveJob job;
  private OptionalLong deadline;

  @BeforeEach
  void startZooKeeper(@TempDir Path tempDirectory) throws Exception {
    zooKeeper = new EmbeddedZooKeeper(tempDirectory);
  }

  @Test
  void manualFailoverPreservesStateAndLeaksNoScheduler() throws Exception {
    try (MockRM first = startResourceManager("rm1", NO_ELECTOR);
        MockRM second = startResourceManager("rm2", NO_ELECTOR)) {
      first.getAdminService().transitionToActive(USER_REQUEST);
      startJobOn(first);

      for (MockRM next : List.of(second, first)) {
        WeakReference<Object> previousScheduler = new WeakReference<>(cluster.getScheduler());
        cluster.getResourceManager().getAdminService().transitionToStandby(USER_REQUEST);
        next.getAdminService().transitionToActive(USER_REQUEST);
        assertJobContinuesOn(next);
        LiveCluster.runUntil(() -> previousScheduler.refersTo(null), System::gc);
      }
      assertJobFinishes();
    }
  }

  @Test
  void automaticFailoverPreservesHistory(@TempDir Path tempDirectory) throws Exception {
    Path file = tempDirectory.resolve("history.json");
    String[] history = {
      "deadline.history.path=" + file.toUri(), "deadline.history.save-interval=50ms"
    };
    try (MockRM first = startResourceManager("rm1", history)) {
      awaitHaState(first, HAServiceState.ACTIVE);
      try (MockRM second = startResourceManager("rm2", history)) {
        startJobOn(first);
        cluster.runProfileJob("nightly");

        // The first ResourceManager detects the expiry later, so both are briefly active.
        zooKeeper.expireOwnerSession(LEADER_LOCK_PATH);
        awaitHaState(second, HAServiceState.ACTIVE);
        awaitHaState(first, HAServiceState.STANDBY);
        assertJobContinuesOn(second);
        cluster.assertProfileHasHistory("nightly");
        cluster.runProfileJob("weekly");
        LiveCluster.waitUntil(() -> LearnedHistoryTest.fileContains(file, "weekly"));
      }

      awaitHaState(first, HAServiceState.ACTIVE);
      assertJobContinuesOn(first);
      cluster.assertProfileHasHistory("weekly");
      assertJobFinishes();
    }
  }

  @Test
  void openPageReportsFailoverAndOutcomeLogContinues(@TempDir Path tempDirectory) throws Exception {
    String firstAddress = WebCluster.findFreeAddress();
    String history = "deadline.history.path=" + tempDirectory.resolve("history.json").toUri();
    // Hadoop's web filters are static, so only one of the two in this JVM can have a web server.
    try (Browser browser = new Browser();
        MockRM first =
            startResourceManager(
                "rm1",
                NO_ELECTOR,
                history,
                "mockrm.webapp.enabled=true",
                "yarn.resourcemanager.webapp.address.rm1=" + firstAddress,
                "yarn.resourcemanager.webapp.address.rm2=" + WebCluster.findFreeAddress());
        MockRM second = startResourceManager("rm2", NO_ELECTOR, history)) {
      first.getAdminService().transitionToActive(USER_REQUEST);
      startJobOn(first);
      cluster.runProfileJob("before");
      browser.openUrl("http://" + firstAddress + "/deadline#job=" + job.id);
      browser.waitForText("#job", "Deadline");

      first.getAdminService().transitionToStandby(USER_REQUEST);
      browser.waitForText("body", "Can not find any active RM");
      second.getAdminService().transitionToActive(USER_REQUEST);
      assertJobContinuesOn(second);
      cluster.runProfileJob("after");

      second.getAdminService().transitionToStandby(USER_REQUEST);
      first.getAdminService().transitionToActive(USER_REQUEST);
      assertJobContinuesOn(first);
      browser.waitUntil("document.getElementById('trouble')?.hidden");
      browser.getPage().navigate("http://" + firstAddress + "/deadline#job=" + job.id);
      browser.waitForText("#job", "Deadline");
      browser.getPage().navigate("http://" + firstAddress + "/deadline/v1/outcomes");
      browser.waitForText("body", "\"noDeadline\":2");
    }
  }

  private void startJobOn(MockRM active) throws Exception {
    cluster = new LiveCluster(active);
    cluster.addNodes(2, 8);
    job = cluster.startJob("deadline=1h").requestTasks(2);
    cluster.runUntil(() -> job.getRunningContainers().size() == 2);
    deadline = cluster.createIndexInspector().getJob(job.id).deadlineMs();
    assertThat(deadline).isPresent();
  }

  /**
   * Asserts that the job retains its containers and deadline under {@code next}, and is allocated
   * more containers.
   */
  private void assertJobContinuesOn(MockRM next) throws Exception {
    Set<ContainerId> containersBefore = job.getRunningContainers();
    cluster.connect(next);
    job.requestTasks(containersBefore.size() + 2);
    cluster.runUntil(() -> job.getRunningContainers().size() >= containersBefore.size() + 2);
    cluster.assertIndexConsistent();

    assertThat(job.getRunningContainers()).containsAll(containersBefore);
    assertThat(cluster.createIndexInspector().getJob(job.id).deadlineMs()).isEqualTo(deadline);
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
  }

  private void assertJobFinishes() throws Exception {
    job.setTaskDuration(1);
    cluster.runUntil(job::hasEnded);
    assertThat(job.succeededAtFirstAttempt()).isTrue();
  }

  /** Synchronizes on the admin service, which is locked for the whole of an HA transition. */
  static void awaitHaState(MockRM rm, HAServiceState expectedState) throws Exception {
    LiveCluster.waitUntil(() -> {
      synchronized (rm.getAdminService()) {
        return rm.getRMContext().getHAServiceState() == expectedState;
      }
    });
  }

  private MockRM startResourceManager(String id, String... settings) {
    return startResourceManager(zooKeeper, id, settings);
  }

  static MockRM startResourceManager(EmbeddedZooKeeper zooKeeper, String id, String... settings) {
    YarnConfiguration conf =
        LiveCluster.createConfiguration(
            zooKeeper.buildRecoverySettings(
                "yarn.resourcemanager.ha.enabled=true",
                "yarn.resourcemanager.cluster-id=test",
                "yarn.resourcemanager.ha.rm-ids=rm1,rm2",
                "yarn.resourcemanager.hostname.rm1=127.0.0.1",
                "yarn.resourcemanager.hostname.rm2=127.0.0.2",
                // A standby asks each admin server for its state before it answers a web request.
                // None listens here, and the default retry interval exceeds the page's timeout.
                "ipc.client.connect.retry.interval=1",
                "yarn.resourcemanager.ha.id=" + id));
    MockRM rm =
        new TestResourceManager(TestCluster.applySettings(conf, settings)) {
          @Override
          protected AdminService createAdminService() {
            return new AdminService(this) {
              @Override
              protected void startServer() {}

              @Override
              protected void stopServer() {}

              // Becoming active refreshes the queues, which here are in no file.
              @Override
              protected Configuration loadNewConfiguration() {
                return getConfig();
              }
            };
          }

          // Hadoop leaves a standby's connection to ZooKeeper open.
          @Override
          protected void serviceStop() throws Exception {
            super.serviceStop();
            getRMContext().getStateStore().stop();
          }
        };
    rm.start();
    return rm;
  }
}
