package org.yarndeadline.benchmarks.report;

import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/**
 * Samples how the cluster's memory is used, from the first scored job's submission to the last, and
 * records an elastic cluster's node-hours for the whole run.
 */
public final class MemoryUsageSampler implements Observer {
  private static final int SAMPLE_INTERVAL_SECONDS = 10;

  private final double startSeconds;
  private final double endSeconds;
  private final DoubleSummaryStatistics used = new DoubleSummaryStatistics();
  private final DoubleSummaryStatistics idle = new DoubleSummaryStatistics();
  private double nodeHours = Double.NaN;

  public MemoryUsageSampler(Workload workload) {
    startSeconds = Scoring.findStartSeconds(workload.jobs());
    endSeconds = workload.jobs().getLast().submitSeconds();
  }

  @Override
  public void onTick(double seconds, VirtualResourceManager rm) {
    long totalMb = rm.getScheduler().getClusterResource().getMemorySize();
    if (seconds < startSeconds
        || seconds > endSeconds
        || Math.round(seconds) % SAMPLE_INTERVAL_SECONDS != 0
        || totalMb == 0) {
      return;
    }
    used.accept(100.0 * rm.getScheduler().getRootQueueMetrics().getAllocatedMB() / totalMb);
    idle.accept(100.0 * computeIdleRequestedMb(rm) / totalMb);
  }

  @Override
  public void onNodeHoursBilled(double billedNodeHours) {
    nodeHours = billedNodeHours;
  }

  /**
   * Returns the measures. There are no means if all jobs were submitted at the same time, and the
   * node-hours are NaN on a cluster of fixed size.
   */
  Map<Measure, Double> getMeasures() {
    return used.getCount() == 0
        ? Map.of(Measure.NODE_HOURS, nodeHours)
        : Map.of(
            Measure.NODE_HOURS,
            nodeHours,
            Measure.MEMORY_IN_USE,
            used.getAverage(),
            Measure.IDLE_WHILE_ASKED,
            idle.getAverage());
  }

  /**
   * Returns the unallocated memory that pending requests could fill, regardless of why they are not
   * allocated.
   */
  private static long computeIdleRequestedMb(VirtualResourceManager rm) {
    NavigableMap<Long, Long> pendingCountsBySize = rm.countPendingRequestsBySize();
    long idleMb = 0;
    for (SchedulerNode node : rm.getScheduler().getNodeTracker().getAllNodes()) {
      long freeMb = node.getUnallocatedResource().getMemorySize();
      for (Long size = pendingCountsBySize.floorKey(freeMb);
          size != null;
          size = pendingCountsBySize.floorKey(freeMb)) {
        pendingCountsBySize.computeIfPresent(size, (_, count) -> count == 1 ? null : count - 1);
        freeMb -= size;
        idleMb += size;
      }
    }
    return idleMb;
  }
}
