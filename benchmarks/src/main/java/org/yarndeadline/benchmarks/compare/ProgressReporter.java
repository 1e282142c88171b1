package org.yarndeadline.benchmarks.compare;

import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Periodically prints the progress of a long run. */
final class ProgressReporter implements Observer {
  private static final long REPORT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(15);

  private final Consumer<String> out;
  private final String schedulerName;
  private final double lastSubmitSeconds;
  private long nextReportNanos = System.nanoTime() + REPORT_INTERVAL_NANOS;

  ProgressReporter(Consumer<String> out, String schedulerName, Workload workload) {
    this.out = out;
    this.schedulerName = schedulerName;
    lastSubmitSeconds = workload.jobs().getLast().submitSeconds();
  }

  @Override
  public void onTick(double seconds, VirtualResourceManager rm) {
    if (System.nanoTime() - nextReportNanos >= 0) {
      nextReportNanos = System.nanoTime() + REPORT_INTERVAL_NANOS;
      out.accept(
          "  %s: %d%% of the way to the last submission, with %d jobs unfinished"
              .formatted(
                  schedulerName,
                  Math.round(100 * Math.min(1, seconds / Math.max(1, lastSubmitSeconds))),
                  rm.getScheduler().getSchedulerApplications().size()));
    }
  }
}
