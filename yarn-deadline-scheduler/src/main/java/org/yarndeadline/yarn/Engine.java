package org.yarndeadline.yarn;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerAllocationProposal;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.history.HistoryPersister;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.yarn.activation.Activation;
import org.yarndeadline.yarn.activation.OrderedParallelAppsEnforcer;
import org.yarndeadline.yarn.commit.HeadroomCalculator;
import org.yarndeadline.yarn.compat.CapacityAllocatorSwitch;
import org.yarndeadline.yarn.compat.DelegateCall;
import org.yarndeadline.yarn.compat.ReplacedSettings;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.AllocateCall;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.preemption.PreemptionGuard;
import org.yarndeadline.yarn.report.ExceptionGuard;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.ReservationMetrics;
import org.yarndeadline.yarn.report.RoundCounters;

/**
 * Forwards the ResourceManager's events to the cluster index, and manages the life cycle of
 * scheduling rounds.
 */
public final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /** CapacityScheduler's implementation of a change to one application. */
  public interface JobChange<T> {
    T run() throws YarnException;
  }

  private final SchedulerAccess access;
  private final CapacityAllocatorSwitch allocatorSwitch;
  private final RoundCounters counters = new RoundCounters();
  private final ExceptionGuard exceptionGuard = new ExceptionGuard(counters);
  private final ClusterIndex index;
  private final Reporter reporter;
  private final ReservationMetrics reservationMetrics;
  private final ApplicationAdmission admission;
  private final Recovery recovery;
  private final Activation activation;
  private final HeadroomCalculator headroom;
  private final PreemptionGuard preemptionGuard;
  private final Round round;
  private final RoundTrigger trigger;
  private final HistoryPersister history;

  public Engine(SchedulerAccess access, CapacityAllocatorSwitch allocatorSwitch) {
    this.access = access;
    this.allocatorSwitch = allocatorSwitch;
    index = new ClusterIndex(access.scheduler(), exceptionGuard::runGuarded);
    reporter = new Reporter(access.scheduler(), index, counters, exceptionGuard::runGuarded);
    reservationMetrics = reporter.getReservationMetrics();
    SubmissionReader submissionReader = new SubmissionReader(access.scheduler(), index);
    admission = new ApplicationAdmission(access.scheduler(), index, reporter, submissionReader);
    recovery =
        new Recovery(
            access.scheduler(), index, reporter, submissionReader, exceptionGuard::runGuarded);
    activation = new Activation(access, index);
    headroom = new HeadroomCalculator(access.scheduler());
    preemptionGuard = new PreemptionGuard(access, index);
    round =
        new Round(
            access,
            index,
            activation,
            headroom,
            preemptionGuard,
            reporter,
            counters,
            exceptionGuard);
    trigger = new RoundTrigger(round, index, access.scheduler());
    history =
        new HistoryPersister(
            new RoundHistorySource(round, index, reporter, recovery),
            reporter.getOutcomeLog(),
            reporter::getWallClockMs);
  }

  public void configure(SettingValues settings) {
    index.configure(settings);
    round.configure();
    history.applySettings(settings);
    if (!settings.isWatchMode()) {
      ReplacedSettings.logWarnings(access.scheduler().getConfiguration());
    }
  }

  private void applyMode() {
    // CapacityScheduler's allocator reads the reserved gauges, so they are reset before it starts.
    exceptionGuard.runGuarded(reservationMetrics::clearReservations);
    access.runWithWriteLock(() -> allocatorSwitch.setEnabled(isWatchMode()));
    LOG.info(
        isWatchMode()
            ? "Watching: CapacityScheduler makes every decision"
            : "Scheduling by deadlines");
  }

  private boolean isWatchMode() {
    return index.getSettings().isWatchMode();
  }

  public void start() throws InterruptedException {
    applyMode();
    round.loadSolver();
    reporter.start();
    exceptionGuard.runGuarded(recovery::start);
    history.start(access.scheduler().getConfig(), index.getSettings());

    trigger.start();
  }

  public void stop() throws InterruptedException {
    trigger.stop();
    exceptionGuard.runGuarded(recovery::stop);
    history.stop();
    reporter.stop();
  }

  public Reporter getReporter() {
    return reporter;
  }

  public RoundCounters getCounters() {
    return counters;
  }

  /**
   * Refreshes the queues. New {@code settings} are applied only after {@code delegate} has accepted
   * the rest of the configuration.
   */
  public void refreshQueues(DelegateCall<IOException> delegate, Supplier<SettingValues> settings)
      throws IOException {
    activation.deferredAttempts.releaseAll();
    activation.runInAllQueues(() -> {
      try {
        delegate.run();
      } finally {
        onQueuesChanged();
      }
      configure(settings.get());
      if (access.scheduler().isInState(Service.STATE.STARTED)
          && allocatorSwitch.isEnabled() != isWatchMode()) {
        applyMode();
      }
    });
    if (isWatchMode()) {
      activation.deferredAttempts.releaseAll();
    }
  }

  public void handleEvent(SchedulerEvent event, Runnable delegate) {
    Runnable reportingDelegate =
        () -> {
          delegate.run();
          if (changesQueueCapacities(event)) {
            onQueuesChanged();
          }
        };
    exceptionGuard.runAroundDelegate(
        reportingDelegate, trackedDelegate -> dispatchEvent(event, trackedDelegate));
  }

  /** {@code APP_ADDED} is included because it can create a queue. */
  private static boolean changesQueueCapacities(SchedulerEvent event) {
    return switch (event.getType()) {
      case APP_ADDED,
          NODE_ADDED,
          NODE_REMOVED,
          NODE_RESOURCE_UPDATE,
          NODE_LABELS_UPDATE,
          MANAGE_QUEUE,
          AUTO_QUEUE_DELETION ->
          true;
      default -> false;
    };
  }

  /** Call after CapacityScheduler has recomputed the capacity or usage of arbitrary queues. */
  private void onQueuesChanged() {
    exceptionGuard.runGuarded(reservationMetrics::onQueuesChanged);
  }

  private void dispatchEvent(SchedulerEvent event, Runnable delegate) {
    if (event instanceof AppAddedSchedulerEvent added) {
      admission.admitApplication(added, delegate);
    } else if (event instanceof AppAttemptAddedSchedulerEvent added) {
      ApplicationId applicationId = added.getApplicationAttemptId().getApplicationId();
      exceptionGuard.runGuarded(() -> admission.indexIfMissing(added));
      // A deferred attempt is added after handleEvent has returned, so it needs its own guard.
      activation.deferredAttempts.add(
          added,
          () ->
              exceptionGuard.runAroundDelegate(
                  delegate, addAttempt -> applyAttemptChange(applicationId, addAttempt)));
    } else if (event instanceof AppAttemptRemovedSchedulerEvent removed) {
      ApplicationId applicationId = removed.getApplicationAttemptID().getApplicationId();
      activation.deferredAttempts.release(applicationId);
      applyAttemptChange(applicationId, delegate);
    } else if (event instanceof AppRemovedSchedulerEvent removed) {
      delegate.run();
      index.onJobRemoved(removed.getApplicationID());
      reporter.onJobRemoved(removed.getApplicationID());
    } else if (event instanceof NodeAddedSchedulerEvent added) {
      applyClusterChange(delegate);
      index.onNodeAdded(added.getAddedRMNode().getNodeID());
    } else if (event instanceof NodeRemovedSchedulerEvent removed) {
      applyClusterChange(delegate);
      index.onNodeRemoved(removed.getRemovedRMNode().getNodeID());
    } else {
      handleOtherEvent(event, delegate);
    }
  }

  private void handleOtherEvent(SchedulerEvent event, Runnable delegate) {
    switch (event.getType()) {
      case NODE_RESOURCE_UPDATE, MANAGE_QUEUE -> applyClusterChange(delegate);
      case NODE_LABELS_UPDATE -> {
        applyClusterChange(delegate);
        index.invalidateAll();
      }
      case NODE_ATTRIBUTES_UPDATE -> {
        delegate.run();
        ((NodeAttributesUpdateSchedulerEvent) event)
            .getUpdatedNodeToAttributes()
            .keySet()
            .forEach(name -> access.scheduler().getNodeIds(name).forEach(this::onNodeChanged));
      }
      case MARK_CONTAINER_FOR_PREEMPTION ->
          handlePreemptionMonitorEvent(event, delegate, preemptionGuard::onPreemptionWarning);
      case MARK_CONTAINER_FOR_KILLABLE ->
          handlePreemptionMonitorEvent(event, delegate, preemptionGuard::onKillRequest);
      case MARK_CONTAINER_FOR_NONKILLABLE -> {
        delegate.run();
        onNodeChanged(((ContainerPreemptEvent) event).getContainer().getNodeId());
      }
      default -> delegate.run();
    }
  }

  private void handlePreemptionMonitorEvent(
      SchedulerEvent event, Runnable delegate, BiConsumer<RMContainer, Runnable> guardHandler) {
    if (isWatchMode()) {
      delegate.run();
    } else {
      guardHandler.accept(((ContainerPreemptEvent) event).getContainer(), delegate);
    }
  }

  public void onHeartbeat(RMNode node) {
    exceptionGuard.runGuarded(() -> trigger.onHeartbeat(index.onHeartbeat(node)));
    exceptionGuard.runGuarded(reservationMetrics::expireReservations);
  }

  /**
   * Rejects an {@code allocate} call that would exceed the per-job limit on stored request entries.
   */
  public void beforeAllocate(
      ApplicationAttemptId attempt,
      List<ResourceRequest> asks,
      @Nullable List<SchedulingRequest> constraints,
      @Nullable List<String> blacklisted) {
    int otherEntryCount =
        (constraints == null ? 0 : constraints.size())
            + (blacklisted == null ? 0 : blacklisted.size());
    index.validateRequests(attempt, asks, otherEntryCount);
  }

  public void afterAllocate(ApplicationAttemptId attempt, AllocateCall call, Allocation response) {
    exceptionGuard.runGuarded(() -> {
      JobEntry job =
          index.afterAllocate(attempt.getApplicationId(), call, response.getContainers());
      FiCaSchedulerApp app =
          isWatchMode() ? null : access.scheduler().getApplicationAttempt(attempt);
      if (job != null && app != null) {
        response.setResourceLimit(headroom.computeHeadroom(app, job));
      }
    });
  }

  /** Call after CapacityScheduler has applied {@code request}. */
  public void onRequestCommitted(ResourceCommitRequest<?, ?> request) {
    for (ContainerAllocationProposal<?, ?> proposal : request.getContainersToAllocate()) {
      RMContainer container = proposal.getAllocatedOrReservedContainer().getRmContainer();
      exceptionGuard.runGuarded(() -> reservationMetrics.onUsageChanged(container));
    }
  }

  /** Completes {@code container} through {@code delegate}. It may have completed already. */
  public void completeContainer(RMContainer container, ContainerStatus status, Runnable delegate) {
    boolean wasLive = !container.completed();
    boolean wasAllocated = wasLive && container.getState() != RMContainerState.RESERVED;
    boolean mayPreempt = status.getExitStatus() == ContainerExitStatus.PREEMPTED && wasLive;
    delegate.run();
    if (wasAllocated) {
      exceptionGuard.runGuarded(() -> reporter.onContainerEnded(container));
    }
    exceptionGuard.runGuarded(() -> reservationMetrics.onUsageChanged(container));
    exceptionGuard.runGuarded(() -> index.onContainerCompleted(container, status));
    if (mayPreempt) {
      reportIfPreempted(container);
    }
  }

  /** Preempts {@code container} through {@code delegate}, or marks it for lazy preemption. */
  public void preemptContainer(RMContainer container, Runnable delegate) {
    // YARN completes an opportunistic container without a call to completeContainer.
    boolean isLiveOpportunistic =
        container.getExecutionType() == ExecutionType.OPPORTUNISTIC && !container.completed();
    delegate.run();
    onNodeChanged(container.getNodeId());
    if (isLiveOpportunistic) {
      reportIfPreempted(container);
    }
  }

  private void reportIfPreempted(RMContainer container) {
    if (container.getContainerExitStatus() == ContainerExitStatus.PREEMPTED) {
      exceptionGuard.runGuarded(() -> reporter.onContainerPreempted(container));
    }
  }

  public void onNodeChanged(NodeId node) {
    index.onNodeChanged(node);
  }

  /**
   * Changes an application's priority. CapacityScheduler needs the attempt for any change, so a
   * deferred attempt is added first.
   */
  public <T> T changePriority(ApplicationId applicationId, JobChange<T> delegate)
      throws YarnException {
    access.writeLock().lock();
    try {
      T result = applyJobChange(applicationId, delegate);
      if (!isWatchMode()) {
        OrderedParallelAppsEnforcer.onPriorityChanged(access.scheduler(), applicationId);
      }
      return result;
    } finally {
      access.writeLock().unlock();
    }
  }

  private <T> T applyJobChange(ApplicationId applicationId, JobChange<T> delegate)
      throws YarnException {
    activation.deferredAttempts.release(applicationId);
    T result = delegate.run();
    index.onJobChanged(applicationId);
    index.onActivationChanged();
    return result;
  }

  /**
   * Resizes a reservation queue and recomputes its guarantee, which CapacityScheduler would leave
   * stale until the next cluster resource change.
   */
  public void resizeReservation(String path, DelegateCall<YarnException> delegate)
      throws YarnException {
    CSQueue queue = access.scheduler().getQueue(path);
    float previousCapacity = queue == null ? 0 : queue.getCapacity();
    delegate.run();
    if (queue != null && queue.getCapacity() != previousCapacity && !isWatchMode()) {
      applyClusterChange(() -> {
        Resource cluster = access.scheduler().getClusterResource();
        access
            .scheduler()
            .getRootQueue()
            .updateClusterResource(cluster, new ResourceLimits(cluster));
      });
    }
    onQueuesChanged();
  }

  public String moveJob(ApplicationId applicationId, JobChange<String> delegate)
      throws YarnException {
    activation.deferredAttempts.release(applicationId);
    AtomicReference<String> path = new AtomicReference<>();
    activation.runInAllQueues(() -> {
      path.set(applyJobChange(applicationId, delegate));
      onQueuesChanged();
    });
    return Objects.requireNonNull(path.get());
  }

  public boolean commitExternalRequest(
      ResourceCommitRequest<?, ?> request, BooleanSupplier delegate) {
    access.writeLock().lock();
    try {
      // A container reservation in flight during a mode change would make its node unavailable to
      // rounds.
      boolean committed =
          (allocatorSwitch.isEnabled() || request.getContainersToReserve().isEmpty())
              && delegate.getAsBoolean();
      if (committed) {
        onRequestCommitted(request);
        for (ContainerAllocationProposal<?, ?> proposal : request.getContainersToAllocate()) {
          exceptionGuard.runGuarded(() -> onExternalAllocation(proposal));
        }
      }
      return committed;
    } finally {
      access.writeLock().unlock();
    }
  }

  private void onExternalAllocation(ContainerAllocationProposal<?, ?> proposal) {
    RMContainer container = proposal.getAllocatedOrReservedContainer().getRmContainer();
    boolean isAmContainer =
        index.onExternalAllocation(container, proposal.getAllocationLocalityType());
    if (isAmContainer) {
      reporter.onJobStarted(container.getApplicationAttemptId().getApplicationId());
    }
  }

  private void applyAttemptChange(ApplicationId applicationId, Runnable delegate) {
    activation.runInJobQueue(applicationId, delegate);
    index.onJobChanged(applicationId);
  }

  private void applyClusterChange(Runnable delegate) {
    activation.runInAllQueues(delegate::run);
  }
}
