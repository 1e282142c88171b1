package org.yarndeadline.benchmarks.bench;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.DoubleStream;
import org.apache.hadoop.yarn.api.records.Container;

/**
 * Measures, for each slot, the time from the heartbeat that reports it free to its next allocation.
 */
final class AllocationLatencyRecorder implements BenchmarkHarness.ContainerListener {
  private final BenchmarkHarness harness;
  private final Map<HarnessNode, Queue<Long>> freedAtMillis = new HashMap<>();
  private final Map<HarnessNode, Queue<Long>> allocatedAtMillis = new HashMap<>();
  private final long startMillis = System.currentTimeMillis();

  /** Slots that are already free are recorded as freed now. */
  AllocationLatencyRecorder(BenchmarkHarness harness) {
    this.harness = harness;
    for (HarnessNode node : harness.getNodes()) {
      long freeMb =
          harness
              .rm
              .getScheduler()
              .getNode(node.node.getNodeID())
              .getUnallocatedResource()
              .getMemorySize();
      onContainersCompleted(node, (int) (freeMb / LoadSpec.CONTAINER_MB));
    }
  }

  @Override
  public void onContainersCompleted(HarnessNode node, int containerCount) {
    if (containerCount > 0) {
      getTimestamps(node, freedAtMillis)
          .addAll(Collections.nCopies(containerCount, System.currentTimeMillis()));
    }
  }

  @Override
  public void onContainerAcquired(HarnessNode node, Container container) {
    long atMillis = harness.rm.getScheduler().getRMContainer(container.getId()).getCreationTime();
    if (atMillis > startMillis) {
      getTimestamps(node, allocatedAtMillis).add(atMillis);
    }
  }

  /**
   * Returns the latencies of the slots freed by {@code freedByMillis}. A slot that is still free is
   * measured until now.
   */
  double[] computeLatenciesMs(long freedByMillis) {
    DoubleStream.Builder latencies = DoubleStream.builder();
    long nowMillis = System.currentTimeMillis();
    freedAtMillis.forEach((node, freedTimes) -> {
      Queue<Long> allocatedTimes = getTimestamps(node, allocatedAtMillis);
      while (!freedTimes.isEmpty() && freedTimes.element() <= freedByMillis) {
        latencies.add(
            (double)
                Math.max(
                    0, requireNonNullElse(allocatedTimes.poll(), nowMillis) - freedTimes.remove()));
      }
    });
    return latencies.build().toArray();
  }

  private static Queue<Long> getTimestamps(HarnessNode node, Map<HarnessNode, Queue<Long>> times) {
    return times.computeIfAbsent(node, key -> new PriorityQueue<>());
  }
}
