package org.yarndeadline.benchmarks.federation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterRegisterRequest;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.router.clientrm.FederationClientInterceptor;
import org.apache.hadoop.yarn.server.router.clientrm.RouterClientRMService;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yarndeadline.DeadlineScheduler;

/**
 * Tests a client that connects only to the Federation Router, with a sub-cluster that runs this
 * scheduler.
 */
class RouterIT {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Resource WHOLE_NODE = Resource.newInstance(2048, 1);

  private final RouterClientRMService router = new RouterClientRMService();
  private final YarnClient client = YarnClient.createYarnClient();

  /** Its single node is registered but has no NodeManager process, so AM launch is disabled. */
  private final ResourceManager rm =
      new ResourceManager() {
        @Override
        protected ApplicationMasterLauncher createAMLauncher() {
          return new ApplicationMasterLauncher(rmContext) {
            @Override
            public synchronized void handle(AMLauncherEvent event) {}
          };
        }

        @Override
        protected void startWepApp() {}
      };

  @BeforeEach
  void startCluster() throws Exception {
    startSubCluster();
    String routerAddress = LOOPBACK + ":" + NetUtils.getFreeSocketPort();
    startRouter(routerAddress);
    var conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_ADDRESS, routerAddress);
    client.init(conf);
    client.start();
  }

  @AfterEach
  void stopCluster() {
    client.stop();
    router.stop();
    rm.stop();
  }

  @Test
  void jobWithDeadlineStartsBeforeEarlierJobWithoutDeadline() throws Exception {
    ApplicationId first = submitApplication();
    awaitAmContainer(first);
    ApplicationId noDeadlineJob = submitApplication();
    ApplicationId urgent = submitApplication("deadline=3m");
    GenericTestUtils.waitFor(() -> getDiagnostics(urgent).contains("Deadline "), 50, 60_000);

    client.killApplication(first);

    awaitAmContainer(urgent);
    assertThat(hasAmContainer(noDeadlineJob)).isFalse();
    assertThatThrownBy(() -> submitApplication("deadline=soon"))
        .hasStackTraceContaining("deadline=soon");
  }

  private void startSubCluster() throws Exception {
    var conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_SCHEDULER, DeadlineScheduler.class.getName());
    conf.set("yarn.scheduler.deadline.history.path", "none");
    conf.set(YarnConfiguration.RM_HOSTNAME, LOOPBACK);
    conf.set(YarnConfiguration.PROXY_ADDRESS, LOOPBACK + ":9099");
    for (String key :
        List.of(
            YarnConfiguration.RM_ADDRESS,
            YarnConfiguration.RM_ADMIN_ADDRESS,
            YarnConfiguration.RM_SCHEDULER_ADDRESS,
            YarnConfiguration.RM_RESOURCE_TRACKER_ADDRESS)) {
      conf.set(key, LOOPBACK + ":0");
    }
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 200_000);
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");
    rm.init(conf);
    rm.start();
    rm.getResourceTrackerService()
        .registerNodeManager(
            RegisterNodeManagerRequest.newInstance(
                NodeId.newInstance(LOOPBACK, 1),
                2,
                WHOLE_NODE,
                YarnVersionInfo.getVersion(),
                List.of(),
                List.of()));
  }

  private void startRouter(String address) throws YarnException {
    var conf = new YarnConfiguration();
    conf.setBoolean(YarnConfiguration.FEDERATION_ENABLED, true);
    conf.setInt(YarnConfiguration.FEDERATION_CACHE_TIME_TO_LIVE_SECS, 0);
    conf.set(YarnConfiguration.ROUTER_BIND_HOST, LOOPBACK);
    conf.set(YarnConfiguration.ROUTER_CLIENTRM_ADDRESS, address);
    conf.set(
        YarnConfiguration.ROUTER_CLIENTRM_INTERCEPTOR_CLASS_PIPELINE,
        FederationClientInterceptor.class.getName());
    String rmAddress = LOOPBACK + ":" + rm.getClientRMService().getBindAddress().getPort();
    FederationStateStoreFacade.getInstance(conf)
        .getStateStore()
        .registerSubCluster(
            SubClusterRegisterRequest.newInstance(
                SubClusterInfo.newInstance(
                    SubClusterId.newInstance("one"),
                    rmAddress,
                    rmAddress,
                    rmAddress,
                    rmAddress,
                    SubClusterState.SC_RUNNING,
                    System.currentTimeMillis(),
                    "{}")));
    router.init(conf);
    router.start();
  }

  private ApplicationId submitApplication(String... tags) throws IOException, YarnException {
    ApplicationSubmissionContext job = client.createApplication().getApplicationSubmissionContext();
    job.setQueue("default");
    job.setApplicationTags(Set.of(tags));
    job.setResource(WHOLE_NODE);
    job.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    return client.submitApplication(job);
  }

  private String getDiagnostics(ApplicationId job) {
    try {
      return client.getApplicationReport(job).getDiagnostics();
    } catch (IOException | YarnException e) {
      throw new AssertionError(e);
    }
  }

  private void awaitAmContainer(ApplicationId job) throws Exception {
    GenericTestUtils.waitFor(() -> hasAmContainer(job), 50, 60_000);
  }

  private boolean hasAmContainer(ApplicationId job) {
    RMAppAttempt attempt = rm.getRMContext().getRMApps().get(job).getCurrentAppAttempt();
    return attempt != null && attempt.getMasterContainer() != null;
  }
}
