package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.awaitility.Awaitility;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestResourceManager;

/**
 * A real ResourceManager that runs rounds on their own thread in real time, with simulated nodes
 * and AMs that survive its restarts. Its queues are {@code a} and {@code b}.
 */
final class LiveCluster implements AutoCloseable {
  static final String LABEL = "spare";

  /** Long enough that only a stalled cluster reaches it, even on a loaded machine. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  final FaultInjector faultInjector = new FaultInjector();
  private final Map<NodeId, LiveNode> nodes = new LinkedHashMap<>();
  private final List<LiveJob> jobs = new ArrayList<>();
  private YarnConfiguration conf;
  private MockRM rm;
  private int lastPort = 1_000;
  private long launchedContainerCount;

  static YarnConfiguration createConfiguration(String... settings) {
    return TestCluster.applySettings(
        TestCluster.createConfiguration(
            "yarn.resourcemanager.scheduler.class=" + FaultInjectingScheduler.class.getName(),
            "yarn.resourcemanager.am.max-attempts=1000",
            "yarn.node-labels.enabled=true",
            "deadline.round.inline=false",
            "deadline.round.interval=5ms",
            "deadline.placement.max-wait=10ms",
            "root.queues=a,b",
            "root.a.capacity=50",
            "root.b.capacity=50",
            "root.a.user-limit-factor=2",
            "root.b.user-limit-factor=2"),
        settings);
  }

  LiveCluster(String... settings) throws Exception {
    conf = createConfiguration(settings);
    startResourceManager();
  }

  /** Wraps a ResourceManager that is already active. */
  LiveCluster(MockRM active) throws Exception {
    conf = new YarnConfiguration(active.getConfig());
    connect(active);
  }

  MockRM getResourceManager() {
    return rm;
  }

  DeadlineScheduler getScheduler() {
    return (DeadlineScheduler) rm.getResourceScheduler();
  }

  IndexInspector createIndexInspector() {
    return new IndexInspector(getScheduler());
  }

  List<LiveNode> getNodes() {
    return List.copyOf(nodes.values());
  }

  /** Returns the jobs that have not been observed to end. */
  List<LiveJob> getActiveJobs() {
    return List.copyOf(jobs);
  }

  /** Returns the number of containers launched so far. */
  long getLaunchedContainerCount() {
    return launchedContainerCount;
  }

  /** Stops the ResourceManager, and starts another with these settings changed. */
  void restart(String... settings) throws Exception {
    rm.stop();
    conf = TestCluster.applySettings(new YarnConfiguration(conf), settings);
    startResourceManager();
  }

  /** Switches to {@code active}. Nodes register with it immediately, and AMs at the next step. */
  void connect(MockRM active) throws Exception {
    rm = active;
    getLabelManager().addToCluserNodeLabels(List.of(NodeLabel.newInstance(LABEL, true)));
    for (LiveNode node : nodes.values()) {
      node.register(rm);
    }
    rm.drainEvents();
  }

  void refreshSettings(String... settings) throws IOException {
    getScheduler()
        .reinitialize(
            TestCluster.applySettings(new YarnConfiguration(conf), settings), rm.getRMContext());
  }

  void addNodes(int count, int gb) throws Exception {
    for (int added = 0; added < count; added++) {
      addNode(LoopbackRacks.formatHost(1 + nodes.size() % 2, 1 + nodes.size()), gb);
    }
  }

  /** Registers a node on {@code host} with a unique port. */
  LiveNode addNode(String host, int gb) throws Exception {
    LiveNode node = new LiveNode(NodeId.newInstance(host, ++lastPort), gb);
    nodes.put(node.id, node);
    node.register(rm);
    rm.drainEvents();
    return node;
  }

  void expireNode(LiveNode node) {
    nodes.remove(node.id);
    node.simulateCrash();
    dispatchEvent(new RMNodeEvent(node.id, RMNodeEventType.EXPIRE));
  }

  void resizeNode(LiveNode node, int gb) {
    Resource size = Resource.newInstance((long) gb * TestCluster.GB, gb);
    dispatchEvent(new RMNodeResourceUpdateEvent(node.id, ResourceOption.newInstance(size, -1)));
  }

  /** No queue has capacity in {@link #LABEL}, so a node with that label gets no containers. */
  void setNodeLabels(LiveNode node, Set<String> names) throws IOException {
    getLabelManager().replaceLabelsOnNode(Map.of(node.id, names));
    rm.drainEvents();
  }

  LiveJob submitJob(String queue, String user, String... tags) throws Exception {
    RMApp app =
        MockRMAppSubmitter.submit(
            rm,
            MockRMAppSubmissionData.Builder.createWithMemory(TestCluster.GB, rm)
                .withUser(user)
                .withAppName("job")
                .withAppType("MAPREDUCE")
                .withQueue(queue)
                .withApplicationTags(Set.of(tags))
                .withWaitForAppAcceptedState(false)
                .build());
    LiveJob job = new LiveJob(this, app.getApplicationId());
    // Waits until the application is persisted, as a client does, so that a restart cannot lose it.
    waitUntil(() -> !Set.of(RMAppState.NEW, RMAppState.NEW_SAVING).contains(app.getState()));
    jobs.add(job);
    return job;
  }

  /** Submits a job of user {@code ann} to queue {@code a}, and runs until its AM is running. */
  LiveJob startJob(String... tags) throws Exception {
    LiveJob job = submitJob("a", "ann", tags);
    runUntil(job::isRunning);
    return job;
  }

  /** Runs a short job with {@code profile} to completion, so that the profile has history. */
  void runProfileJob(String profile) throws Exception {
    runUntil(startJob("profile=" + profile).requestTasks(2).setTaskDuration(2)::hasEnded);
  }

  /**
   * Starts a job with {@code profile}, and fails unless its estimate basis becomes {@code HISTORY}
   * within the timeout.
   */
  void assertProfileHasHistory(String profile) throws Exception {
    LiveJob job = startJob("profile=" + profile);
    runUntil(() -> createIndexInspector().estimateJob(job.id).basis() == Estimate.Basis.HISTORY);
  }

  /** Launches {@code container} on its node. Returns false if the node has been removed. */
  boolean launchContainer(Container container, LiveJob job) {
    launchedContainerCount++;
    LiveNode node = nodes.get(container.getNodeId());
    if (node != null) {
      node.launchContainer(container, job);
    }
    return node != null;
  }

  /** Advances tasks by one heartbeat, then sends a heartbeat from every node and AM. */
  void runStep() throws Exception {
    for (LiveNode node : nodes.values()) {
      node.advanceTasks();
      node.sendHeartbeat();
    }
    rm.drainEvents();
    jobs.removeIf(LiveJob::hasEnded);
    for (LiveJob job : jobs) {
      callAsAm(job, job::runStep);
    }
    rm.drainEvents();
  }

  void runUntil(BooleanSupplier condition) throws Exception {
    runUntil(condition, this::runStep);
  }

  static void runUntil(BooleanSupplier condition, Action stepAction) throws Exception {
    Awaitility.await("expected cluster condition")
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(3))
        .atMost(TIMEOUT)
        .until(() -> {
          if (condition.getAsBoolean()) {
            return true;
          }
          stepAction.run();
          return false;
        });
  }

  /** Waits for {@code condition} without sending node or AM heartbeats. */
  static void waitUntil(BooleanSupplier condition) throws Exception {
    runUntil(condition, () -> {});
  }

  /**
   * Asserts that the index converges to YARN's resource accounting, in much less time than the
   * index's own audit interval.
   */
  void assertIndexConsistent() throws Exception {
    List<String> differences = List.of();
    for (int attempt = 0; attempt < 40 && (attempt == 0 || !differences.isEmpty()); attempt++) {
      for (LiveNode node : nodes.values()) {
        node.sendHeartbeat();
      }
      for (LiveJob job : jobs) {
        if (job.isRunning()) {
          callAsAm(job, () -> job.sendRequests(List.of()));
        }
      }
      rm.drainEvents();
      Thread.sleep(attempt);
      differences = createIndexInspector().findDifferences();
    }
    assertThat(differences)
        .as("differences between the index and YARN's resource accounting")
        .isEmpty();
  }

  @Override
  public void close() {
    rm.stop();
  }

  interface Action {
    void run() throws Exception;
  }

  /**
   * Runs {@code call}, ignoring a {@code YarnException} only if the attempt has just ended, as when
   * {@code job} was killed.
   */
  void callAsAm(LiveJob job, Action call) throws Exception {
    try {
      call.run();
    } catch (YarnException exception) {
      rm.drainEvents();
      if (job.isRunning()) {
        throw exception;
      }
    }
  }

  private void startResourceManager() throws Exception {
    MockRM next = new TestResourceManager(conf);
    if (next.getResourceScheduler() instanceof FaultInjectingScheduler injectingScheduler) {
      injectingScheduler.faultInjector = faultInjector;
    }
    next.start();
    connect(next);
  }

  @SuppressWarnings("unchecked")
  private void dispatchEvent(RMNodeEvent event) {
    rm.getRMContext().getDispatcher().getEventHandler().handle(event);
    rm.drainEvents();
  }

  private RMNodeLabelsManager getLabelManager() {
    return rm.getRMContext().getNodeLabelManager();
  }
}
