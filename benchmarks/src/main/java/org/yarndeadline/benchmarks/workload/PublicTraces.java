package org.yarndeadline.benchmarks.workload;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Distributions that are fitted to three public traces.
 *
 * <ul>
 *   <li>Recurrence: the groups of five or more runs in Alibaba's PAI trace (Weng et al., NSDI 2022;
 *       CC BY 4.0).
 *   <li>Queries: 103 Spark queries derived from TPC-DS, in an event log of NVIDIA's Spark RAPIDS
 *       Tools (Apache-2.0).
 *   <li>Pipelines: 5,000 batch DAGs of Alibaba's 2018 cluster trace, as sampled for PIVOT.
 * </ul>
 */
final class PublicTraces {
  /** The share of days on which a daily job does not run. */
  static final double MISSING_RUN_SHARE = 0.072;

  /** The share of days on which a daily job runs again. */
  static final double EXTRA_RUN_SHARE = 0.046;

  /** The share of the runs of recurring jobs that have a daily schedule. */
  static final double DAILY_RUN_SHARE = 0.45;

  /** The log-scale spread of the stages' durations within one pipeline. */
  static final double PIPELINE_STAGE_SPREAD = 1.2;

  /** The mean number of one-task stages, such as broadcasts, before a table scan. */
  static final double BROADCASTS_PER_SCAN = 1.7;

  /** One query in a hundred has more stages. */
  static final int MAX_QUERY_STAGE_COUNT = 26;

  // Each list has the frequencies of consecutive counts, from the count that the sampler names.
  private static final List<Integer> SCAN_COUNTS = List.of(45, 19, 17, 3, 4, 7);
  private static final List<Integer> SHUFFLE_PARENT_COUNTS = List.of(308, 47, 16);
  private static final List<Integer> PIPELINE_STAGE_COUNTS =
      List.of(194, 283, 93, 102, 73, 53, 52, 34, 117);
  private static final List<Integer> PIPELINE_PARENT_COUNTS = List.of(388, 449, 116, 29, 18);

  private PublicTraces() {}

  /**
   * Returns the log-scale spread of a job's work from run to run. The quartiles are 0.15 and 0.58.
   */
  static double sampleRunSpread(RandomStream random) {
    return Math.min(0.9, 0.29 * random.nextLogNormal(1));
  }

  /**
   * Returns a daily job's median distance from its usual start, as a fraction of a day. The median
   * is 17 minutes, and the upper quartile 48.
   */
  static double sampleStartDeviation(RandomStream random) {
    return Math.min(4354, 1047 * random.nextLogNormal(1.5)) / 86_400;
  }

  /** Returns the log-scale spread of a stage's task times. The quartiles are 0.24 and 0.48. */
  static double sampleTaskSpread(RandomStream random) {
    return Math.min(0.88, 0.36 * random.nextLogNormal(0.5));
  }

  /** Returns the work of a stage over that of its parents. The upper quartile is 0.52. */
  static double sampleShuffleWorkRatio(RandomStream random) {
    return Math.min(1.5, 0.13 * random.nextLogNormal(2));
  }

  /** Returns the number of table scans in a query, from 1. */
  static int sampleScanCount(RandomStream random) {
    return 1 + sampleIndex(SCAN_COUNTS, random);
  }

  /** Returns the number of stages whose shuffle output a stage reads, from 1. */
  static int sampleShuffleParentCount(RandomStream random) {
    return 1 + sampleIndex(SHUFFLE_PARENT_COUNTS, random);
  }

  /** Returns the number of a pipeline's stages, from 2. Longer pipelines count as ten stages. */
  static int samplePipelineStageCount(RandomStream random) {
    return 2 + sampleIndex(PIPELINE_STAGE_COUNTS, random);
  }

  /** Returns the number of parents of a pipeline's stage, from 0. */
  static int samplePipelineParentCount(RandomStream random) {
    return sampleIndex(PIPELINE_PARENT_COUNTS, random);
  }

  private static int sampleIndex(List<Integer> frequencies, RandomStream random) {
    Map<Integer, Double> weights = new LinkedHashMap<>();
    frequencies.forEach(frequency -> weights.put(weights.size(), (double) frequency));
    return random.chooseWeighted(weights);
  }
}
