package org.yarndeadline.benchmarks.workload;

/** The bytes that a job read, shuffled and wrote. Its tasks are generated from them. */
public record DataVolume(double input, double shuffle, double output) implements Demand {
  /** HDFS's default block, and so one map's input. */
  public static final double BLOCK_BYTES = 128 << 20;

  /** Hive's and Pig's classic rule: a reduce for each gigabyte. */
  private static final double REDUCE_BYTES = 1 << 30;

  /** Prevents one outlier task from determining the duration of a whole run. */
  private static final double MAX_UNITS_PER_TASK = 2;

  /** A job has at most one reduce for this many maps, as tuned jobs do. */
  private static final int MAPS_PER_REDUCE = 5;

  // The median full map takes 45 s and the median full reduce 95 s. With these values, jobs take
  // about two minutes under Hadoop's schedulers in the benchmark suite.
  private static final double TASK_BASE_SECONDS = 20;
  private static final double MAP_SECONDS_PER_BLOCK = 25;
  private static final double WRITE_SECONDS_PER_BLOCK = 10;
  private static final double REDUCE_SECONDS_PER_UNIT = 45;
  private static final double SHUFFLE_SECONDS_PER_UNIT = 30;

  public DataVolume scaleBy(double factor) {
    return new DataVolume(input * factor, shuffle * factor, output * factor);
  }

  /** Returns this volume, scaled down if necessary to at most {@code maxMaps} maps. */
  DataVolume limitToMaps(int maxMaps) {
    return getMapCount() <= maxMaps ? this : scaleBy((maxMaps - 0.5) * BLOCK_BYTES / input);
  }

  int getMapCount() {
    return (int) Math.max(1, Math.ceil(input / BLOCK_BYTES));
  }

  int getReduceCount() {
    double uncappedCount = Math.ceil((shuffle + output) / REDUCE_BYTES);
    return shuffle == 0
        ? 0
        : (int) Math.min(uncappedCount, Math.max(1, getMapCount() / MAPS_PER_REDUCE));
  }

  /**
   * Generates the tasks.
   *
   * @param cost the factor on this run's task durations; 1 is typical
   */
  JobStructure generateStructure(Program program, double cost, RandomStream random) {
    double blocks = input / BLOCK_BYTES / getMapCount();
    double mapSeconds = TASK_BASE_SECONDS + blocks * MAP_SECONDS_PER_BLOCK;
    if (getReduceCount() == 0) {
      mapSeconds +=
          computeUnitsPerTask(output / BLOCK_BYTES, getMapCount()) * WRITE_SECONDS_PER_BLOCK;
    }
    Stage maps = Stage.generate(getMapCount(), mapSeconds * cost, program.mapMemoryMb(), random);
    if (getReduceCount() == 0) {
      return new JobStructure(program.kind(), maps, Stage.NONE, 0, blocks);
    }
    double units = computeUnitsPerTask((shuffle + output) / REDUCE_BYTES, getReduceCount());
    double reduceSeconds = TASK_BASE_SECONDS + units * REDUCE_SECONDS_PER_UNIT;
    return new JobStructure(
        program.kind(),
        maps,
        Stage.generate(getReduceCount(), reduceSeconds * cost, program.reduceMemoryMb(), random),
        computeUnitsPerTask(shuffle / REDUCE_BYTES, getReduceCount()) * SHUFFLE_SECONDS_PER_UNIT,
        blocks);
  }

  private static double computeUnitsPerTask(double units, int tasks) {
    return Math.min(MAX_UNITS_PER_TASK, units / tasks);
  }
}
