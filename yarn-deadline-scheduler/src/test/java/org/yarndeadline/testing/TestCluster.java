package org.yarndeadline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.RMAppManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.ControlledClock;
import org.yarndeadline.DeadlineScheduler;

/**
 * A real ResourceManager with mock nodes and AMs, inline rounds and a clock that the test advances.
 */
public final class TestCluster implements AutoCloseable {
  public static final int GB = 1024;

  private final ControlledClock clock = new ControlledClock();
  private final Map<NodeId, MockNM> nodes = new LinkedHashMap<>();
  private final Set<MockNM> nodesWithoutHeartbeats = new HashSet<>();
  private final List<TestJob> jobs = new ArrayList<>();
  private final MockRM rm;

  /**
   * Returns a configuration with one queue, {@code default}, and an AM limit of 100%. Keys that
   * start with {@code root} get the prefix {@code yarn.scheduler.capacity.}, and keys that start
   * with {@code deadline.} get the prefix {@code yarn.scheduler.}.
   *
   * @param settings overrides, each as {@code key=value}
   */
  public static YarnConfiguration createConfiguration(String... settings) {
    YarnConfiguration conf = new YarnConfiguration();
    conf.setClass(YarnConfiguration.RM_SCHEDULER, DeadlineScheduler.class, ResourceScheduler.class);
    conf.setClass(
        CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY,
        LoopbackRacks.class,
        DNSToSwitchMapping.class);
    conf.set(YarnConfiguration.RM_HOSTNAME, "127.0.0.1");
    applySettings(
        conf,
        "yarn.node-attribute.fs-store.impl.class=" + NoAttributeStore.class.getName(),
        "deadline.round.inline=true",
        "deadline.time-zone=UTC",
        "deadline.history.path=none",
        "yarn.scheduler.maximum-allocation-mb=65536",
        "yarn.scheduler.capacity.maximum-am-resource-percent=1",
        "yarn.cluster.max-application-priority=10",
        "root.queues=default",
        "root.default.capacity=100");
    return applySettings(conf, settings);
  }

  public static YarnConfiguration applySettings(YarnConfiguration conf, String... settings) {
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      String prefix =
          setting.startsWith("root")
              ? CapacitySchedulerConfiguration.PREFIX
              : setting.startsWith("deadline.") ? "yarn.scheduler." : "";
      conf.set(prefix + parts[0], parts[1]);
    }
    return conf;
  }

  public TestCluster(String... settings) {
    this(createConfiguration(settings));
  }

  public TestCluster(YarnConfiguration conf) {
    this(conf, System.currentTimeMillis());
  }

  /** Starts a cluster whose clock reads {@code startMs}. */
  public TestCluster(YarnConfiguration conf, long startMs) {
    clock.setTime(startMs);
    rm =
        new TestResourceManager(conf) {
          @Override
          protected RMAppManager createRMAppManager() {
            return new RMAppManager(
                rmContext, scheduler, masterService, applicationACLsManager, conf) {
              @Override
              protected void submitApplication(
                  ApplicationSubmissionContext context, long wallMs, UserGroupInformation user)
                  throws YarnException {
                super.submitApplication(context, clock.getTime(), user);
              }
            };
          }
        };
    getCapacityScheduler().setClock(clock);
    rm.start();
  }

  public MockRM getResourceManager() {
    return rm;
  }

  public ControlledClock getClock() {
    return clock;
  }

  public CapacityScheduler getCapacityScheduler() {
    return (CapacityScheduler) rm.getResourceScheduler();
  }

  public DeadlineScheduler getScheduler() {
    return (DeadlineScheduler) rm.getResourceScheduler();
  }

  /** Adds a node with as many cores as GB. */
  public MockNM addNode(int rack, int gb) throws Exception {
    return addNode(rack, Resource.newInstance((long) gb * GB, gb));
  }

  public MockNM addNode(int rack, Resource resources) throws Exception {
    MockNM node =
        rm.registerNode(LoopbackRacks.formatHost(rack, nodes.size() + 1) + ":1234", resources);
    nodes.put(node.getNodeId(), node);
    return node;
  }

  public List<MockNM> addNodes(int count, int gb) throws Exception {
    List<MockNM> added = new ArrayList<>();
    while (added.size() < count) {
      added.add(addNode(1, gb));
    }
    return added;
  }

  /** Stops sending heartbeats for {@code node}. */
  public void stopHeartbeats(MockNM node) {
    nodesWithoutHeartbeats.add(node);
  }

  /** Returns a builder for a MapReduce job of user {@code ann} with a 1 GB AM and {@code tags}. */
  public MockRMAppSubmissionData.Builder newJob(String... tags) throws IOException {
    return MockRMAppSubmissionData.Builder.createWithMemory(GB, rm)
        .withUser("ann")
        .withAppName("job " + (char) ('g' + jobs.size() % 20))
        .withAppType("MAPREDUCE")
        .withQueue("default")
        .withApplicationTags(Set.of(tags))
        .withWaitForAppAcceptedState(false);
  }

  /** Submits the job. Its AM registers as soon as it has a container. */
  public TestJob submitJob(MockRMAppSubmissionData.Builder job) throws Exception {
    TestJob submitted = new TestJob(this, MockRMAppSubmitter.submit(rm, job.build()));
    rm.drainEvents();
    jobs.add(submitted);
    return submitted;
  }

  /** Submits {@code job} and runs until its AM has registered. */
  public TestJob startJob(MockRMAppSubmissionData.Builder job) throws Exception {
    TestJob submitted = submitJob(job);
    for (int second = 0; second < 10 && !submitted.isRunning(); second++) {
      runFor(1);
    }
    assertThat(submitted.isRunning())
        .as("the AM of %s started", submitted.getApp().getName())
        .isTrue();
    return submitted;
  }

  /** In each second, every node and then every AM sends a heartbeat. */
  public void runFor(int seconds) throws Exception {
    for (int second = 0; second < seconds; second++) {
      clock.tickSec(1);
      heartbeatNodes();
      for (TestJob job : jobs) {
        job.sendHeartbeat();
      }
      rm.drainEvents();
    }
  }

  /** Sends only the node heartbeats, without advancing the clock. */
  public void heartbeatNodes() throws Exception {
    for (MockNM node : nodes.values()) {
      if (!nodesWithoutHeartbeats.contains(node)) {
        node.nodeHeartbeat(true);
      }
    }
    rm.drainEvents();
  }

  /**
   * Completes {@code containers} with {@code exitStatus} as their nodes would report it, all before
   * the next round.
   */
  public void finishContainers(Collection<Container> containers, int exitStatus) {
    for (Container container : List.copyOf(containers)) {
      ContainerStatus status =
          ContainerStatus.newInstance(container.getId(), ContainerState.COMPLETE, "", exitStatus);
      getCapacityScheduler()
          .completedContainer(
              getCapacityScheduler().getRMContainer(container.getId()),
              status,
              RMContainerEventType.FINISHED);
    }
    rm.drainEvents();
  }

  public void refreshConfiguration(String... settings) throws IOException {
    getCapacityScheduler()
        .reinitialize(
            applySettings(new YarnConfiguration(rm.getConfig()), settings), rm.getRMContext());
  }

  public long getFreeGb() {
    return getCapacityScheduler().getAllNodes().stream()
            .mapToLong(node -> node.getUnallocatedResource().getMemorySize())
            .sum()
        / GB;
  }

  @Override
  public void close() {
    rm.stop();
  }
}
