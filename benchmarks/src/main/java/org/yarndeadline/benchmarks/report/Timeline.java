package org.yarndeadline.benchmarks.report;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Samples the cluster state during a run. */
public final class Timeline implements Observer {
  /** Enough for a chart. A longer run is sampled less often. */
  private static final int MAX_SAMPLES = 200;

  /** The state of the cluster at one time. */
  public record Sample(long seconds, int memoryUsedPercent, int jobs) implements Serializable {}

  private final List<Sample> samples = new ArrayList<>();
  private long intervalSeconds = 1;

  @Override
  public void onTick(double seconds, VirtualResourceManager rm) {
    long roundedSeconds = Math.round(seconds);
    if (roundedSeconds % intervalSeconds != 0) {
      return;
    }
    QueueMetrics metrics = rm.getScheduler().getRootQueueMetrics();
    long totalMb = Math.max(1, rm.getScheduler().getClusterResource().getMemorySize());
    samples.add(
        new Sample(
            roundedSeconds,
            (int) (100 * metrics.getAllocatedMB() / totalMb),
            rm.getScheduler().getSchedulerApplications().size()));
    if (samples.size() > MAX_SAMPLES) {
      intervalSeconds *= 2;
      samples.removeIf(sample -> sample.seconds() % intervalSeconds != 0);
    }
  }

  List<Sample> getSamples() {
    return List.copyOf(samples);
  }
}
