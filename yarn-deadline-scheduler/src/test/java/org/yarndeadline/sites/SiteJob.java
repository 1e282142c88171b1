package org.yarndeadline.sites;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testkit.am.ContainerSpec;
import org.yarndeadline.testkit.am.SimulatedAm;
import org.yarndeadline.testkit.rm.Submission;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** A submitted application and the simulated AM that executes its specification. */
final class SiteJob {
  /** MapReduce's priorities for maps and reduces. */
  private static final int[] STAGE_PRIORITIES = {20, 10};

  private static final int TASK_ATTEMPTS = 4;

  /**
   * The heartbeat interval of an AM with nothing to send or fetch. A long interval makes a run
   * cheaper.
   */
  private static final int IDLE_HEARTBEAT_SECONDS = 9;

  private record Worker(ContainerId id, int endSeconds) {}

  final Site.JobSpec spec;
  final RMApp app;
  private final CapacityScheduler scheduler;
  private final VirtualResourceManager rm;
  private final SimulatedAm<RuntimeException> am;
  private final SplittableRandom random;
  private final List<Worker> workers = new ArrayList<>();
  private int stageIndex;
  private int pendingContainerCount;
  private int endedTaskCount;
  private long workedSeconds;
  private int lastHeartbeatSeconds;
  private int lastRequestSeconds;
  private int allocationCount;
  private long allocatedMb;
  private boolean finished;

  SiteJob(int number, Site.JobSpec spec, VirtualResourceManager rm) throws YarnException {
    this.spec = spec;
    this.rm = rm;
    random = new SplittableRandom(number);
    scheduler = (CapacityScheduler) rm.getScheduler();
    am = rm.createAm();
    String type =
        switch (spec.kind()) {
          case TASKS, FAILING_TASKS, FAILING_AM -> "MAPREDUCE";
          case EXECUTORS, SESSION -> "SPARK";
          case GANG, AM_ONLY -> "YARN";
        };
    app =
        rm.submit(
            new Submission(
                number,
                spec.name(),
                type,
                spec.user(),
                spec.queue(),
                Set.copyOf(spec.tags()),
                spec.amGb() * TestCluster.GB,
                0,
                spec.label(),
                Map.of()));
  }

  String getId() {
    return app.getApplicationId().toString();
  }

  int getNumber() {
    return app.getApplicationId().getId();
  }

  /** Returns the number of containers received so far, including AM containers. */
  int getAllocationCount() {
    return allocationCount;
  }

  long getAllocatedMb() {
    return allocatedMb;
  }

  /** Returns when the job was last starting, or last had a pending request. */
  int getLastRequestSeconds() {
    return lastRequestSeconds;
  }

  boolean hasSucceeded() {
    return finished && spec.kind() != Site.Kind.FAILING_TASKS;
  }

  int getWorkerCount() {
    return workers.size();
  }

  boolean hasEnded() {
    return finished || app.isAppInCompletedStates();
  }

  /** Returns the current attempt, or null while the scheduler defers it. */
  @Nullable FiCaSchedulerApp getAttempt() {
    return scheduler.getApplicationAttempt(app.getCurrentAppAttempt().getAppAttemptId());
  }

  /** Returns whether {@code container} ends even if no job receives another allocation. */
  boolean endsWithoutFurtherAllocations(RMContainer container) {
    boolean isTask =
        !container.isAMContainer()
            && (spec.kind() == Site.Kind.TASKS || spec.kind() == Site.Kind.FAILING_TASKS);
    return isTask
        || (!spec.isNonTerminating()
            && !(spec.kind() == Site.Kind.SESSION && container.isAMContainer())
            && allocationCount > 0
            && pendingContainerCount == 0);
  }

  void runTick(int nowSeconds) {
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    if (attempt.getAppAttemptState() != RMAppAttemptState.RUNNING || pendingContainerCount > 0) {
      lastRequestSeconds = nowSeconds;
    }
    if (attempt.getAppAttemptState() == RMAppAttemptState.ALLOCATED) {
      launchAm(attempt);
    } else if (attempt.getAppAttemptState() == RMAppAttemptState.RUNNING) {
      if (nowSeconds - lastHeartbeatSeconds >= IDLE_HEARTBEAT_SECONDS
          || getAttempt().getLiveContainersMap().size() > workers.size() + 1) {
        fetchAllocations(nowSeconds);
      }
      replacePreemptedWorkers(nowSeconds);
      if (advanceWork(nowSeconds)) {
        endStage(attempt);
      }
    }
  }

  private void launchAm(RMAppAttempt attempt) {
    recordAllocation(attempt.getMasterContainer());
    am.launch(attempt);
    if (spec.kind() == Site.Kind.FAILING_AM) {
      completeContainer(attempt.getMasterContainer().getId(), 1);
      return;
    }
    am.register(attempt);
    if (spec.kind() != Site.Kind.AM_ONLY) {
      requestContainers(getCurrentStage().containerCount());
    }
  }

  private void fetchAllocations(int nowSeconds) {
    lastHeartbeatSeconds = nowSeconds;
    if (spec.kind() == Site.Kind.TASKS) {
      float progress =
          (stageIndex + (float) endedTaskCount / getCurrentStage().containerCount())
              / spec.stages().size();
      am.setProgress(progress);
    }
    for (Container container : am.sendHeartbeat().containers()) {
      recordAllocation(container);
      pendingContainerCount--;
      int seconds = (int) (getCurrentStage().seconds() * random.nextDouble(0.5, 1.5));
      workers.add(new Worker(container.getId(), nowSeconds + seconds));
    }
  }

  private void replacePreemptedWorkers(int nowSeconds) {
    int countBefore = workers.size();
    workers.removeIf(worker -> scheduler.getRMContainer(worker.id()) == null);
    int preemptedCount = countBefore - workers.size();
    if (preemptedCount > 0) {
      fetchAllocations(nowSeconds);
      requestContainers(pendingContainerCount + preemptedCount);
    }
  }

  /** Does one tick's work, and returns whether that ends the stage. */
  private boolean advanceWork(int nowSeconds) {
    Site.Stage currentStage = getCurrentStage();
    return switch (spec.kind()) {
      case TASKS -> {
        endTasks(nowSeconds, 0);
        yield endedTaskCount == currentStage.containerCount();
      }
      case SESSION -> {
        endTasks(nowSeconds, 0);
        yield false;
      }
      case FAILING_TASKS, FAILING_AM -> {
        int failedCount = endTasks(nowSeconds, 1);
        if (failedCount > 0) {
          fetchAllocations(nowSeconds);
          requestContainers(pendingContainerCount + failedCount);
        }
        yield endedTaskCount >= TASK_ATTEMPTS * currentStage.containerCount();
      }
      case EXECUTORS -> {
        workedSeconds += (long) workers.size() * SiteRun.TICK_SECONDS;
        yield workedSeconds >= (long) currentStage.containerCount() * currentStage.seconds();
      }
      case GANG, AM_ONLY -> {
        workedSeconds += pendingContainerCount == 0 ? SiteRun.TICK_SECONDS : 0;
        yield workedSeconds >= currentStage.seconds();
      }
    };
  }

  private int endTasks(int nowSeconds, int exitStatus) {
    List<Worker> endedWorkers =
        workers.stream().filter(worker -> worker.endSeconds() <= nowSeconds).toList();
    endedWorkers.forEach(worker -> completeContainer(worker.id(), exitStatus));
    workers.removeAll(endedWorkers);
    endedTaskCount += endedWorkers.size();
    return endedWorkers.size();
  }

  private void endStage(RMAppAttempt attempt) {
    if (stageIndex + 1 < spec.stages().size()) {
      stageIndex++;
      endedTaskCount = 0;
      requestContainers(getCurrentStage().containerCount());
      return;
    }
    FinalApplicationStatus status =
        spec.kind() == Site.Kind.FAILING_TASKS
            ? FinalApplicationStatus.FAILED
            : FinalApplicationStatus.SUCCEEDED;
    am.unregister(status);
    completeContainer(attempt.getMasterContainer().getId(), 0);
    finished = true;
  }

  private void requestContainers(int containerCount) {
    pendingContainerCount = containerCount;
    List<String> locations =
        spec.dataHost()
            .filter(_ -> stageIndex == 0)
            .map(host -> List.of(host, LoopbackRacks.resolveRack(host)))
            .orElse(List.of());
    Resource size = getCurrentStage().size().toResource();
    am.getRequests()
        .setCount(
            new ContainerSpec(STAGE_PRIORITIES[stageIndex], 0, size, spec.label()),
            locations,
            containerCount);
    am.addToBlacklist(spec.blacklist());
    am.sendHeartbeat();
  }

  private void completeContainer(ContainerId id, int exitStatus) {
    scheduler.completedContainer(
        scheduler.getRMContainer(id),
        ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", exitStatus),
        RMContainerEventType.FINISHED);
    rm.drainEvents();
  }

  private void recordAllocation(Container container) {
    allocationCount++;
    allocatedMb += container.getResource().getMemorySize();
  }

  private Site.Stage getCurrentStage() {
    return spec.stages().get(stageIndex);
  }
}
