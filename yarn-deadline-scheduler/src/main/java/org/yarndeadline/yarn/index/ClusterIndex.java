package org.yarndeadline.yarn.index;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.EndedJob;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.settings.SettingValues;

/**
 * The entry point of the index. The ResourceManager's threads report changes here without locking;
 * the round thread then rereads only the changed entries, in {@link #createSnapshot}.
 */
public final class ClusterIndex {
  /** A call that blacklists more hosts indicates a problem with the job, not with the nodes. */
  private static final int MAX_BLACKLIST_FAILURES_PER_CALL = 3;

  /** If this setting is enabled, YARN itself subtracts acquired containers from the requests. */
  private static final String AUTO_CORRECT_KEY =
      "yarn.resourcemanager.scheduler.autocorrect.container.allocation";

  private final CapacityScheduler scheduler;
  private final MonotonicClock clock;
  private final IndexEventQueue eventQueue = new IndexEventQueue();
  private final Map<ApplicationId, JobEntry> jobs = new ConcurrentHashMap<>();
  private final Map<NodeId, NodeEntry> nodes = new ConcurrentHashMap<>();
  private final ClusterState state;
  private BiConsumer<ContainerAllocation, Locality> allocationListener =
      (allocation, locality) -> {};

  private volatile boolean autoCorrectEnabled;

  /**
   * A NodeManager does not report its CPU limit, so the ResourceManager's setting is used for all
   * nodes.
   */
  private volatile double yarnCpuShare = 1;

  private volatile SettingValues settings = new SettingValues(Map.of());

  /**
   * Creates an empty index.
   *
   * @param exceptionGuard runs an action and catches its exceptions, so that other actions still
   *     run
   */
  public ClusterIndex(CapacityScheduler scheduler, Consumer<Runnable> exceptionGuard) {
    this.scheduler = scheduler;
    clock = new MonotonicClock(() -> scheduler.getClock().getTime());
    state = new ClusterState(scheduler, eventQueue, jobs, nodes, exceptionGuard);
  }

  public SettingValues getSettings() {
    return settings;
  }

  public long getNowMs() {
    return clock.getNowMs();
  }

  /** Returns the offset to add to a wall-clock time, which compensates for clock steps. */
  public long getClockOffsetMs() {
    return clock.getOffsetMs();
  }

  public boolean hasChanges() {
    return eventQueue.hasChanges();
  }

  public void setChangeListener(Runnable listener) {
    eventQueue.setChangeListener(listener);
  }

  public void configure(SettingValues values) {
    settings = values;
    clock.setRealTime(!values.getSchedulerSettings().inlineRounds());
    autoCorrectEnabled = scheduler.getConfig().getBoolean(AUTO_CORRECT_KEY, false);
    int cpuPercent =
        scheduler
            .getConfig()
            .getInt(
                YarnConfiguration.NM_RESOURCE_PERCENTAGE_PHYSICAL_CPU_LIMIT,
                YarnConfiguration.DEFAULT_NM_RESOURCE_PERCENTAGE_PHYSICAL_CPU_LIMIT);
    yarnCpuShare = Math.max(1, Math.min(100, cpuPercent)) / 100.0;
    eventQueue.postEvent(context -> state.onQueuesChanged());
    invalidateAll();
  }

  public void invalidateAll() {
    eventQueue.postEvent(context -> state.invalidateAll());
  }

  public void onActivationChanged() {
    eventQueue.postEvent(context -> state.onActivationChanged());
  }

  public boolean containsJob(ApplicationId id) {
    return jobs.containsKey(id);
  }

  public void onJobAdded(JobEntry job) {
    jobs.put(job.getId(), job);
    eventQueue.postEvent(context -> state.addJob(job));
  }

  public void onJobChanged(ApplicationId id) {
    eventQueue.markDirty(jobs.get(id));
  }

  /** Records the wall-clock time at which a job's AM unregistered. */
  public void onJobUnregistered(ApplicationId id, long wallMs) {
    JobEntry job = jobs.get(id);
    if (job != null) {
      job.unregisteredAtMs = OptionalLong.of(wallMs);
    }
  }

  public void onJobRemoved(ApplicationId id) {
    JobEntry job = jobs.remove(id);
    if (job != null) {
      long atMs = getNowMs();
      boolean succeeded =
          job.rmApp != null
              && job.rmApp.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED;
      EndedJob ended =
          new EndedJob(
              job.getSpec(),
              job.getTerms().getQueue(),
              Stream.ofNullable(job.getTerms().getDeadline()).mapToLong(Deadline::atMs).findAny(),
              job.submittedAtMs,
              job.unregisteredAtMs.orElse(atMs - getClockOffsetMs()),
              succeeded);
      eventQueue.postEvent(context -> state.removeJob(job, ended, atMs));
    }
  }

  /**
   * Called before YARN stores {@code asks}, and may reject them: see {@link
   * RequestLimit#validateRequests}.
   */
  public void validateRequests(
      ApplicationAttemptId attempt, List<ResourceRequest> asks, int otherEntryCount) {
    if (otherEntryCount > 0 || !asks.isEmpty()) {
      JobEntry job = jobs.get(attempt.getApplicationId());
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(attempt);
      if (job != null && app != null) {
        if (!settings.isWatchMode()) {
          job.requestLimit.validateRequests(app.getAppSchedulingInfo(), asks, otherEntryCount);
        }
        asks.forEach(ask -> job.resourceNames.add(ask.getResourceName()));
      }
    }
  }

  /**
   * Records an {@code allocate} call and returns the job, or null if it is unknown. A call that
   * changes nothing triggers no round.
   */
  public @Nullable JobEntry afterAllocate(
      ApplicationId id, AllocateCall call, List<Container> acquiredContainers) {
    JobEntry job = jobs.get(id);
    if (job == null) {
      return null;
    }
    long atMs = getNowMs();
    boolean changed =
        job.unacknowledged.afterAllocate(
            autoCorrectEnabled ? List.of() : call.asks(),
            settings.isWatchMode() ? List.of() : acquiredContainers,
            atMs);
    boolean requestsRetry = false;
    for (ResourceRequest ask : call.asks()) {
      requestsRetry = requestsRetry || DemandReader.isRetryRequest(job.getSpec().framework(), ask);
      if (!ask.getRelaxLocality()) {
        job.markHardConstraints();
      }
    }
    if (requestsRetry) {
      eventQueue.postEvent(context -> state.onRetryRequested(job, atMs));
    }
    if (!call.blacklisted().isEmpty()) {
      job.markHardConstraints();
      if (call.blacklisted().size() <= MAX_BLACKLIST_FAILURES_PER_CALL) {
        List<String> hosts = List.copyOf(call.blacklisted());
        eventQueue.postEvent(context -> state.recordBlacklistedHosts(job, hosts, atMs));
      }
    }
    if (changed || call.otherChanges() || !call.asks().isEmpty() || !call.blacklisted().isEmpty()) {
      eventQueue.markDirty(job);
    }
    return job;
  }

  public void onNodeAdded(NodeId id) {
    FiCaSchedulerNode node = scheduler.getNode(id);
    if (node != null) {
      NodeEntry entry = new NodeEntry(node, getNowMs());
      eventQueue.markDirty(nodes.put(id, entry));
      if (node.getNumContainers() > 0) {
        eventQueue.postEvent(context -> state.reconcileContainers(entry, context));
      }
      eventQueue.markDirty(entry);
    }
  }

  public void onNodeRemoved(NodeId id) {
    eventQueue.markDirty(nodes.remove(id));
  }

  public void onNodeChanged(NodeId id) {
    eventQueue.markDirty(nodes.get(id));
  }

  /**
   * Records a heartbeat. Returns whether a round had skipped the node because of missed heartbeats.
   */
  public boolean onHeartbeat(RMNode node) {
    NodeEntry entry = nodes.get(node.getNodeID());
    if (entry == null) {
      return false;
    }
    entry.lastHeartbeatMs = getNowMs();
    if (entry.load.updateLoad(node, entry.getNode(), yarnCpuShare) || entry.hasChangedSinceRead()) {
      eventQueue.markDirty(entry);
    }
    boolean resumed = entry.skippedForMissedHeartbeats;
    if (resumed) {
      entry.skippedForMissedHeartbeats = false;
      eventQueue.signalChange();
    }
    return resumed;
  }

  /**
   * Records a container that was not allocated by a round. Returns whether it is the job's AM
   * container.
   */
  public boolean onExternalAllocation(RMContainer container, NodeType locality) {
    NodeEntry node = nodes.get(container.getNodeId());
    JobEntry job = jobs.get(container.getApplicationAttemptId().getApplicationId());
    if (node == null || job == null) {
      return false;
    }
    long atMs = getNowMs();
    boolean isAmContainer = job.isAmContainer(container);
    eventQueue.postEvent(context ->
        state.tasks.onExternalAllocation(
            container, isAmContainer, locality, job, node, atMs, context));
    eventQueue.markDirty(node);
    eventQueue.markDirty(job);
    return isAmContainer;
  }

  public void onContainerCompleted(RMContainer container, ContainerStatus status) {
    long atMs = getNowMs();
    NodeEntry node = nodes.get(container.getNodeId());
    ContainerId id = container.getContainerId();
    JobEntry job = jobs.get(id.getApplicationAttemptId().getApplicationId());
    int exitStatus = status.getExitStatus();
    eventQueue.postEvent(context -> {
      if (node != null) {
        state.tasks.onContainerCompleted(node, id, exitStatus, atMs, context);
      }
      if (job != null) {
        state.onUsageChanged(job, context);
      }
    });
    if (job != null && container.getContainerRequest() != null) {
      // The AM never acquired the container, so YARN is about to restore its request.
      eventQueue.postEvent(context -> state.scheduleDelayedRead(job, context.nowMs()));
    }
    eventQueue.markDirty(node);
  }

  // Only the round thread may call the methods below.

  public Pipelines getPipelines() {
    return state.pipelines;
  }

  public Estimator getEstimator() {
    return state.estimator;
  }

  public void setJobRemovalListener(Consumer<String> listener) {
    state.setJobRemovalListener(listener);
  }

  public void addAllocationListener(BiConsumer<ContainerAllocation, Locality> listener) {
    allocationListener = allocationListener.andThen(listener);
  }

  /** Returns every node as last read, including those without free capacity. */
  public Map<String, List<Node>> getNodesByPartition() {
    Map<String, List<Node>> modelsByPartition = new TreeMap<>();
    state
        .nodes
        .getPartitions()
        .forEach((name, members) ->
            modelsByPartition.put(
                name,
                members.allNodes.stream()
                    .map(node -> node.model)
                    .filter(Objects::nonNull)
                    .toList()));
    return Collections.unmodifiableMap(modelsByPartition);
  }

  /** Later snapshots contain the queues in {@code leafPaths} even while they have no jobs. */
  public void setExpectedQueues(Set<String> leafPaths) {
    state.setExpectedQueues(leafPaths);
  }

  public Snapshot createSnapshot() {
    return state.createSnapshot(settings, clock.getNowMs(), clock.getOffsetMs());
  }

  /**
   * Returns whether the last snapshot omitted a job or a node because reading it threw an
   * exception.
   */
  public boolean hasFailedReads() {
    return state.hasFailedReads();
  }

  public @Nullable JobEntry getJob(String id) {
    return state.jobs.get(id);
  }

  public @Nullable NodeEntry getNode(String id) {
    return state.nodes.get(id);
  }

  /** Schedules {@code job} for rereading after a commit found it changed. */
  public void markDirty(JobEntry job) {
    eventQueue.markDirty(job);
  }

  public void markDirty(NodeEntry node) {
    eventQueue.markDirty(node);
  }

  public void onAllocationCommitted(
      ContainerAllocation allocation,
      SchedulerRequestKey key,
      RMContainer container,
      Locality locality) {
    state.onAllocationCommitted(allocation, key, container.getContainerId(), locality);
    allocationListener.accept(allocation, locality);
  }
}
