package org.yarndeadline.benchmarks.trace;

import java.util.ArrayList;
import java.util.List;
import org.yarndeadline.benchmarks.workload.DataVolume;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Generates MapReduce jobs with heavy-tailed sizes and random arrival times. */
public final class TraceGenerator {
  // With these values, about two jobs in three have one map, and 5% of the jobs account for most of
  // the work, as in the SWIM samples.
  private static final double MEDIAN_BLOCKS = 0.2;
  private static final double SIZE_SPREAD = 3.5;
  private static final double MAP_ONLY_SHARE = 0.4;

  /** A job shuffles about a quarter of what it reads, and writes as much of that. */
  private static final double MEDIAN_OUTPUT_RATIO = 0.25;

  /** Log-scale spread of that share: two jobs in three lie within a factor of 2.7 of it. */
  private static final double OUTPUT_RATIO_SPREAD = 1;

  /** Affects only the recorded scenario: the others scale the interarrival times to their load. */
  private static final double MEAN_INTERARRIVAL_SECONDS = 2;

  private TraceGenerator() {}

  public static Trace generate(int jobCount, long seed) {
    var random = new RandomStream(seed, "generator");
    List<TraceJob> jobs = new ArrayList<>();
    double seconds = 0;
    while (jobs.size() < jobCount) {
      double inputBytes =
          DataVolume.BLOCK_BYTES * MEDIAN_BLOCKS * random.nextLogNormal(SIZE_SPREAD);
      double mapOutputBytes =
          inputBytes * MEDIAN_OUTPUT_RATIO * random.nextLogNormal(OUTPUT_RATIO_SPREAD);
      jobs.add(
          new TraceJob(
              seconds,
              random.nextBoolean(MAP_ONLY_SHARE)
                  ? new DataVolume(inputBytes, 0, mapOutputBytes)
                  : new DataVolume(
                      inputBytes, mapOutputBytes, mapOutputBytes * MEDIAN_OUTPUT_RATIO)));
      seconds += random.nextExponential(MEAN_INTERARRIVAL_SECONDS);
    }
    return new Trace(
        "the generator",
        jobs,
        List.of(),
        List.of("submissions", "job sizes, task times and container sizes"));
  }
}
