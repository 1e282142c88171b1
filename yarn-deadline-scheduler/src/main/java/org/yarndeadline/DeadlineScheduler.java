package org.yarndeadline;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.ServiceOperations;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.SettableFuture;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.QueueEntitlement;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.web.PrometheusSink;
import org.yarndeadline.web.WebSetup;
import org.yarndeadline.yarn.Engine;
import org.yarndeadline.yarn.RoundActivitiesManager;
import org.yarndeadline.yarn.compat.CapacityAllocatorSwitch;
import org.yarndeadline.yarn.compat.HadoopVersion;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.compat.SettingsLoader;
import org.yarndeadline.yarn.index.AllocateCall;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.ReportingScheduler;
import org.yarndeadline.yarn.report.RoundCounters;

/**
 * A CapacityScheduler whose allocator is replaced or, in watch mode, only observed. Queues, limits,
 * ACLs and resource accounting are inherited. This class only forwards events to the {@link
 * Engine}, which makes the allocation decisions.
 */
public class DeadlineScheduler extends CapacityScheduler implements ReportingScheduler {
  static {
    HadoopVersion.checkSupported();
  }

  private final SettingsLoader settingsLoader = new SettingsLoader();

  // These two only store the reference; they first call the scheduler in serviceInit.
  @SuppressWarnings("this-escape")
  private final CapacityAllocatorSwitch allocatorSwitch = new CapacityAllocatorSwitch(this);

  @SuppressWarnings("this-escape")
  private final Engine engine =
      new Engine(
          new SchedulerAccess(this, writeLock, this::commitWithCapacityScheduler), allocatorSwitch);

  private volatile @Nullable RoundActivitiesManager activities;

  /** Creates a scheduler that does nothing until the ResourceManager starts it. */
  public DeadlineScheduler() {}

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    settingsLoader.loadDuring(() -> super.serviceInit(conf));
    allocatorSwitch.initialize();
    RoundActivitiesManager roundActivities = new RoundActivitiesManager(this);
    roundActivities.init(conf);
    activities = roundActivities;
    engine.configure(settingsLoader.getLatestSettings());
    PrometheusSink.reattach(getRMContext());
    if (settingsLoader.getLatestSettings().isWebEnabled()) {
      WebSetup.registerInitializer(conf);
    }
  }

  @Override
  public void serviceStart() throws Exception {
    super.serviceStart();
    Objects.requireNonNull(activities).start();
    engine.start();
  }

  @Override
  public void serviceStop() throws Exception {
    engine.stop();
    ServiceOperations.stop(activities);
    super.serviceStop();
  }

  @Override
  public void reinitialize(Configuration newConf, RMContext context) throws IOException {
    engine.refreshQueues(
        () -> settingsLoader.loadDuring(() -> super.reinitialize(newConf, context)),
        settingsLoader::getLatestSettings);
  }

  @Override
  public CapacitySchedulerConfiguration getConfiguration() {
    CapacitySchedulerConfiguration configuration = super.getConfiguration();
    settingsLoader.onConfigurationRead(configuration);
    return configuration;
  }

  @Override
  public ActivitiesManager getActivitiesManager() {
    RoundActivitiesManager roundActivities = activities;
    return roundActivities == null || allocatorSwitch.isEnabled()
        ? super.getActivitiesManager()
        : roundActivities;
  }

  @Override
  public int getAsyncSchedulingPendingBacklogs() {
    return allocatorSwitch.awaitEnabled()
        ? super.getAsyncSchedulingPendingBacklogs()
        : Integer.MAX_VALUE;
  }

  @Override
  public void submitResourceCommitRequest(Resource cluster, CSAssignment assignment) {
    if (allocatorSwitch.isEnabled()) {
      super.submitResourceCommitRequest(cluster, assignment);
      return;
    }
    ResourceCommitRequest<?, ?> request = createResourceCommitRequest(assignment);
    if (request != null) {
      tryCommit(cluster, request, true);
    }
  }

  /** Commits containers chosen by CapacityScheduler's allocator or the placement processor. */
  @Override
  @SuppressWarnings("rawtypes")
  public boolean tryCommit(Resource cluster, ResourceCommitRequest request, boolean updatePending) {
    return engine.commitExternalRequest(
        request, () -> super.tryCommit(cluster, request, updatePending));
  }

  @Override
  public void handle(SchedulerEvent event) {
    engine.handleEvent(event, () -> super.handle(event));
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    super.nodeUpdate(node);
    engine.onHeartbeat(node);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public Allocation allocate(
      ApplicationAttemptId attempt,
      List<ResourceRequest> asks,
      @Nullable List<SchedulingRequest> schedulingRequests,
      List<ContainerId> releases,
      @Nullable List<String> blacklistAdditions,
      @Nullable List<String> blacklistRemovals,
      ContainerUpdates updates) {
    engine.beforeAllocate(attempt, asks, schedulingRequests, blacklistAdditions);
    Allocation allocation =
        super.allocate(
            attempt,
            asks,
            schedulingRequests,
            releases,
            blacklistAdditions,
            blacklistRemovals,
            updates);
    if (allocation != EMPTY_ALLOCATION) {
      engine.afterAllocate(
          attempt,
          new AllocateCall(
              asks,
              Objects.requireNonNullElse(blacklistAdditions, List.of()),
              AllocateCall.hasOtherChanges(schedulingRequests, blacklistRemovals, updates)),
          allocation);
    }
    return allocation;
  }

  @Override
  protected void completedContainerInternal(
      RMContainer container, ContainerStatus status, RMContainerEventType event) {
    engine.completeContainer(
        container, status, () -> super.completedContainerInternal(container, status, event));
  }

  @Override
  public void markContainerForKillable(RMContainer container) {
    engine.preemptContainer(container, () -> super.markContainerForKillable(container));
  }

  @Override
  public void updateNodeResource(RMNode node, ResourceOption resources) {
    super.updateNodeResource(node, resources);
    engine.onNodeChanged(node.getNodeID());
  }

  @Override
  public String moveApplication(ApplicationId applicationId, String queue) throws YarnException {
    return engine.moveJob(applicationId, () -> super.moveApplication(applicationId, queue));
  }

  @Override
  public Priority updateApplicationPriority(
      Priority priority,
      ApplicationId applicationId,
      SettableFuture<Object> saveFuture,
      UserGroupInformation user)
      throws YarnException {
    return engine.changePriority(
        applicationId,
        () -> super.updateApplicationPriority(priority, applicationId, saveFuture, user));
  }

  @Override
  public void setEntitlement(String queue, QueueEntitlement entitlement) throws YarnException {
    engine.resizeReservation(queue, () -> super.setEntitlement(queue, entitlement));
  }

  /** Returns the scheduler's cumulative counters. */
  public RoundCounters getCounters() {
    return engine.getCounters();
  }

  @Override
  public Reporter getReporter() {
    return engine.getReporter();
  }

  private boolean commitWithCapacityScheduler(
      ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> request) {
    boolean committed = super.tryCommit(getClusterResource(), request, true);
    if (committed) {
      engine.onRequestCommitted(request);
    }
    return committed;
  }
}
