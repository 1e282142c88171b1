package org.yarndeadline.benchmarks.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.testkit.am.PendingTasks;

/**
 * The maps of a MapReduce job: their requests, and the greedy matching of allocated containers to
 * them.
 */
final class MapPhase {
  static final int PRIORITY = 20;

  /** A retried map has a higher priority than the reduces, and no locality preference. */
  static final int RETRY_PRIORITY = 5;

  private final ApplicationMaster am;
  private final Runnable onMapDone;
  private final int memoryMb;
  private final List<Block> blocks;
  private final PendingTasks waiting;
  private final Queue<Integer> retries = new ArrayDeque<>();
  private final Map<Integer, ApplicationMaster.LaunchedContainer> running = new LinkedHashMap<>();
  private final Map<Integer, Machine> outputs = new LinkedHashMap<>();

  /**
   * For an AM that requests exact replica sets: the request ID of each set, and the maps of each
   * ID.
   */
  private final Map<Block, Long> requestIds = new HashMap<>();

  private final Map<Long, List<Integer>> mapsByRequest = new HashMap<>();

  /** The number of maps requested so far, which the limit on running maps may restrict. */
  private int requestedCount;

  private JobOutcome.MapTotals totals = JobOutcome.MapTotals.NONE;

  MapPhase(ApplicationMaster am, Runnable onMapDone) {
    this.am = am;
    this.onMapDone = onMapDone;
    memoryMb = am.jobStructure.getMapStage().memoryMb();
    blocks = am.placeBlocks(am.jobStructure.getMapStage().getTaskCount());
    waiting = new PendingTasks(task -> blocks.get(task).getLocations());
    for (int map = 0; map < blocks.size(); map++) {
      if (am.context.workload().variant() == Variant.EXACT_REPLICAS) {
        requestIds.putIfAbsent(blocks.get(map), map + 1L);
        mapsByRequest.computeIfAbsent(getRequestId(map), _ -> new ArrayList<>()).add(map);
      }
    }
    while (requestedCount < Math.min(blocks.size(), am.jobStructure.executors().max())) {
      enqueueMap(requestedCount++);
    }
  }

  int getPendingCount() {
    return waiting.size() + retries.size();
  }

  int getRunningCount() {
    return running.size();
  }

  int getCompletedCount() {
    return outputs.size();
  }

  double getCompletedFraction() {
    return (double) getCompletedCount() / blocks.size();
  }

  double getProgress() {
    double sum = getCompletedCount();
    for (ApplicationMaster.LaunchedContainer launchedContainer : running.values()) {
      sum += launchedContainer.getProgress();
    }
    return sum / blocks.size();
  }

  JobOutcome.MapTotals getTotals() {
    return totals;
  }

  /** Matches {@code allocated} to maps: node-local first, then rack-local, then off-switch. */
  void assignContainers(List<Container> allocated) {
    List<Container> unassigned = new ArrayList<>(allocated);
    unassigned.removeIf(this::assignRetry);
    if (mapsByRequest.isEmpty()) {
      unassigned.removeIf(container -> assignAt(container.getNodeId().getHost(), container));
      unassigned.removeIf(container ->
          assignAt(am.context.cluster().getMachine(container).node.getRackName(), container));
      unassigned.removeIf(container -> assignAt(ResourceRequest.ANY, container));
    } else {
      unassigned.removeIf(this::assignByRequestId);
    }
    unassigned.forEach(am::releaseContainer);
  }

  /** Retries the maps whose output was on {@code failedMachine}. */
  void retryMapsWithOutputOn(Machine failedMachine) {
    for (Map.Entry<Integer, Machine> output : List.copyOf(outputs.entrySet())) {
      if (output.getValue().equals(failedMachine)) {
        retries.add(output.getKey());
        am.addRequests(RETRY_PRIORITY, memoryMb, 1);
      }
    }
    outputs.values().removeIf(failedMachine::equals);
  }

  private boolean assignRetry(Container container) {
    if (container.getPriority().getPriority() != RETRY_PRIORITY || retries.isEmpty()) {
      return false;
    }
    am.addRequests(RETRY_PRIORITY, memoryMb, -1);
    startMap(retries.remove(), container);
    return true;
  }

  private boolean assignAt(String resourceName, Container container) {
    Integer map =
        container.getPriority().getPriority() == PRIORITY ? waiting.pollAt(resourceName) : null;
    if (map != null) {
      updateRequests(map, -1);
      startMap(map, container);
    }
    return map != null;
  }

  private boolean assignByRequestId(Container container) {
    for (int map : mapsByRequest.getOrDefault(container.getAllocationRequestId(), List.of())) {
      if (waiting.remove(map)) {
        updateRequests(map, -1);
        startMap(map, container);
        return true;
      }
    }
    return false;
  }

  private void startMap(int map, Container container) {
    ApplicationMaster.LaunchedContainer launchedContainer =
        am.launchContainer(
            container,
            () -> {
              running.remove(map);
              enqueueMap(map);
            });
    running.put(map, launchedContainer);
    Block block = blocks.get(map);
    launchedContainer.runComputation(
        am.computeMapSeconds(map, block, launchedContainer.machine),
        () -> {
          running.remove(map);
          outputs.put(map, launchedContainer.machine);
          totals =
              totals.plus(
                  new JobOutcome.MapTotals(
                      1,
                      am.context.loop().getElapsedSeconds() - am.submitSeconds,
                      block.replicas().isEmpty() ? 0 : 1,
                      block.replicas().contains(launchedContainer.machine) ? 1 : 0));
          am.completeContainer(launchedContainer, ContainerExitStatus.SUCCESS);
          if (requestedCount < blocks.size()) {
            enqueueMap(requestedCount++);
          }
          onMapDone.run();
        });
  }

  private void enqueueMap(int map) {
    waiting.add(map);
    updateRequests(map, 1);
  }

  private void updateRequests(int map, int delta) {
    am.addRequests(PRIORITY, getRequestId(map), memoryMb, blocks.get(map), delta);
  }

  private long getRequestId(int map) {
    return requestIds.getOrDefault(blocks.get(map), 0L);
  }
}
