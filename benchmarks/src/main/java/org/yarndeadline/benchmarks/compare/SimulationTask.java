package org.yarndeadline.benchmarks.compare;

import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.yarndeadline.benchmarks.report.ForecastRecorder;
import org.yarndeadline.benchmarks.report.MemoryUsageSampler;
import org.yarndeadline.benchmarks.report.Run;
import org.yarndeadline.benchmarks.report.Timeline;
import org.yarndeadline.benchmarks.report.WorkloadCase;
import org.yarndeadline.benchmarks.sim.HeartbeatMode;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.suite.SparkTuning;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/**
 * One workload under one scheduler, with everything that another process needs to run it.
 *
 * @param settings the settings given with {@code --set}
 * @param evaluatesForecasts whether the result has samples of the forecasts' accuracy
 */
record SimulationTask(
    WorkloadCase workloadCase,
    Workload workload,
    SchedulerUnderTest scheduler,
    Map<String, String> settings,
    HeartbeatMode heartbeatMode,
    boolean evaluatesForecasts)
    implements Serializable {
  /** The outcome of a task, and the time that it took. */
  record Result(
      Run run, List<JobOutcome> outcomes, List<ForecastRecorder.Sample> forecasts, double seconds)
      implements Serializable {}

  /** Returns the task for the same jobs on {@code nodeCount} nodes. */
  SimulationTask withNodes(int nodeCount) {
    return new SimulationTask(
        workloadCase,
        workload.withNodes(nodeCount),
        scheduler,
        settings,
        heartbeatMode,
        /* evaluatesForecasts= */ false);
  }

  /**
   * Runs the simulation.
   *
   * @param progress receives a line now and then during a long run
   * @throws CancellationException once {@code isCancelled} returns true
   */
  Result run(Consumer<String> progress, BooleanSupplier isCancelled) throws IOException {
    long startNanos = System.nanoTime();
    var timeline = new Timeline();
    var memory = new MemoryUsageSampler(workload);
    var progressReporter = new ProgressReporter(progress, scheduler.toString(), workload);
    var forecasts = new ForecastRecorder();
    Map<String, String> effectiveSettings = new HashMap<>();
    if (workload.variant() == Variant.TUNED_SPARK) {
      effectiveSettings.putAll(
          SparkTuning.find(workloadCase.scenario(), scheduler).toSettings(workload.cluster()));
    }
    effectiveSettings.putAll(settings);
    List<JobOutcome> outcomes =
        scheduler.run(
            workload,
            effectiveSettings,
            heartbeatMode,
            new Observer() {
              @Override
              public void onNodeHoursBilled(double nodeHours) {
                memory.onNodeHoursBilled(nodeHours);
              }

              @Override
              public void onTick(double seconds, VirtualResourceManager rm) {
                if (isCancelled.getAsBoolean()) {
                  throw new CancellationException();
                }
                timeline.onTick(seconds, rm);
                memory.onTick(seconds, rm);
                progressReporter.onTick(seconds, rm);
                if (evaluatesForecasts) {
                  forecasts.onTick(seconds, rm);
                }
              }
            });
    return new Result(
        Run.of(
            workloadCase,
            scheduler,
            effectiveSettings,
            outcomes,
            workload.busiestUser(),
            timeline,
            memory),
        outcomes,
        forecasts.evaluate(outcomes),
        (System.nanoTime() - startNanos) / 1e9);
  }
}
