package org.yarndeadline.benchmarks.workload;

import java.util.List;
import java.util.Locale;

/**
 * The totals of a job whose tasks are unknown.
 *
 * @param seconds the time from the launch of its AM to its end, on an idle cluster
 * @param workerMbSeconds the memory-seconds of its containers other than the AM
 * @param workerMb their mean size; 0 if unknown
 * @param workerCount their number; 0 if unknown
 * @param vcoresPerMb their vcores over their memory; 0 if unknown
 */
public record RecordedUsage(
    String applicationType,
    double seconds,
    double amMemoryMb,
    double workerMbSeconds,
    int workerMb,
    long workerCount,
    double vcoresPerMb) {
  /** The longest time in which a job runs no task, although all its requests are satisfied. */
  public static final double MAX_OVERHEAD_SECONDS =
      computeOverheadSeconds(JobKind.SPARK) + JobKind.SPARK.getExecutorStartSeconds() + 2;

  /** The median map of the benchmark suite. */
  private static final double MAP_SECONDS = 45;

  /** Long enough to keep the simulation cheap, and short enough to use late executors. */
  private static final double EXECUTOR_TASK_SECONDS = 30;

  /**
   * The share of a Spark job's time that does not grow when it has fewer executors. In the
   * generated mixes, about this share of what executors hold runs no task.
   */
  private static final double SERIAL_SHARE = 0.25;

  private static final int MAX_WAVES = 30;
  private static final int EXECUTOR_MB = 4096;

  /** A job whose mean memory exceeds its AM's by less than this is modelled as AM-only. */
  private static final int MIN_WORKER_MB = 1024;

  /** Bounds a job's memory. A longer job has longer tasks. */
  private static final int MAX_TASKS = 50_000;

  /** Returns tasks of at most {@code maxContainerMb} that take these totals on an idle cluster. */
  public JobStructure inferStructure(int maxContainerMb) {
    JobKind kind =
        switch (applicationType.toUpperCase(Locale.ROOT)) {
          case "MAPREDUCE" -> JobKind.MAPREDUCE;
          case "TEZ" -> JobKind.TEZ;
          default -> JobKind.SPARK;
        };
    boolean isMapReduce = kind == JobKind.MAPREDUCE;
    double runningSeconds = seconds - computeOverheadSeconds(kind);
    double taskMbSeconds = workerMbSeconds - kind.getLingerSeconds() * amMemoryMb;
    if (taskMbSeconds < MIN_WORKER_MB * seconds
        || runningSeconds <= kind.getExecutorStartSeconds() + 1) {
      return createAmOnlyStructure(maxContainerMb);
    }
    int defaultMb = isMapReduce ? Stage.DEFAULT_MEMORY_MB : EXECUTOR_MB;
    int containerMb =
        Math.min(
            workerMb > 0 ? workerMb : defaultMb,
            maxContainerMb / JobStructure.FINE_STEP_MB * JobStructure.FINE_STEP_MB);
    double mapSeconds = workerCount > 0 ? taskMbSeconds / containerMb / workerCount : MAP_SECONDS;
    double waveSeconds =
        isMapReduce
            ? mapSeconds + JobStructure.LIMITED_MAP_GAP_SECONDS
            : Math.max(EXECUTOR_TASK_SECONDS, runningSeconds / MAX_WAVES);
    int estimatedParallelism =
        (int) Math.min(MAX_TASKS, Math.ceil(taskMbSeconds / runningSeconds / containerMb));
    int waves =
        Math.clamp(Math.round(runningSeconds / waveSeconds), 1, MAX_TASKS / estimatedParallelism);
    double idleSeconds =
        isMapReduce
            ? (waves - 1) * JobStructure.LIMITED_MAP_GAP_SECONDS
            : kind.getExecutorStartSeconds();
    // Spark's executors are allocated while they start.
    double meanMb =
        taskMbSeconds / (kind == JobKind.SPARK ? runningSeconds : runningSeconds - idleSeconds);
    int parallelism = (int) Math.min(MAX_TASKS, Math.ceil(meanMb / containerMb));
    double taskSeconds = runningSeconds - idleSeconds;
    double serialSeconds = kind == JobKind.SPARK ? SERIAL_SHARE * taskSeconds : 0;
    Stage stage =
        Stage.of(
            parallelism * waves,
            (taskSeconds - serialSeconds) / waves,
            roundToStep(meanMb / parallelism));
    List<Stage> stages =
        serialSeconds == 0
            ? List.of(stage)
            : List.of(stage, Stage.of(1, serialSeconds, stage.memoryMb()));
    int vcores = (int) Math.max(1, Math.round(vcoresPerMb * stage.memoryMb()));
    return new JobStructure(
        kind,
        List.of(new Dag(0, stages)),
        new Executors(1, 0, parallelism, vcores, null, /* hasShuffleService= */ true),
        0,
        0,
        roundToStep(amMemoryMb),
        JobRole.BATCH);
  }

  private JobStructure createAmOnlyStructure(int maxContainerMb) {
    JobKind kind = JobKind.LAUNCHER;
    double runningSeconds = Math.max(1, seconds - computeOverheadSeconds(kind));
    double meanMb = (amMemoryMb * seconds + workerMbSeconds) / (seconds + kind.getLingerSeconds());
    int memoryMb =
        roundToStep(Math.min(Math.max(Math.min(EXECUTOR_MB, maxContainerMb), amMemoryMb), meanMb));
    return new JobStructure(
        kind,
        List.of(new Dag(0, List.of(Stage.of(1, runningSeconds, memoryMb)))),
        new Executors(1, 1),
        0,
        0,
        memoryMb,
        JobRole.BATCH);
  }

  /**
   * Returns the time for AM startup, the heartbeat that fetches the first allocations, and the
   * commit.
   */
  private static double computeOverheadSeconds(JobKind kind) {
    return kind.getStartSeconds() + JobKind.HEARTBEAT_SECONDS + JobKind.COMMIT_SECONDS;
  }

  private static int roundToStep(double memoryMb) {
    return JobStructure.FINE_STEP_MB
        * (int) Math.max(1, Math.round(memoryMb / JobStructure.FINE_STEP_MB));
  }
}
