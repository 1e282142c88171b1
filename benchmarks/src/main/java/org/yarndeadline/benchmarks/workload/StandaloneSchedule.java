package org.yarndeadline.benchmarks.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Schedules the tasks of a Spark or Tez job on an otherwise empty cluster, with no simulation. */
final class StandaloneSchedule {
  private record ReadyStage(double seconds, int index) {}

  private final JobStructure job;
  private final int maxSlots;

  /** The time at which each task slot becomes idle. */
  private final PriorityQueue<Double> slotFreeSeconds = new PriorityQueue<>();

  private StandaloneSchedule(JobStructure job, int maxExecutors) {
    this.job = job;
    maxSlots = maxExecutors * job.executors().slots();
    int initialCount = job.kind() == JobKind.SPARK ? maxExecutors : job.executors().min();
    addSlots(
        Math.min(maxExecutors, initialCount) * job.executors().slots(),
        job.kind().getExecutorStartSeconds());
  }

  /** Returns the time from the AM's first request to the end of {@code job}'s last stage. */
  static double computeSeconds(JobStructure job, int maxExecutors) {
    var schedule = new StandaloneSchedule(job, maxExecutors);
    double seconds = 0;
    for (Dag dag : job.dags()) {
      seconds = schedule.scheduleDag(dag, seconds + dag.idleSeconds());
    }
    return seconds;
  }

  private double scheduleDag(Dag dag, double startSeconds) {
    int stageCount = dag.stages().size();
    int[] unfinishedParentCounts = new int[stageCount];
    double[] parentEndSeconds = new double[stageCount];
    List<List<Integer>> children = new ArrayList<>();
    var ready =
        new PriorityQueue<>(
            Comparator.comparingDouble(ReadyStage::seconds).thenComparingInt(ReadyStage::index));
    for (int index = 0; index < stageCount; index++) {
      Dag.Dependencies dependencies = dag.dependencies().get(index);
      children.add(new ArrayList<>());
      for (int parent : dependencies.getAllParents()) {
        children.get(parent).add(index);
        unfinishedParentCounts[index]++;
      }
      if (unfinishedParentCounts[index] == 0) {
        ready.add(new ReadyStage(startSeconds + dependencies.delaySeconds(), index));
      }
    }
    double dagEndSeconds = startSeconds;
    while (!ready.isEmpty()) {
      ReadyStage next = ready.remove();
      double endSeconds =
          scheduleStage(
              dag.stages().get(next.index()),
              job.getFetchSeconds(dag.dependencies().get(next.index())),
              next.seconds());
      dagEndSeconds = Math.max(dagEndSeconds, endSeconds);
      for (int child : children.get(next.index())) {
        parentEndSeconds[child] = Math.max(parentEndSeconds[child], endSeconds);
        if (--unfinishedParentCounts[child] == 0) {
          double delaySeconds = dag.dependencies().get(child).delaySeconds();
          ready.add(new ReadyStage(parentEndSeconds[child] + delaySeconds, child));
        }
      }
    }
    return dagEndSeconds;
  }

  private double scheduleStage(Stage stage, double fetchSeconds, double readySeconds) {
    resizeFor(stage.getTaskCount(), readySeconds);
    double endSeconds = readySeconds;
    for (double taskSeconds : stage.seconds()) {
      double taskEndSeconds =
          Math.max(readySeconds, slotFreeSeconds.remove()) + fetchSeconds + taskSeconds;
      slotFreeSeconds.add(taskEndSeconds);
      endSeconds = Math.max(endSeconds, taskEndSeconds);
    }
    return endSeconds;
  }

  /** Releases the executors that have timed out, and requests those that new tasks need. */
  private void resizeFor(int taskCount, double nowSeconds) {
    Executors executors = job.executors();
    double expirySeconds = nowSeconds - executors.getIdleTimeoutSeconds(job.kind());
    while (executors.hasShuffleService()
        && slotFreeSeconds.size() > executors.min() * executors.slots()
        && slotFreeSeconds.element() < expirySeconds) {
      slotFreeSeconds.remove();
    }
    long idleCount = slotFreeSeconds.stream().filter(seconds -> seconds <= nowSeconds).count();
    int addedCount = (int) Math.min(maxSlots - slotFreeSeconds.size(), taskCount - idleCount);
    if (addedCount > 0) {
      // Dynamic allocation doubles what it adds each second.
      int rampSeconds =
          job.kind() == JobKind.SPARK_DYNAMIC
              ? Integer.SIZE
                  - Integer.numberOfLeadingZeros(Math.ceilDiv(addedCount, executors.slots()))
              : 0;
      addSlots(addedCount, nowSeconds + rampSeconds + job.kind().getExecutorStartSeconds());
    }
  }

  private void addSlots(int count, double freeSeconds) {
    slotFreeSeconds.addAll(Collections.nCopies(count, freeSeconds));
  }
}
