package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/**
 * Tasks with the same container size.
 *
 * @param seconds each task's duration, including startup, with local data on a node of speed 1
 * @param cachesOutput whether each task leaves data in its executor's memory for later stages
 */
public record Stage(List<Double> seconds, int memoryMb, boolean cachesOutput)
    implements Serializable {
  public static final Stage NONE = new Stage(List.of(), 0);

  /** The container size that most sites give a task. */
  public static final int DEFAULT_MEMORY_MB = 2048;

  /** Log-scale spread among a job's tasks: the slowest of 100 takes about 1.6 times the median. */
  private static final double TASK_SPREAD = 0.2;

  public Stage(List<Double> seconds, int memoryMb) {
    this(seconds, memoryMb, /* cachesOutput= */ false);
  }

  /** Generates tasks whose durations are log-normally distributed around {@code medianSeconds}. */
  public static Stage generate(
      int taskCount, double medianSeconds, int memoryMb, RandomStream random) {
    return new Stage(generateSeconds(taskCount, medianSeconds, TASK_SPREAD, random), memoryMb);
  }

  /** Returns log-normal durations, whose logarithm has the standard deviation {@code spread}. */
  static List<Double> generateSeconds(
      int taskCount, double medianSeconds, double spread, RandomStream random) {
    return Stream.generate(() -> medianSeconds * random.nextLogNormal(spread))
        .limit(taskCount)
        .toList();
  }

  /** Tasks that all take the same time. */
  public static Stage of(int taskCount, double seconds, int memoryMb) {
    return new Stage(Collections.nCopies(taskCount, seconds), memoryMb);
  }

  public int getTaskCount() {
    return seconds.size();
  }

  double getTotalSeconds() {
    return seconds.stream().mapToDouble(Double::doubleValue).sum();
  }

  /**
   * Returns the time to run the tasks in order on {@code slots} slots, with {@code gapSeconds}
   * between consecutive tasks in a slot.
   */
  double computeMakespan(int slots, double gapSeconds) {
    PriorityQueue<Double> ends = new PriorityQueue<>();
    double last = 0;
    for (double task : seconds) {
      double end = (ends.size() < slots ? 0 : ends.remove() + gapSeconds) + task;
      ends.add(end);
      last = Math.max(last, end);
    }
    return last;
  }
}
