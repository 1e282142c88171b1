package org.yarndeadline.faults;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourceRequestPBImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.MockAmProtocol;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testkit.am.AmProtocol;
import org.yarndeadline.testkit.am.ContainerSpec;
import org.yarndeadline.testkit.am.SimulatedAm;

/**
 * A simulated AM that runs its tasks to completion despite lost containers, new attempts and
 * ResourceManager restarts.
 */
final class LiveJob {
  /** Task duration for tasks that run until the test sets a finite duration. */
  static final int UNLIMITED_HEARTBEATS = Integer.MAX_VALUE;

  final ApplicationId id;
  private final LiveCluster cluster;
  private final Set<ContainerId> runningContainers = new HashSet<>();
  private final MockAmProtocol protocol;
  private final SimulatedAm<Exception> am;
  private ApplicationAttemptId attempt;
  private ContainerId amContainerId;
  private boolean launched;
  private boolean unregistered;
  private boolean requestsChanged;
  private String host;
  private int taskCount;
  private int taskGb = 1;
  private int taskHeartbeats = UNLIMITED_HEARTBEATS;
  private int completedCount;
  private int allocatedCount;

  LiveJob(LiveCluster cluster, ApplicationId id) {
    this.cluster = cluster;
    this.id = id;
    protocol = new MockAmProtocol(cluster::getResourceManager, this::addFaultInjection);
    am = new SimulatedAm<>(protocol);
  }

  /**
   * Sets {@code count} tasks of {@code gb} GB with input on {@code dataHost}. The AM is idle until
   * this is called.
   */
  LiveJob requestTasks(int count, int gb, String dataHost) {
    taskCount = count;
    taskGb = gb;
    host = dataHost;
    requestsChanged = true;
    return this;
  }

  LiveJob requestTasks(int count) {
    return requestTasks(count, 1, LoopbackRacks.formatHost(1, 1));
  }

  LiveJob setTaskDuration(int heartbeats) {
    taskHeartbeats = heartbeats;
    return this;
  }

  /** Returns the application, or null after the ResourceManager has evicted it. */
  RMApp getApp() {
    return cluster.getResourceManager().getRMContext().getRMApps().get(id);
  }

  boolean isRunning() {
    return launched && getAttemptState() == RMAppAttemptState.RUNNING;
  }

  boolean hasEnded() {
    RMApp app = getApp();
    return app == null
        || Set.of(RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED)
            .contains(app.getState());
  }

  boolean succeededAtFirstAttempt() {
    return getApp().getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED
        && getApp().getAppAttempts().size() == 1;
  }

  Set<ContainerId> getRunningContainers() {
    return Set.copyOf(runningContainers);
  }

  /** Returns the total number of task containers allocated so far. */
  int getAllocatedCount() {
    return allocatedCount;
  }

  int getRemainingTaskCount() {
    return taskCount - completedCount;
  }

  boolean isContainerFinished(ContainerId container, int heartbeats) {
    if (container.equals(amContainerId)) {
      return unregistered && (hasEnded() || getApp().getState() == RMAppState.FINISHING);
    }
    return heartbeats >= taskHeartbeats;
  }

  void onContainerEnded(ContainerId container, boolean succeeded) {
    if (runningContainers.remove(container)) {
      completedCount += succeeded ? 1 : 0;
      requestsChanged |= !succeeded;
    }
  }

  void runStep() throws Exception {
    RMAppAttempt currentAttempt = getApp().getCurrentAppAttempt();
    if (currentAttempt == null) {
      return;
    }
    if (!currentAttempt.getAppAttemptId().equals(attempt)) {
      attempt = currentAttempt.getAppAttemptId();
      launched = false;
      runningContainers.clear();
    }
    switch (currentAttempt.getAppAttemptState()) {
      case ALLOCATED -> launchAm(currentAttempt);
      case LAUNCHED -> registerAm(currentAttempt);
      case RUNNING -> sendHeartbeat();
      default -> {}
    }
  }

  /** Sends one allocate call, and launches the containers in the response. */
  void sendRequests(List<ResourceRequest> requests) throws Exception {
    handleResponse(protocol.sendRequest(AllocateRequest.newBuilder().askList(requests).build()));
  }

  private void handleResponse(AmProtocol.Response response) {
    for (Container container : response.containers()) {
      allocatedCount++;
      requestsChanged = true;
      if (cluster.launchContainer(container, this)) {
        runningContainers.add(container.getId());
      }
    }
  }

  private RMAppAttemptState getAttemptState() {
    return hasEnded() ? null : getApp().getRMAppAttempt(attempt).getAppAttemptState();
  }

  private void launchAm(RMAppAttempt currentAttempt) throws Exception {
    amContainerId = currentAttempt.getMasterContainer().getId();
    cluster.launchContainer(currentAttempt.getMasterContainer(), this);
    am.launch(currentAttempt);
    launched = true;
  }

  private void registerAm(RMAppAttempt currentAttempt) throws Exception {
    if (!launched) {
      // The previous ResourceManager stopped before launching this attempt, and the new one would
      // wait ten minutes for it to expire.
      cluster.getResourceManager().failApplicationAttempt(attempt);
      return;
    }
    am.register(currentAttempt);
    unregistered = false;
    requestsChanged = true;
  }

  private void sendHeartbeat() throws Exception {
    if (taskCount > 0 && getRemainingTaskCount() <= 0) {
      if (!unregistered) {
        am.unregister(FinalApplicationStatus.SUCCEEDED);
        unregistered = true;
      }
      return;
    }
    if (requestsChanged && host != null) {
      requestsChanged = false;
      am.getRequests()
          .setCount(
              new ContainerSpec(
                  TestJob.MAP_PRIORITY, Resource.newInstance((long) taskGb * TestCluster.GB, 1)),
              List.of(host, LoopbackRacks.resolveRack(host)),
              Math.max(0, getRemainingTaskCount() - runningContainers.size()));
    }
    handleResponse(am.sendHeartbeat());
  }

  /**
   * Returns a copy of {@code baseRequest} that calls the fault injector when read. Planning reads
   * YARN's request objects directly, so this is an injection point inside planning.
   */
  private ResourceRequest addFaultInjection(ResourceRequest baseRequest) {
    return new ResourceRequestPBImpl(((ResourceRequestPBImpl) baseRequest).getProto()) {
      @Override
      @SuppressWarnings("UnsynchronizedOverridesSynchronized") // A trap may block here.
      public int getNumContainers() {
        cluster.faultInjector.onRead();
        return super.getNumContainers();
      }
    };
  }
}
