package org.yarndeadline.benchmarks.bench;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.yarndeadline.testkit.rm.VirtualNode;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** A simulated NodeManager whose containers complete after their duration. */
final class HarnessNode {
  /** A quarter of the nodes are slow and a quarter fast. */
  private static final double[] SPEEDS = {0.75, 1, 1, 1.3};

  private record RunningContainer(long endMillis, ContainerId id, Runnable onComplete) {}

  final int hostIndex;
  final VirtualNode node;
  private final PriorityQueue<RunningContainer> running =
      new PriorityQueue<>(Comparator.comparingLong(RunningContainer::endMillis));
  private int completionCount;

  HarnessNode(int hostIndex, ResourceNameTable resourceNames, VirtualResourceManager rm) {
    this.hostIndex = hostIndex;
    var size =
        Resource.newInstance(
            LoadSpec.SLOTS_PER_NODE * LoadSpec.CONTAINER_MB, LoadSpec.SLOTS_PER_NODE);
    node =
        rm.createNode(
            resourceNames.getHost(hostIndex),
            resourceNames.getRack(hostIndex),
            size,
            size,
            id -> {});
  }

  void runContainer(ContainerId id, long nowMillis, double typicalMillis, Runnable onComplete) {
    node.reportLaunched(id);
    long millis = (long) (typicalMillis / SPEEDS[hostIndex % SPEEDS.length]);
    running.add(new RunningContainer(nowMillis + millis, id, onComplete));
  }

  void completeContainer(ContainerId id) {
    node.reportCompleted(id, ContainerExitStatus.SUCCESS);
    completionCount++;
  }

  /**
   * Completes the containers that end by {@code nowMillis}, and returns the number of completions
   * that the next heartbeat reports.
   */
  int completeExpiredContainers(long nowMillis) {
    while (!running.isEmpty() && running.element().endMillis() <= nowMillis) {
      RunningContainer completed = running.remove();
      completeContainer(completed.id());
      completed.onComplete().run();
    }
    int count = completionCount;
    completionCount = 0;
    return count;
  }
}
