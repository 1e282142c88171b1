package org.yarndeadline.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.testkit.am.AmProtocol;
import org.yarndeadline.testkit.am.SimulatedAm;

/** An application in a {@link TestCluster}, with a mock AM that the test controls. */
public final class TestJob {
  public static final int MAP_PRIORITY = 20;
  public static final int REDUCE_PRIORITY = 10;

  private final TestCluster cluster;
  private final RMApp app;
  private final List<Container> allocatedContainers = new ArrayList<>();
  private final MockAmProtocol protocol;
  private final SimulatedAm<Exception> am;
  private float progress;

  TestJob(TestCluster cluster, RMApp app) {
    this.cluster = cluster;
    this.app = app;
    protocol = new MockAmProtocol(cluster::getResourceManager, UnaryOperator.identity());
    am = new SimulatedAm<>(protocol);
  }

  public static ResourceRequest createRequest(
      String resourceName, int priority, int gb, int count) {
    return ResourceRequest.newInstance(
        Priority.newInstance(priority),
        resourceName,
        Resource.newInstance((long) gb * TestCluster.GB, 1),
        count);
  }

  /**
   * Returns the host, rack and ANY requests for {@code count} map tasks whose data is on {@code
   * host}.
   */
  public static List<ResourceRequest> createHostRequests(String host, int gb, int count) {
    return List.of(
        createRequest(host, MAP_PRIORITY, gb, count),
        createRequest(LoopbackRacks.resolveRack(host), MAP_PRIORITY, gb, count),
        createRequest(ResourceRequest.ANY, MAP_PRIORITY, gb, count));
  }

  public RMApp getApp() {
    return app;
  }

  public MockAM getAm() {
    return protocol.getAm();
  }

  public boolean isRunning() {
    return getAm() != null && app.getState() == RMAppState.RUNNING;
  }

  public AllocateResponse getLastResponse() {
    return protocol.getLastResponse();
  }

  public void reportProgress(float fraction) {
    progress = fraction;
    am.setProgress(fraction);
  }

  /** Requests {@code count} map containers of {@code gb} GB with no locality preference. */
  public void requestContainers(int count, int gb) throws Exception {
    requestContainers(List.of(createRequest(ResourceRequest.ANY, MAP_PRIORITY, gb, count)));
  }

  public void requestContainers(List<ResourceRequest> requests) throws Exception {
    sendAllocateRequest(AllocateRequest.newBuilder().askList(requests));
  }

  public void addToBlacklist(String... resourceNames) throws Exception {
    am.addToBlacklist(List.of(resourceNames));
    handleResponse(am.sendHeartbeat());
  }

  public void sendAllocateRequest(AllocateRequest.AllocateRequestBuilder request) throws Exception {
    handleResponse(protocol.sendRequest(request.progress(progress).build()));
  }

  private void handleResponse(AmProtocol.Response response) {
    allocatedContainers.addAll(response.containers());
    cluster.getResourceManager().drainEvents();
  }

  /** Returns every container allocated to the AM, oldest first. */
  public List<Container> getAllocatedContainers() {
    return List.copyOf(allocatedContainers);
  }

  public List<Container> getRunningContainers() {
    return allocatedContainers.stream()
        .filter(
            container -> cluster.getCapacityScheduler().getRMContainer(container.getId()) != null)
        .toList();
  }

  /** Completes the {@code count} oldest running containers successfully. */
  public void finishContainers(int count) {
    cluster.finishContainers(getRunningContainers().subList(0, count), ContainerExitStatus.SUCCESS);
  }

  public void completeSuccessfully() throws Exception {
    am.unregister(FinalApplicationStatus.SUCCEEDED);
    cluster.getResourceManager().drainEvents();
    cluster.finishContainers(
        List.of(app.getCurrentAppAttempt().getMasterContainer()), ContainerExitStatus.SUCCESS);
    cluster.getResourceManager().waitForState(app.getApplicationId(), RMAppState.FINISHED);
    cluster.getResourceManager().drainEvents();
  }

  void sendHeartbeat() throws Exception {
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    if (attempt != null && attempt.getAppAttemptState() == RMAppAttemptState.ALLOCATED) {
      am.launch(attempt);
      cluster.getResourceManager().drainEvents();
      am.register(attempt);
      cluster.getResourceManager().drainEvents();
    } else if (attempt != null && attempt.getAppAttemptState() == RMAppAttemptState.RUNNING) {
      handleResponse(am.sendHeartbeat());
    }
  }

  public void finishContainers(List<Container> containers) {
    if (!containers.isEmpty()) {
      cluster.finishContainers(containers, ContainerExitStatus.SUCCESS);
    }
  }

  public JobForecast getForecast() {
    return cluster
        .getScheduler()
        .getReporter()
        .getForecast()
        .jobs()
        .get(app.getApplicationId().toString());
  }

  /** Returns the diagnostics that {@code yarn application -status} shows. */
  public String getStatus() {
    return app.getDiagnostics().toString();
  }

  /**
   * Runs a task of 30 s, then runs an identical task until it is expected to end in {@code
   * remainingSeconds}.
   */
  public void runTaskEndingIn(int remainingSeconds) throws Exception {
    requestContainers(1, 1);
    cluster.runFor(30);
    finishContainers(1);
    requestContainers(1, 1);
    cluster.runFor(30 - remainingSeconds);
  }
}
