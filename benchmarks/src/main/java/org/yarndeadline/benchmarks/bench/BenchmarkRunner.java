package org.yarndeadline.benchmarks.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/**
 * Runs the cases of one {@code bench} command with its options.
 *
 * @param scale multiplies the node, job and queue counts of every case
 * @param repeats the number of runs of each case that measures CPU time per container
 * @param overrides settings that take precedence over the tuning
 */
record BenchmarkRunner(
    List<SchedulerUnderTest> schedulers, double scale, int repeats, Map<String, String> overrides) {
  /**
   * CapacityScheduler's lowest-cost settings: no locality delay, and a node is filled in one
   * heartbeat.
   */
  private static final Map<String, String> CAPACITY_FOR_THROUGHPUT =
      Map.of(
          QueuePlan.PREFIX + "node-locality-delay", "0",
          QueuePlan.PREFIX + "rack-locality-additional-delay", "0",
          QueuePlan.PREFIX + "per-node-heartbeat.maximum-offswitch-assignments", "100");

  /** By default FairScheduler allocates only half of a node's available resources per heartbeat. */
  private static final Map<String, String> FAIR_FOR_THROUGHPUT =
      Map.of("yarn.scheduler.fair.dynamic.max.assign", "false");

  BenchmarkRunner withoutScheduler(SchedulerUnderTest excluded) {
    return new BenchmarkRunner(
        schedulers.stream().filter(scheduler -> scheduler != excluded).toList(),
        scale,
        repeats,
        overrides);
  }

  /**
   * Enables watch mode. The delegate allocates, so it gets the same tuning as the CapacityScheduler
   * baseline.
   */
  BenchmarkRunner withWatchMode() {
    Map<String, String> settings = new HashMap<>(CAPACITY_FOR_THROUGHPUT);
    settings.put("yarn.scheduler.deadline.mode", "watch");
    settings.putAll(overrides);
    return new BenchmarkRunner(schedulers, scale, repeats, settings);
  }

  BenchmarkRunner withOnlyScheduler(SchedulerUnderTest scheduler) {
    return new BenchmarkRunner(List.of(scheduler), scale, repeats, overrides);
  }

  String getLabel(LoadSpec load) {
    return load.withScale(scale).getLabel();
  }

  /** Runs {@code trial} once per scheduler, each time on a new harness with an empty cluster. */
  <T> Map<SchedulerUnderTest, T> runTrial(LoadSpec load, Function<BenchmarkHarness, T> trial) {
    Map<SchedulerUnderTest, T> results = new LinkedHashMap<>();
    for (SchedulerUnderTest scheduler : schedulers) {
      results.put(
          scheduler,
          withSettings(
              scheduler,
              load,
              settings -> {
                try (var harness = new BenchmarkHarness(load.withScale(scale), settings)) {
                  return trial.apply(harness);
                }
              }));
    }
    return results;
  }

  <T> T withSettings(
      SchedulerUnderTest scheduler, LoadSpec load, Function<Map<String, String>, T> action) {
    Map<String, String> settings =
        new HashMap<>(
            switch (scheduler) {
              case CAPACITY_FIFO, CAPACITY_FAIR -> CAPACITY_FOR_THROUGHPUT;
              case FAIR -> FAIR_FOR_THROUGHPUT;
              default -> Map.of();
            });
    settings.putAll(overrides);
    try {
      return scheduler.runWithSettings(
          load.withScale(scale).buildQueuePlan(),
          LoadSpec.SLOTS_PER_NODE * LoadSpec.CONTAINER_MB,
          settings,
          action);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
