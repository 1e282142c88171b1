package org.yarndeadline.benchmarks.workload;

import java.util.List;

/**
 * The properties shared by the runs of a recurring job.
 *
 * @param cost the factor on its task durations; 1 is typical
 */
record Program(
    String name,
    String user,
    String queue,
    JobKind kind,
    double cost,
    int mapMemoryMb,
    int reduceMemoryMb) {
  private static final int USERS_PER_QUEUE = 4;

  /** Log-scale spread among programs: nine in ten lie within a factor of two of the median. */
  private static final double COST_SPREAD = 0.42;

  // Most jobs keep the site's default size, and a few ask for less or more.
  private static final List<Integer> MAP_SIZES_MB =
      List.of(1024, 2048, 2048, 2048, 2048, 2048, 2048, 2048, 3072, 4096);
  private static final List<Integer> REDUCE_SIZES_MB = List.of(2048, 2048, 3072, 4096);

  /** Generates a random program. Each queue gets jobs in proportion to its guaranteed capacity. */
  static Program generate(QueuePlan queues, double sparkShare, RandomStream random) {
    String queue = random.chooseWeighted(queues.getLeafShares());
    return new Program(
        random.nextWord(),
        queue.substring(queue.lastIndexOf('.') + 1)
            + "-"
            + (char) ('a' + random.nextInt(USERS_PER_QUEUE)),
        queue,
        random.nextBoolean(sparkShare) ? JobKind.SPARK : JobKind.MAPREDUCE,
        random.nextLogNormal(COST_SPREAD),
        random.chooseUniform(MAP_SIZES_MB),
        random.chooseUniform(REDUCE_SIZES_MB));
  }
}
