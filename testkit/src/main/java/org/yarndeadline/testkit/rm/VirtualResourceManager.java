package org.yarndeadline.testkit.rm;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.metrics2.MetricsSystem;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationAttemptStateData;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;
import org.apache.hadoop.yarn.util.Clock;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.testkit.am.SimulatedAm;

/**
 * Drives a real ResourceManager and its scheduler from one thread, on the caller's clock. Each call
 * returns after all events that it caused are handled. Callbacks run during such a call, and must
 * not re-enter this class. Hadoop stores its metrics in static fields, so only one instance may be
 * open at a time.
 */
public final class VirtualResourceManager implements AutoCloseable {

  static {
    // NULL_ASSIGNMENT retains the resource types that exist when its class is loaded. If a later
    // instance has fewer types, it no longer equals a zero resource, and CapacityScheduler's
    // heartbeat never returns.
    requireNonNull(CSAssignment.NULL_ASSIGNMENT);
  }

  private final QueuedDispatcher dispatcher = new QueuedDispatcher();
  private final MetricsSystem previousMetrics;
  private final ServerlessResourceManager manager;
  private final AbstractYarnScheduler<?, ?> scheduler;
  private final @Nullable HadoopPreemption preemption;

  /**
   * Starts the scheduler configured in {@code settings}.
   *
   * @param onLaunch called for each attempt whose AM container has been allocated
   */
  public VirtualResourceManager(
      Map<String, String> settings, Clock clock, Consumer<RMAppAttempt> onLaunch) {
    previousMetrics = DefaultMetricsSystem.setInstance(new UnpublishedMetrics());
    QueueMetrics.clearQueueMetrics();
    var conf = new YarnConfiguration();
    // Nothing is bound. These only go into the URLs of applications.
    conf.set(YarnConfiguration.RM_HOSTNAME, "127.0.0.1");
    conf.set(YarnConfiguration.PROXY_ADDRESS, "127.0.0.1:9099");
    // No update thread: the caller calls updateScheduler().
    conf.setLong("yarn.scheduler.fair.update-interval-ms", 0);
    settings.forEach(conf::set);

    if (conf.get(YarnConfiguration.RESOURCE_TYPES) != null
        || ResourceUtils.getNumberOfKnownResourceTypes() > 2) {
      ResourceUtils.resetResourceTypes(conf);
    }
    // No preemption thread either: the caller runs getPreemption().
    boolean fairPreempts = conf.getBoolean(FairSchedulerConfiguration.PREEMPTION, false);
    conf.setBoolean(FairSchedulerConfiguration.PREEMPTION, false);
    conf.set(YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES, "");
    manager = new ServerlessResourceManager(dispatcher, clock, onLaunch);
    try {
      scheduler = manager.startScheduler(conf);
      if (scheduler instanceof FairScheduler fair && fairPreempts) {
        preemption = new FairPreemption(fair);
      } else if (scheduler instanceof CapacityScheduler capacity
          && conf.getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false)) {
        preemption = new CapacityPreemption(capacity);
      } else {
        preemption = null;
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public AbstractYarnScheduler<?, ?> getScheduler() {
    return scheduler;
  }

  /**
   * Returns Hadoop's built-in preemption, if enabled. The caller runs it, and then drains the
   * events.
   */
  public Optional<HadoopPreemption> getPreemption() {
    return Optional.ofNullable(preemption);
  }

  /** Returns the number of pending containers by container size in MB. */
  public NavigableMap<Long, Long> countPendingRequestsBySize() {
    NavigableMap<Long, Long> countsBySize = new TreeMap<>();
    for (var app : scheduler.getSchedulerApplications().values()) {
      SchedulerApplicationAttempt attempt = app.getCurrentAppAttempt();
      if (attempt != null) {
        for (var key : attempt.getSchedulerKeys()) {
          var ask = attempt.getPendingAsk(key, ResourceRequest.ANY);
          if (ask.getCount() > 0) {
            countsBySize.merge(
                ask.getPerAllocationResource().getMemorySize(), (long) ask.getCount(), Long::sum);
          }
        }
      }
    }
    return countsBySize;
  }

  public RMContext getContext() {
    return manager.getRMContext();
  }

  /**
   * Creates a node, which gets no containers until it is {@linkplain #addNode added}.
   *
   * @param onKill called for each container that the ResourceManager kills
   */
  public VirtualNode createNode(
      String host,
      String rack,
      Resource capability,
      Resource physical,
      Consumer<ContainerId> onKill) {
    var node = new VirtualNode(getContext(), host, rack, capability, physical, onKill);
    getContext().getRMNodes().put(node.getNodeID(), node);
    return node;
  }

  public void addNode(VirtualNode node) {
    dispatcher.dispatch(new NodeAddedSchedulerEvent(node));
  }

  public void removeNode(VirtualNode node) {
    dispatcher.dispatch(new NodeRemovedSchedulerEvent(node));
  }

  /** Starts the graceful decommissioning of {@code node}. Its containers continue to run. */
  public void startDecommissioning(VirtualNode node) {
    node.startDecommissioning();
    sendNodeHeartbeat(node);
  }

  /** Cancels the decommissioning of {@code node}, and restores its capability. */
  public void recommissionNode(VirtualNode node) {
    node.resetState();
    publishCapability(node);
  }

  /**
   * Shrinks {@code node} to the containers that remain after its next heartbeat. Hadoop does so
   * only after that heartbeat, in which FairScheduler and FifoScheduler would refill the node;
   * FairScheduler would then kill the new containers because the node is overcommitted.
   */
  private void shrinkDecommissioningNode(VirtualNode node) {
    SchedulerNode schedulerNode = scheduler.getNode(node.getNodeID());
    List<ContainerId> completedIds = node.getCompletedContainerIds();
    Resource remaining = Resource.newInstance(0, 0);
    for (RMContainer container : schedulerNode.getCopiedListOfRunningContainers()) {
      if (!completedIds.contains(container.getContainerId())) {
        Resources.addTo(remaining, container.getAllocatedResource());
      }
    }
    if (!remaining.equals(schedulerNode.getTotalResource())) {
      resizeNode(node, remaining);
    }
  }

  /** Changes the capability of {@code node}. Containers that no longer fit continue to run. */
  public void resizeNode(VirtualNode node, Resource capability) {
    node.setTotalCapability(capability);
    publishCapability(node);
  }

  private void publishCapability(VirtualNode node) {
    dispatcher.dispatch(
        new NodeResourceUpdateSchedulerEvent(
            node,
            ResourceOption.newInstance(
                node.getTotalCapability(), ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT)));
  }

  /** Removes {@code node} and kills its containers. It can be added again as a new node. */
  public void completeDecommissioning(VirtualNode node) {
    removeNode(node);
    node.resetState();
  }

  public void sendNodeHeartbeat(VirtualNode node) {
    if (node.getState() == NodeState.DECOMMISSIONING) {
      shrinkDecommissioningNode(node);
    }
    dispatcher.dispatch(new NodeUpdateSchedulerEvent(node));
  }

  /**
   * Appends subsequent scheduler events to {@code eventQueue}, as for the scheduler's dispatcher
   * thread. The caller must deliver them to the scheduler.
   */
  public void redirectSchedulerEvents(Queue<SchedulerEvent> eventQueue) {
    dispatcher.replaceHandler(
        SchedulerEventType.class, event -> eventQueue.add((SchedulerEvent) event));
  }

  /** Handles the events that the caller's own calls to the scheduler have caused. */
  public void drainEvents() {
    dispatcher.drain();
  }

  /** Does the periodic work of the scheduler's update thread; only FairScheduler has any. */
  public void updateScheduler() {
    scheduler.update();
    dispatcher.drain();
  }

  /**
   * Submits an application. One that the scheduler rejects has the state FAILED.
   *
   * @throws YarnException if the submission is invalid
   */
  public RMApp submit(Submission submission) throws YarnException {
    manager.submit(submission.toContext(), submission.user());
    dispatcher.drain();
    return requireNonNull(getContext().getRMApps().get(submission.getApplicationId()));
  }

  /** Submits an application, and also throws if the scheduler rejects it. */
  public ApplicationId submitOrThrow(Submission submission) throws YarnException {
    RMApp app = submit(submission);
    if (app.getState() == RMAppState.FAILED) {
      throw new YarnException(app.getDiagnostics().toString());
    }
    return app.getApplicationId();
  }

  /** Recovers applications as after a restart, each with a running AM. */
  public void recover(List<Submission> submissions) throws Exception {
    var state = new RMState();
    long nowMillis = scheduler.getClock().getTime();
    for (Submission submission : submissions) {
      ApplicationSubmissionContext context = submission.toContext();
      var attempt = ApplicationAttemptId.newInstance(context.getApplicationId(), 1);
      var amContainer = Records.newRecord(Container.class);
      amContainer.setId(ContainerId.newContainerId(attempt, 1));
      var app = ApplicationStateData.newInstance(nowMillis, nowMillis, context, submission.user());
      app.attempts.put(
          attempt,
          ApplicationAttemptStateData.newInstance(
              attempt, amContainer, null, nowMillis, Map.of(), Map.of(), 1));
      state.getApplicationState().put(context.getApplicationId(), app);
    }
    manager.recoverApplications(state);
    dispatcher.drain();
  }

  /** Creates an AM for one application. */
  public SimulatedAm<RuntimeException> createAm() {
    return new SimulatedAm<>(new DirectAmProtocol(dispatcher, scheduler));
  }

  @Override
  public void close() {
    manager.stop();
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setInstance(previousMetrics);
  }

  /**
   * Adds {@code nodes} to the partition {@code nodeLabel}, which is created if it does not exist.
   */
  public void addToPartition(NodeLabel nodeLabel, List<VirtualNode> nodes) {
    String label = nodeLabel.getName();
    try {
      getContext().getNodeLabelManager().addToCluserNodeLabels(List.of(nodeLabel));
      getContext()
          .getNodeLabelManager()
          .replaceLabelsOnNode(
              nodes.stream().collect(Collectors.toMap(VirtualNode::getNodeID, _ -> Set.of(label))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    dispatcher.drain();
  }
}
