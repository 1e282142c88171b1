package org.yarndeadline.testing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * Simulates a Spark AM with dynamic allocation. It requests one executor for each unfinished task
 * of the current stage, retains executors while tasks are pending, and reruns the task of a killed
 * executor.
 */
public final class DynamicExecutors implements AmDriver.AmScript {
  private static final long IDLE_TIMEOUT_MS = 20_000;

  private final int gb;
  private final int taskSeconds;
  private final Deque<Integer> stageTaskCounts = new ArrayDeque<>();
  private final Map<ContainerId, Long> busyUntilMs = new HashMap<>();
  private final Set<ContainerId> busyExecutorIds = new HashSet<>();
  private int pendingTaskCount;
  private int requestedCount = -1;
  private int allocatedCount;

  /**
   * Creates the script.
   *
   * @param stageTaskCounts the number of tasks in each stage
   */
  public DynamicExecutors(int gb, int taskSeconds, int... stageTaskCounts) {
    this.gb = gb;
    this.taskSeconds = taskSeconds;
    IntStream.of(stageTaskCounts).forEach(this.stageTaskCounts::add);
  }

  @Override
  public boolean runStep(TestJob job, long nowMs) throws Exception {
    job.reportProgress(0.1f);
    List<Container> executors = job.getRunningContainers();
    Set<ContainerId> liveExecutorIds =
        executors.stream().map(Container::getId).collect(Collectors.toSet());
    pendingTaskCount +=
        (int) busyExecutorIds.stream().filter(id -> !liveExecutorIds.contains(id)).count();
    busyExecutorIds.removeIf(id -> !liveExecutorIds.contains(id) || busyUntilMs.get(id) <= nowMs);
    if (pendingTaskCount == 0 && busyExecutorIds.isEmpty()) {
      if (stageTaskCounts.isEmpty()) {
        return true;
      }
      pendingTaskCount = stageTaskCounts.remove();
    }
    List<Container> idleExecutors = new ArrayList<>();
    for (Container executor : executors) {
      if (pendingTaskCount > 0 && busyExecutorIds.add(executor.getId())) {
        busyUntilMs.put(executor.getId(), nowMs + 1000L * (taskSeconds + pendingTaskCount-- % 3));
      } else if (busyUntilMs.getOrDefault(executor.getId(), 0L) + IDLE_TIMEOUT_MS <= nowMs) {
        idleExecutors.add(executor);
      }
    }
    job.finishContainers(idleExecutors);
    if (pendingTaskCount != requestedCount
        || job.getAllocatedContainers().size() != allocatedCount) {
      requestedCount = pendingTaskCount;
      allocatedCount = job.getAllocatedContainers().size();
      job.requestContainers(
          List.of(TestJob.createRequest(ResourceRequest.ANY, 1, gb, pendingTaskCount)));
    }
    return false;
  }
}
