package org.yarndeadline.benchmarks.baseline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Batch heuristics for independent tasks on heterogeneous machines. Each step finds every task's
 * earliest completion time, selects one task by the heuristic's rule, and maps it to that machine.
 */
enum BatchMapping {
  MIN_MIN,
  MAX_MIN,
  /** Picks the task that would lose the most by running at its second-best site. */
  X_SUFFERAGE;

  /**
   * The result of a mapping.
   *
   * @param order the task indexes, in mapping order
   */
  record Result(List<Integer> order, double makespan) {}

  /**
   * Maps every task to a machine.
   *
   * @param times execution times, indexed by task, then machine
   * @param readyTimes the time at which each machine becomes available
   * @param sites the site of each machine
   */
  Result mapTasks(double[][] times, double[] readyTimes, int[] sites) {
    double[] availableTimes = readyTimes.clone();
    List<Integer> waiting = new ArrayList<>(IntStream.range(0, times.length).boxed().toList());
    List<Integer> order = new ArrayList<>();
    while (!waiting.isEmpty()) {
      int bestIndex = 0;
      double bestScore = Double.NEGATIVE_INFINITY;
      for (int index = 0; index < waiting.size(); index++) {
        double score = computeScore(times[waiting.get(index)], availableTimes, sites);
        if (score > bestScore) {
          bestScore = score;
          bestIndex = index;
        }
      }
      int task = waiting.remove(/* index */ bestIndex);
      int machine = findEarliestMachine(times[task], availableTimes);
      availableTimes[machine] += times[task][machine];
      order.add(task);
    }
    return new Result(order, Arrays.stream(availableTimes).max().orElse(0));
  }

  private double computeScore(double[] times, double[] availableTimes, int[] sites) {
    int best = findEarliestMachine(times, availableTimes);
    double completion = availableTimes[best] + times[best];
    return switch (this) {
      case MIN_MIN -> -completion;
      case MAX_MIN -> completion;
      case X_SUFFERAGE ->
          findEarliestCompletionOutsideSite(sites[best], times, availableTimes, sites) - completion;
    };
  }

  private static int findEarliestMachine(double[] times, double[] availableTimes) {
    int best = 0;
    for (int machine = 1; machine < availableTimes.length; machine++) {
      if (availableTimes[machine] + times[machine] < availableTimes[best] + times[best]) {
        best = machine;
      }
    }
    return best;
  }

  private static double findEarliestCompletionOutsideSite(
      int site, double[] times, double[] availableTimes, int[] sites) {
    double earliest = Double.POSITIVE_INFINITY;
    for (int machine = 0; machine < availableTimes.length; machine++) {
      if (sites[machine] != site) {
        earliest = Math.min(earliest, availableTimes[machine] + times[machine]);
      }
    }
    return earliest;
  }
}
