package org.yarndeadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptStatusupdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.YarnScheduler;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.testkit.am.AmProtocol.Request;
import org.yarndeadline.testkit.am.ContainerSpec;
import org.yarndeadline.testkit.am.PendingTasks;
import org.yarndeadline.testkit.am.SimulatedAm;

/**
 * The AM of a map-only job. Like MapReduce's, it sends absolute counts by host and rack, assigns
 * each container the task with the best locality, and releases surplus containers.
 */
final class HarnessJob {
  private static final int MAP_PRIORITY = 20;
  private static final Resource CONTAINER_SIZE = Resource.newInstance(LoadSpec.CONTAINER_MB, 1);
  private static final ContainerUpdates NO_UPDATES = new ContainerUpdates();
  private static final int BLACKLISTED_NODE_COUNT = 10;

  final RMAppAttempt attempt;
  private final BenchmarkHarness harness;
  private final SimulatedAm<RuntimeException> am;
  private final RandomGenerator random;
  private final double taskMillis;
  private final List<List<String>> locationsByTask;
  private final PendingTasks pending;
  private final ContainerSpec spec;
  private final boolean usesRequestIds;
  private @Nullable Request request;
  private List<Container> allocated = List.of();
  private List<Container> surplus = List.of();
  private int completedCount;

  /**
   * Launches and registers {@code attempt}. Randomizes the job's task count by up to 50% and its
   * task duration by up to 70%, in either direction.
   */
  HarnessJob(RMAppAttempt attempt, BenchmarkHarness harness) {
    this.attempt = attempt;
    this.harness = harness;
    am = harness.rm.createAm();
    am.launch(attempt);
    am.register(attempt);
    int number = attempt.getAppAttemptId().getApplicationId().getId();
    random = new SplittableRandom(number);
    int taskCount = (int) Math.ceil(harness.load.tasks() * random.nextDouble(0.5, 1.5));
    taskMillis = 1000 * harness.load.taskSeconds() * random.nextDouble(0.3, 1.7);
    locationsByTask =
        Stream.generate(() -> harness.resourceNames.sampleBlockLocations(random))
            .limit(taskCount)
            .toList();
    pending = new PendingTasks(locationsByTask::get);
    LoadSpec.Style style = harness.load.style();
    String partition = style == LoadSpec.Style.LABELS && number % 2 == 1 ? LoadSpec.PARTITION : "";
    spec = new ContainerSpec(MAP_PRIORITY, 0, CONTAINER_SIZE, partition);
    usesRequestIds = style == LoadSpec.Style.REQUEST_IDS;
    for (int task = 0; task < taskCount; task++) {
      pending.add(task);
      if (usesRequestIds) {
        am.getRequests()
            .addCount(new ContainerSpec(MAP_PRIORITY, task + 1L, CONTAINER_SIZE, ""), List.of(), 1);
      } else {
        am.getRequests().addCount(spec, locationsByTask.get(task), 1);
      }
    }
    if (style == LoadSpec.Style.BLACKLISTS) {
      am.addToBlacklist(
          random
              .ints(BLACKLISTED_NODE_COUNT, 0, harness.load.nodes())
              .mapToObj(harness.resourceNames::getHost)
              .toList());
    }
  }

  boolean isDone() {
    return completedCount == locationsByTask.size() && surplus.isEmpty();
  }

  /** Does the part of a heartbeat that is outside the scheduler, and so is not measured. */
  void prepareHeartbeat() {
    request = am.pullRequest();
    float progress =
        harness.load.style() == LoadSpec.Style.SPARK
            ? 0.1f
            : 0.05f + 0.9f * completedCount / locationsByTask.size();
    if (progress != attempt.getProgress()) {
      attempt.handle(new RMAppAttemptStatusupdateEvent(attempt.getAppAttemptId(), progress));
    }
    attempt.pullJustFinishedContainers();
  }

  void sendHeartbeat(YarnScheduler scheduler) {
    Request prepared = requireNonNull(request);
    allocated =
        scheduler
            .allocate(
                attempt.getAppAttemptId(),
                prepared.asks(),
                null,
                prepared.releases(),
                prepared.blacklistAdditions(),
                List.of(),
                NO_UPDATES)
            .getContainers();
  }

  void handleResponse() {
    request = null;
    List<Container> unassigned = new ArrayList<>(allocated);
    unassigned.removeIf(container -> tryStartTask(container, container.getNodeId().getHost()));
    int nodeLocalCount = allocated.size() - unassigned.size();
    unassigned.removeIf(
        container -> tryStartTask(container, harness.getNode(container).node.getRackName()));
    unassigned.removeIf(container -> tryStartTask(container, ResourceRequest.ANY));
    surplus.forEach(container -> harness.getNode(container).completeContainer(container.getId()));
    surplus = unassigned;
    surplus.forEach(container -> am.releaseContainer(container.getId()));
    harness.recordAllocations(allocated, nodeLocalCount, unassigned.size());
  }

  void unregister() {
    am.unregister(FinalApplicationStatus.SUCCEEDED);
  }

  private boolean tryStartTask(Container container, String resourceName) {
    Integer task = pending.pollAt(resourceName);
    if (task == null) {
      return false;
    }
    if (!usesRequestIds) {
      am.getRequests().addCount(spec, locationsByTask.get(task), -1);
    }
    double millis = taskMillis * random.nextDouble(0.8, 1.2);
    harness
        .getNode(container)
        .runContainer(container.getId(), harness.clock.getTime(), millis, () -> completedCount++);
    return true;
  }
}
