package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.InputException;

/** A generated workload that defines its own jobs, deadlines and arrival rate. */
public enum Mix {
  SPARK,
  NIGHTLY,
  /** The jobs of {@link #SPARK} at a periodic arrival rate, on a cluster with an autoscaler. */
  ELASTIC,
  /** Fitted to public traces, with sessions, cached data, a stream and failed runs. */
  PRODUCTION;

  // Nodes large enough for several executors, and few enough for hours to be simulated in seconds.
  public static final int NODES = 20;
  public static final int NODE_MEMORY_MB = 65_536;

  private static final int MIN_NODE_MEMORY_MB = JobTemplate.MAX_EXECUTOR_MB + JobKind.AM_MEMORY_MB;

  /** The part of every deadline that does not grow with the job. */
  static final double FIXED_DEADLINE_SECONDS = 60;

  /**
   * Generates the jobs, with sizes proportional to the size of {@code cluster}.
   *
   * @param jobCount the approximate number of jobs; null for the default
   */
  public Trace generate(
      ClusterSpec cluster,
      QueuePlan queues,
      @Nullable Integer jobCount,
      Variant variant,
      long seed) {
    if (!fitsOn(cluster)) {
      throw new InputException(
          EnumNames.toKebabCase(this)
              + " needs a --node-memory of at least "
              + MIN_NODE_MEMORY_MB
              + ", for its largest executor and an AM");
    }
    if (this == ELASTIC && cluster.failuresPerNodeHour() > 0) {
      throw new InputException("the elastic scenario does not support --failures");
    }
    List<TraceJob> generatedJobs =
        switch (this) {
          case SPARK ->
              new SparkMix(cluster, queues, seed)
                  .generateJobs(requireNonNullElse(jobCount, SparkMix.JOBS));
          case ELASTIC ->
              new SparkMix(cluster, queues, seed)
                  .generateJobsWithPeriodicLoad(requireNonNullElse(jobCount, SparkMix.JOBS));
          case PRODUCTION ->
              new ProductionMix(cluster, queues, seed)
                  .generateJobs(requireNonNullElse(jobCount, ProductionMix.JOBS));
          case NIGHTLY ->
              new NightlyMix(cluster, queues, variant, seed)
                  .generateJobs(requireNonNullElse(jobCount, NightlyMix.JOBS));
        };
    return new Trace(
        "the " + EnumNames.toKebabCase(this) + " mix",
        generatedJobs,
        List.of(),
        List.of(
            "submissions",
            "job sizes, task times and container sizes",
            "users, names and queues",
            "deadlines"));
  }

  static double sumGigabyteSeconds(List<TraceJob> jobs, ClusterSpec cluster) {
    return jobs.stream()
        .mapToDouble(job -> ((JobStructure) job.demand()).computeGigabyteSeconds(cluster))
        .sum();
  }

  /** The same jobs, each submitted at a random whole second of the span. */
  static List<TraceJob> randomizeSubmitTimes(
      List<TraceJob> jobs, double spanSeconds, RandomStream random) {
    return assignSubmitTimes(jobs, () -> random.nextDouble(0, spanSeconds));
  }

  /** The same jobs, each submitted at the next value of {@code submitSeconds}, rounded down. */
  static List<TraceJob> assignSubmitTimes(List<TraceJob> jobs, DoubleSupplier submitSeconds) {
    return jobs.stream()
        .map(job ->
            new TraceJob(
                Math.floor(submitSeconds.getAsDouble()),
                job.demand(),
                job.name(),
                job.user(),
                job.queue(),
                job.allowedSeconds()))
        .toList();
  }

  public static boolean fitsOn(ClusterSpec cluster) {
    return cluster.nodeMemoryMb() >= MIN_NODE_MEMORY_MB;
  }
}
