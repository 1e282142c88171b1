package org.yarndeadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.ResourceManagerFactory;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/**
 * A real ResourceManager under a synthetic load, with its scheduler's CPU time measured. Every node
 * and every AM heartbeats once per second. The measurement excludes the harness and the rest of the
 * ResourceManager.
 */
final class BenchmarkHarness implements AutoCloseable {
  /** Notified of completed containers, and of containers that AMs acquire. */
  interface ContainerListener {
    default void onContainersCompleted(HarnessNode node, int containerCount) {}

    default void onContainerAcquired(HarnessNode node, Container container) {}
  }

  private static final int TICKS_PER_SECOND = 50;

  /**
   * FairScheduler updates twice per second by default; the other schedulers have no periodic
   * update.
   */
  private static final int TICKS_PER_UPDATE = TICKS_PER_SECOND / 2;

  /** Far longer than any scheduler takes to start the AMs or to fill a cluster. */
  private static final int STARTUP_TIMEOUT_SECONDS = 120;

  /** The minimum sample size when a slow scheduler exhausts its CPU time limit. */
  private static final int MIN_SAMPLE_CONTAINERS = 500;

  /**
   * Below 1 because the last slots can stay free for a long time, on nodes that are local to no
   * task.
   */
  private static final double FULL_UTILIZATION = 0.99;

  final LoadSpec load;
  final ResourceNameTable resourceNames;
  final HarnessClock clock = new HarnessClock();
  final VirtualResourceManager rm;
  private final Map<String, String> settings;
  private final List<HarnessNode> nodes = new ArrayList<>();
  private final Map<NodeId, HarnessNode> nodesById = new HashMap<>();
  private final Map<ApplicationId, Integer> jobIndexesAwaitingAm = new HashMap<>();
  private final @Nullable HarnessJob[] jobs;
  private final Queue<SchedulerEvent> events = new ArrayDeque<>();
  private final Queue<RMAppAttempt> launches = new ArrayDeque<>();
  private final CpuMeter schedulerCpu = new CpuMeter();
  private final CpuMeter allocateCpu = new CpuMeter();
  private ContainerListener listener = new ContainerListener() {};
  private boolean amHeartbeatsEnabled;
  private int tickCount;
  private int submittedCount;
  private long usedCount;
  private long nodeLocalCount;
  private long releasedCount;

  /**
   * Starts an empty cluster. CapacityScheduler iterates over all queues for each added node, so the
   * queues are configured last.
   */
  BenchmarkHarness(LoadSpec load, Map<String, String> settings) {
    this.load = load;
    this.settings = new HashMap<>(settings);
    resourceNames = new ResourceNameTable(load.nodes());
    jobs = new HarnessJob[load.jobs()];
    Map<String, String> firstLeafOnly = new HashMap<>(settings);
    String path = QueuePlan.ROOT;
    for (String name : load.getFirstLeafPathComponents()) {
      firstLeafOnly.put(QueuePlan.PREFIX + path + ".queues", name);
      path += "." + name;
      firstLeafOnly.put(QueuePlan.PREFIX + path + ".capacity", "100");
    }
    firstLeafOnly.keySet().removeIf(key -> key.contains("accessible-node-labels"));
    firstLeafOnly.put(
        YarnConfiguration.NODE_LABELS_ENABLED,
        String.valueOf(load.style() == LoadSpec.Style.LABELS));
    IdentityGroupMapping.install();
    rm = ResourceManagerFactory.start(firstLeafOnly, clock, launches::add);
    for (int host = 0; host < load.nodes(); host++) {
      var node = new HarnessNode(host, resourceNames, rm);
      nodes.add(node);
      nodesById.put(node.node.getNodeID(), node);
      rm.addNode(node.node);
    }
    if (load.style() == LoadSpec.Style.LABELS) {
      rm.addToPartition(
          NodeLabel.newInstance(LoadSpec.PARTITION, /* isExclusive= */ true),
          nodes.stream().filter(node -> node.hostIndex % 2 == 1).map(node -> node.node).toList());
    }
    refreshQueues(Map.of());
    rm.redirectSchedulerEvents(events);
  }

  void refreshQueues(Map<String, String> changes) {
    var conf = new Configuration(rm.getScheduler().getConfig());
    settings.putAll(changes);
    settings.forEach(conf::set);
    try {
      rm.getScheduler().reinitialize(conf, rm.getContext());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void submitAll() {
    for (int jobIndex = 0; jobIndex < jobs.length; jobIndex++) {
      submitJob(jobIndex);
    }
    drainEvents();
  }

  /** Submits all jobs and runs until each has an AM. No AM has sent a request yet. */
  void startAms() {
    submitAll();
    awaitAms();
  }

  void awaitAms() {
    runWhile(() -> !jobIndexesAwaitingAm.isEmpty(), STARTUP_TIMEOUT_SECONDS);
    if (!jobIndexesAwaitingAm.isEmpty()) {
      throw new InputException(
          jobIndexesAwaitingAm.size()
              + " AMs were not allocated a container within "
              + STARTUP_TIMEOUT_SECONDS
              + " s on "
              + load.getLabel());
    }
  }

  /**
   * Calls {@code allocate} for all AMs at the same instant, and enables their heartbeats, one per
   * second.
   */
  void heartbeatAllAms() {
    amHeartbeatsEnabled = true;
    sendAmHeartbeats(Arrays.stream(jobs).filter(Objects::nonNull).toList());
  }

  /**
   * Runs until the cluster is full or one second adds no container, then has the AMs pull their
   * allocations.
   */
  void fillCluster() {
    int previousCount = -1;
    for (int second = 0;
        second < STARTUP_TIMEOUT_SECONDS
            && countContainers() > previousCount
            && getUtilization() < FULL_UTILIZATION;
        second++) {
      previousCount = countContainers();
      runSeconds(1);
    }
    heartbeatAllAms();
  }

  void runSeconds(int seconds) {
    runWhile(() -> true, seconds);
  }

  void runWhile(BooleanSupplier condition, int timeoutSeconds) {
    for (int tick = 0;
        tick < timeoutSeconds * TICKS_PER_SECOND && condition.getAsBoolean();
        tick++) {
      runTick();
    }
  }

  /** Makes subsequent ticks follow the wall clock, and rounds run on their own thread. */
  void switchToRealTime() {
    refreshQueues(Map.of("yarn.scheduler.deadline.round.inline", "false"));
    clock.switchToRealTime();
  }

  void setListener(ContainerListener newListener) {
    listener = newListener;
  }

  HarnessCounters getTotals() {
    return new HarnessCounters(
        clock.getTime(),
        schedulerCpu.getTotalNanos() + CpuMeter.getOtherThreadsNanos(),
        allocateCpu.getTotalNanos(),
        usedCount,
        nodeLocalCount,
        releasedCount);
  }

  HarnessCounters measure(Runnable action) {
    HarnessCounters before = getTotals();
    action.run();
    return getTotals().minus(before);
  }

  /**
   * Runs for {@code seconds}, or until {@code maxCpuSeconds} are consumed and the minimum sample
   * size is reached.
   */
  HarnessCounters runSeconds(int seconds, double maxCpuSeconds) {
    double endNanos = schedulerCpu.getTotalNanos() + 1e9 * maxCpuSeconds;
    long minUsedCount = usedCount + MIN_SAMPLE_CONTAINERS;
    return measure(() ->
        runWhile(
            () -> schedulerCpu.getTotalNanos() < endNanos || usedCount < minUsedCount, seconds));
  }

  int countContainers() {
    return rm.getScheduler().getNodeTracker().getAllNodes().stream()
        .mapToInt(SchedulerNode::getNumContainers)
        .sum();
  }

  int getPendingTaskCount() {
    return rm.getScheduler().getRootQueueMetrics().getPendingContainers();
  }

  double getUtilization() {
    return (double) countContainers() / (LoadSpec.SLOTS_PER_NODE * load.nodes());
  }

  List<HarnessNode> getNodes() {
    return nodes;
  }

  HarnessNode getNode(Container container) {
    return requireNonNull(nodesById.get(container.getNodeId()));
  }

  void recordAllocations(List<Container> allocated, int nodeLocal, int surplusCount) {
    usedCount += allocated.size() - surplusCount;
    nodeLocalCount += nodeLocal;
    releasedCount += surplusCount;
    allocated.forEach(container -> listener.onContainerAcquired(getNode(container), container));
  }

  /** Dispatches scheduler and ResourceManager events until both queues are empty. */
  void drainEvents() {
    rm.drainEvents();
    while (!events.isEmpty()) {
      schedulerCpu.runMeasured(() -> {
        while (!events.isEmpty()) {
          rm.getScheduler().handle(events.remove());
        }
      });
      rm.drainEvents();
    }
  }

  @Override
  public void close() {
    rm.close();
  }

  private void runTick() {
    clock.advance(1000 / TICKS_PER_SECOND);
    int tickInSecond = tickCount++ % TICKS_PER_SECOND;
    for (int host = tickInSecond; host < nodes.size(); host += TICKS_PER_SECOND) {
      HarnessNode node = nodes.get(host);
      listener.onContainersCompleted(node, node.completeExpiredContainers(clock.getTime()));
      events.add(new NodeUpdateSchedulerEvent(node.node));
    }
    drainEvents();
    if (tickInSecond % TICKS_PER_UPDATE == 0) {
      schedulerCpu.runMeasured(rm.getScheduler()::update);
    }
    while (!launches.isEmpty()) {
      launchAm(launches.remove());
    }
    List<HarnessJob> heartbeatingJobs = new ArrayList<>();
    for (int jobIndex = tickInSecond;
        amHeartbeatsEnabled && jobIndex < jobs.length;
        jobIndex += TICKS_PER_SECOND) {
      HarnessJob job = jobs[jobIndex];
      if (job != null && job.isDone()) {
        replaceJob(job, jobIndex);
      } else if (job != null) {
        heartbeatingJobs.add(job);
      }
    }
    sendAmHeartbeats(heartbeatingJobs);
  }

  private void sendAmHeartbeats(List<HarnessJob> ams) {
    if (!ams.isEmpty()) {
      ams.forEach(HarnessJob::prepareHeartbeat);
      allocateCpu.runMeasured(() -> ams.forEach(am -> am.sendHeartbeat(rm.getScheduler())));
      ams.forEach(HarnessJob::handleResponse);
    }
  }

  private void submitJob(int jobIndex) {
    try {
      jobIndexesAwaitingAm.put(
          rm.submitOrThrow(load.createSubmission(++submittedCount, jobIndex)), jobIndex);
    } catch (YarnException e) {
      throw new InputException("Job " + submittedCount + " was rejected: " + e.getMessage(), e);
    }
  }

  private void launchAm(RMAppAttempt attempt) {
    Container amContainer = attempt.getMasterContainer();
    HarnessNode node = getNode(amContainer);
    node.node.reportLaunched(amContainer.getId());
    listener.onContainerAcquired(node, amContainer);

    int jobIndex =
        requireNonNull(jobIndexesAwaitingAm.remove(attempt.getAppAttemptId().getApplicationId()));
    jobs[jobIndex] = new HarnessJob(attempt, this);
  }

  private void replaceJob(HarnessJob job, int jobIndex) {
    Container amContainer = job.attempt.getMasterContainer();
    job.unregister();
    getNode(amContainer).completeContainer(amContainer.getId());
    jobs[jobIndex] = null;
    submitJob(jobIndex);
  }
}
