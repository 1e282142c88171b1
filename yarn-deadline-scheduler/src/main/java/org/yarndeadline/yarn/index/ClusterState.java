package org.yarndeadline.yarn.index;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.EndedJob;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.SchedulerSettings;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.settings.SettingValues;

/** The round thread's model of the cluster. Applies the queued events and creates snapshots. */
final class ClusterState {
  /** Longer than YARN takes to restore the request of a container that the AM never acquired. */
  private static final long REQUEST_RESTORE_DELAY_MS = 50;

  private record DelayedRead(long atMs, JobEntry job) {}

  final Estimator estimator = new Estimator(this::getProgress);
  final NodeIndex nodes = new NodeIndex(estimator.getNodeSpeeds());
  final TaskIndex tasks = new TaskIndex(estimator);
  final Pipelines pipelines = new Pipelines();
  final JobIndex jobs;

  private final CapacityScheduler scheduler;
  private final IndexEventQueue eventQueue;
  private final Map<ApplicationId, JobEntry> liveJobs;
  private final Map<NodeId, NodeEntry> liveNodes;
  private final Consumer<Runnable> exceptionGuard;
  private final QueueIndex queues = new QueueIndex();
  private final PartitionReader partitionReader;
  private final IncrementalScanner<JobEntry> jobScanner;
  private final IncrementalScanner<NodeEntry> nodeScanner;
  private final PriorityQueue<DelayedRead> delayedReads =
      new PriorityQueue<>(Comparator.comparingLong(DelayedRead::atMs));
  private final Set<JobEntry> jobsWithDelayedRead = new HashSet<>();
  private final List<Runnable> retries = new ArrayList<>();
  private final List<Runnable> pendingCommitUpdates = new ArrayList<>();
  private Consumer<String> jobRemovalListener = id -> {};
  private Set<String> expectedQueues = Set.of();
  private @Nullable RoundContext context;
  private boolean activationDirty;
  private boolean allDirty;
  private @Nullable SettingValues calendarSettings;

  ClusterState(
      CapacityScheduler scheduler,
      IndexEventQueue eventQueue,
      Map<ApplicationId, JobEntry> liveJobs,
      Map<NodeId, NodeEntry> liveNodes,
      Consumer<Runnable> exceptionGuard) {
    this.scheduler = scheduler;
    this.eventQueue = eventQueue;
    this.liveJobs = liveJobs;
    this.liveNodes = liveNodes;
    this.exceptionGuard = exceptionGuard;
    jobs = new JobIndex(scheduler, nodes, queues, estimator);
    partitionReader = new PartitionReader(scheduler, nodes, queues, tasks);
    jobScanner = new IncrementalScanner<>(liveJobs.values());
    nodeScanner = new IncrementalScanner<>(liveNodes.values());
  }

  void setJobRemovalListener(Consumer<String> listener) {
    jobRemovalListener = listener;
  }

  void setExpectedQueues(Set<String> leafPaths) {
    expectedQueues = leafPaths;
  }

  Snapshot createSnapshot(SettingValues settings, long nowMs, long offsetMs) {
    RoundContext roundContext = beginRound(nowMs, offsetMs);
    pipelines.setClockOffsetMs(offsetMs);
    if (!settings.equals(calendarSettings)) {
      calendarSettings = settings;
      pipelines.setCalendarSettings(settings.getTimeZone(), settings.getRules().getSchedules());
    }
    retries.forEach(Runnable::run);
    retries.clear();
    // Before the events, which include the completions of these containers.
    pendingCommitUpdates.forEach(exceptionGuard);
    pendingCommitUpdates.clear();
    eventQueue.drainEvents(event -> exceptionGuard.accept(() -> event.accept(roundContext)));
    estimator.drainRevertedNodeIds().forEach(id -> eventQueue.markDirty(nodes.get(id)));
    if (allDirty) {
      allDirty = false;
      liveNodes.values().forEach(eventQueue::markDirty);
      liveJobs.values().forEach(eventQueue::markDirty);
    }
    nodeScanner.scanNext(nowMs, node -> exceptionGuard.accept(() -> auditNode(node, roundContext)));
    jobScanner.scanNext(nowMs, eventQueue::markDirty);
    while (!delayedReads.isEmpty() && delayedReads.element().atMs() <= nowMs) {
      JobEntry job = delayedReads.remove().job();
      jobsWithDelayedRead.remove(job);
      eventQueue.markDirty(job);
    }
    eventQueue.drainNodes(node ->
        exceptionGuard.accept(() -> readNode(node, settings.getSchedulerSettings(), roundContext)));
    eventQueue.drainJobs(job -> exceptionGuard.accept(() -> readJob(job, roundContext)));
    if (activationDirty) {
      List<JobEntry> activated = new ArrayList<>();
      queues.findActivated(activated::add);
      activationDirty = false;
      activated.forEach(job -> exceptionGuard.accept(() -> readJob(job, roundContext)));
    }
    queues.setExpectedQueues(expectedQueues, scheduler::getQueue);
    eventQueue.resetChanged();
    return new Snapshot(
        nowMs,
        settings.getSchedulerSettings(),
        roundContext.cluster(),
        roundContext.minimumAllocation(),
        partitionReader.readPartitions(settings, roundContext),
        jobs.getJobs(),
        this::getTasksOnNode);
  }

  boolean hasFailedReads() {
    return !retries.isEmpty();
  }

  void addJob(JobEntry job) {
    jobs.add(job);
    estimator.onJobAdded(job.getSpec());
    if (job.recovered) {
      estimator.onJobRecovered(job.getSpec().id());
    }
    eventQueue.markDirty(job);
  }

  void removeJob(JobEntry job, EndedJob ended, long atMs) {
    String id = job.getSpec().id();
    jobs.remove(job);
    jobRemovalListener.accept(id);
    pipelines.onJobEnded(ended, ended.succeeded() ? estimator.onJobSucceeded(id, atMs) : null);
    estimator.onJobRemoved(id);
  }

  /**
   * Records a commit. The current snapshot is a view of the jobs and tasks, and is still read after
   * commit, so they are updated only for the next one.
   */
  void onAllocationCommitted(
      ContainerAllocation allocation, SchedulerRequestKey key, ContainerId id, Locality locality) {
    RoundContext roundContext = Objects.requireNonNull(context);
    JobEntry job = Objects.requireNonNull(jobs.get(allocation.job().id()));
    NodeEntry node = Objects.requireNonNull(nodes.get(allocation.node().id()));
    job.unacknowledged.recordAllocation(key);
    job.waitingSinceMs = roundContext.nowMs();
    if (jobs.recordAllocation(job, roundContext.nowMs())) {
      eventQueue.markDirty(job);
    }
    pendingCommitUpdates.add(() -> {
      onUsageChanged(job, roundContext);
      tasks.onAllocationCommitted(allocation, node, id, locality, roundContext);
    });
  }

  void onUsageChanged(JobEntry job, RoundContext roundContext) {
    if (!job.dirty.get() && !jobs.readUsage(job, roundContext)) {
      eventQueue.markDirty(job);
    }
  }

  void recordBlacklistedHosts(JobEntry job, List<String> hosts, long atMs) {
    for (String host : hosts) {
      for (NodeEntry node : nodes.getNodesOnHost(host)) {
        estimator.onNodeBlacklisted(job.getSpec().id(), node.id, atMs);
        eventQueue.markDirty(node);
      }
    }
  }

  void onRetryRequested(JobEntry job, long atMs) {
    estimator
        .onRetryRequested(job.getSpec().id(), atMs)
        .forEach(id -> eventQueue.markDirty(nodes.get(id)));
  }

  /** Synchronizes the indexed containers of {@code node} with YARN's list. */
  void reconcileContainers(NodeEntry node, RoundContext roundContext) {
    for (RMContainer container : node.getNode().getCopiedListOfRunningContainers()) {
      JobEntry job = liveJobs.get(container.getApplicationAttemptId().getApplicationId());
      if (job != null
          && !node.tasks.containsKey(container.getContainerId())
          && jobs.get(job.getSpec().id()) != null) {
        tasks.recoverContainer(container, job, node, roundContext);
        eventQueue.markDirty(job);
      }
    }
    for (ContainerId id : List.copyOf(node.tasks.keySet())) {
      // A completion event that is already queued is applied first, with its exit status.
      if (!node.getNode().isValidContainer(id)) {
        eventQueue.postEvent(laterContext ->
            tasks.onContainerCompleted(
                node, id, ContainerExitStatus.ABORTED, roundContext.nowMs(), laterContext));
      }
    }
    eventQueue.markDirty(node);
  }

  private void auditNode(NodeEntry node, RoundContext roundContext) {
    reconcileContainers(node, roundContext);
    nodes.classifier.recordUtilization(node, jobs);
  }

  void scheduleDelayedRead(JobEntry job, long nowMs) {
    delayedReads.add(new DelayedRead(nowMs + REQUEST_RESTORE_DELAY_MS, job));
  }

  /**
   * Only sets a flag, because every registering node calls this, possibly all between two rounds.
   */
  void invalidateAll() {
    allDirty = true;
  }

  void onActivationChanged() {
    activationDirty = true;
  }

  /**
   * Looks up each queue again. A refresh can replace the queue object, for example when a leaf
   * becomes a parent.
   */
  void onQueuesChanged() {
    for (QueueEntry entry : queues.getEntries()) {
      entry.queue = Objects.requireNonNullElse(scheduler.getQueue(entry.path), entry.queue);
    }
    queues.setExpectedQueues(Set.of(), scheduler::getQueue);
  }

  private RoundContext beginRound(long nowMs, long offsetMs) {
    RoundContext previous = context;
    if (previous != null && previous.offsetMs() != offsetMs) {
      invalidateAll();
    }
    ResourceTypes types =
        previous != null ? previous.types() : new ResourceTypes(scheduler.getResourceCalculator());
    boolean amNonExclusiveAllowed =
        previous != null
            ? previous.amNonExclusiveAllowed()
            : scheduler
                .getConfig()
                .getBoolean(YarnConfiguration.AM_ALLOW_NON_EXCLUSIVE_ALLOCATION, false);
    context =
        new RoundContext(
            nowMs,
            offsetMs,
            types,
            types.fromYarn(scheduler.getClusterResource()),
            types.fromYarn(scheduler.getMinimumResourceCapability()),
            amNonExclusiveAllowed);
    return context;
  }

  private void readNode(NodeEntry node, SchedulerSettings settings, RoundContext roundContext) {
    if (liveNodes.get(node.getNode().getNodeID()) == node) {
      try {
        nodes.readNode(
            node,
            roundContext.minimumAllocation(),
            roundContext.types(),
            settings,
            roundContext.nowMs());
      } catch (RuntimeException | Error exception) {
        retries.add(() -> eventQueue.markDirty(node));
        nodes.remove(node);
        throw exception;
      }
    } else {
      nodes.remove(node);
      for (ContainerId container : List.copyOf(node.tasks.keySet())) {
        tasks.onContainerCompleted(
            node, container, ContainerExitStatus.ABORTED, roundContext.nowMs(), roundContext);
      }
    }
  }

  private void readJob(JobEntry job, RoundContext roundContext) {
    try {
      activationDirty |= jobs.readJob(job, roundContext);
      estimator.onJobChanged(job.getSpec());
    } catch (RuntimeException | Error exception) {
      retries.add(() -> eventQueue.markDirty(job));
      excludeJob(job);
      throw exception;
    }
    if (job.unacknowledged.hasSurplus(roundContext.nowMs()) && jobsWithDelayedRead.add(job)) {
      delayedReads.add(
          new DelayedRead(
              roundContext.nowMs() + UnacknowledgedAllocations.ACKNOWLEDGEMENT_TIMEOUT_MS, job));
    }
    if (!job.getSpec().framework().runsOneTaskPerContainer()
        && jobs.get(job.getSpec().id()) != null
        && job.job != null
        && job.job.demands().isEmpty()) {
      OptionalLong delayMs =
          job.sessionTracker.findPollDelayMs(roundContext.nowMs() - roundContext.offsetMs());
      if (delayMs.isPresent() && jobsWithDelayedRead.add(job)) {
        delayedReads.add(new DelayedRead(roundContext.nowMs() + delayMs.getAsLong(), job));
      }
    }
  }

  /**
   * Discards the job's stale state, which would keep demanding resources that could never be
   * committed.
   */
  private void excludeJob(JobEntry job) {
    if (jobs.get(job.getSpec().id()) != null) {
      jobs.remove(job);
      jobs.add(job);
      job.attempt = null;
    }
  }

  private Collection<RunningTask> getTasksOnNode(String nodeId) {
    NodeEntry node = nodes.get(nodeId);
    return node == null ? List.of() : node.tasks.values();
  }

  private double getProgress(String jobId) {
    return jobs.getProgress(jobId);
  }
}
