package org.yarndeadline.benchmarks.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.yarndeadline.benchmarks.workload.Job;

/** Models Hadoop's MapReduce AM with default settings, without speculative execution. */
final class MapReduceApplicationMaster extends ApplicationMaster {
  private static final int REDUCE_PRIORITY = 10;

  /** {@code mapreduce.job.reducer.unconditional-preempt.delay.sec}. */
  private static final double MAP_STARVATION_TIMEOUT_SECONDS = 300;

  /** Job set-up and commit each count for this much progress. */
  private static final double SETUP_PROGRESS = 0.05;

  /** Fetching is the first of a reduce's three phases. */
  private static final double SHUFFLE_PROGRESS = 1.0 / 3;

  /** A reduce that has a container. */
  private static final class Reduce {
    final int task;
    final LaunchedContainer launchedContainer;
    double fetchedFraction;
    boolean fetching = true;

    Reduce(int task, LaunchedContainer launchedContainer) {
      this.task = task;
      this.launchedContainer = launchedContainer;
    }
  }

  private final Map<Integer, Reduce> running = new LinkedHashMap<>();
  private final Queue<Integer> unstarted = new ArrayDeque<>();
  private final MapPhase maps;
  private int requestedReduceCount;
  private int completedReduceCount;
  private double lastFetchSeconds;
  private double lastUnstarvedSeconds = Double.NaN;

  MapReduceApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
    IntStream.range(0, jobStructure.getReduceStage().getTaskCount()).forEach(unstarted::add);
    maps = new MapPhase(this, this::onMapCompleted);
  }

  @Override
  void handleAllocation(List<Container> allocated, long headroomMb) {
    advanceShuffle();
    List<Container> mapContainers = new ArrayList<>();
    for (Container container : allocated) {
      if (container.getPriority().getPriority() != REDUCE_PRIORITY) {
        mapContainers.add(container);
      } else if (requestedReduceCount > 0) {
        startReduce(container);
      } else {
        releaseContainer(container);
      }
    }
    if (!mapContainers.isEmpty()) {
      maps.assignContainers(mapContainers);
    }
    if (jobStructure.getReduceStage().getTaskCount() > 0) {
      scheduleReduces(headroomMb);
    }
  }

  @Override
  double getProgress() {
    double weight = 1 - 2 * SETUP_PROGRESS;
    if (jobStructure.getReduceStage().getTaskCount() == 0) {
      return SETUP_PROGRESS + weight * maps.getProgress();
    }
    double reduceProgress = completedReduceCount;
    for (Reduce reduce : running.values()) {
      double fetched = reduce.fetchedFraction * SHUFFLE_PROGRESS;
      reduceProgress += fetched + (1 - fetched) * reduce.launchedContainer.getProgress();
    }
    return SETUP_PROGRESS
        + weight
            / 2
            * (maps.getProgress() + reduceProgress / jobStructure.getReduceStage().getTaskCount());
  }

  @Override
  JobOutcome.MapTotals getMapTotals() {
    return maps.getTotals();
  }

  @Override
  void onMachineFailed(Machine machine) {
    if (!unstarted.isEmpty() || running.values().stream().anyMatch(reduce -> reduce.fetching)) {
      maps.retryMapsWithOutputOn(machine);
    }
  }

  private void scheduleReduces(long headroomMb) {
    double now = context.loop().getElapsedSeconds();
    if (maps.getPendingCount() == 0
        || maps.getRunningCount() > 0
        || Double.isNaN(lastUnstarvedSeconds)) {
      lastUnstarvedSeconds = now;
    }
    long resourceLimitMb =
        headroomMb
            + (long) maps.getRunningCount() * jobStructure.getMapStage().memoryMb()
            + (long) running.size() * jobStructure.getReduceStage().memoryMb();
    boolean starved = maps.getPendingCount() > 0 && maps.getRunningCount() == 0;
    if (starved
        && (headroomMb < jobStructure.getMapStage().memoryMb()
            || now - lastUnstarvedSeconds > MAP_STARVATION_TIMEOUT_SECONDS)) {
      setRequestedReduces(0);
      running.values().stream()
          .sorted(Comparator.comparingDouble(reduce -> reduce.fetchedFraction))
          .limit(
              ReduceRampUp.computePreemptionCount(
                  jobStructure, maps.getPendingCount(), resourceLimitMb))
          .toList()
          .forEach(reduce ->
              killContainer(reduce.launchedContainer, ContainerExitStatus.KILLED_BY_APPMASTER));
      return;
    }
    int targetCount =
        ReduceRampUp.computeTargetCount(
            jobStructure,
            maps.getCompletedCount(),
            maps.getRunningCount(),
            maps.getPendingCount(),
            resourceLimitMb);
    setRequestedReduces(Math.max(0, Math.min(unstarted.size(), targetCount - running.size())));
  }

  private void setRequestedReduces(int count) {
    addRequests(
        REDUCE_PRIORITY, jobStructure.getReduceStage().memoryMb(), count - requestedReduceCount);
    requestedReduceCount = count;
  }

  private void startReduce(Container container) {
    setRequestedReduces(requestedReduceCount - 1);
    int task = unstarted.remove();
    LaunchedContainer launchedContainer =
        launchContainer(
            container,
            () -> {
              running.remove(task);
              unstarted.add(task);
            });
    var reduce = new Reduce(task, launchedContainer);
    running.put(task, reduce);
    if (maps.getCompletedCount() == jobStructure.getMapStage().getTaskCount()) {
      runReducePhase(reduce);
    }
  }

  /**
   * Advances each reduce's shuffle at its processor's rate, limited to the fraction of completed
   * maps.
   */
  private void advanceShuffle() {
    double seconds = context.loop().getElapsedSeconds() - lastFetchSeconds;
    lastFetchSeconds = context.loop().getElapsedSeconds();
    for (Reduce reduce : running.values()) {
      if (reduce.fetching && seconds > 0) {
        double maxFetchedFraction =
            reduce.fetchedFraction
                + seconds
                    * reduce.launchedContainer.machine.processor.getServiceRate()
                    / jobStructure.shuffleSeconds();
        reduce.fetchedFraction =
            Math.max(
                reduce.fetchedFraction, Math.min(maps.getCompletedFraction(), maxFetchedFraction));
      }
    }
  }

  private void onMapCompleted() {
    if (maps.getCompletedCount() < jobStructure.getMapStage().getTaskCount()) {
      return;
    }
    if (completedReduceCount == jobStructure.getReduceStage().getTaskCount()) {
      finishJob();
    }
    running.values().stream().filter(reduce -> reduce.fetching).forEach(this::runReducePhase);
  }

  private void runReducePhase(Reduce reduce) {
    reduce.fetching = false;
    reduce.launchedContainer.runComputation(
        (1 - reduce.fetchedFraction) * jobStructure.shuffleSeconds()
            + jobStructure.getReduceStage().seconds().get(reduce.task),
        () -> {
          running.remove(reduce.task);
          completeContainer(reduce.launchedContainer, ContainerExitStatus.SUCCESS);
          if (++completedReduceCount == jobStructure.getReduceStage().getTaskCount()) {
            finishJob();
          }
        });
  }
}
