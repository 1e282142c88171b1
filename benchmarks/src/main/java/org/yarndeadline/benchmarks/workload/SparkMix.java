package org.yarndeadline.benchmarks.workload;

import static org.yarndeadline.benchmarks.workload.JobKind.LAUNCHER;
import static org.yarndeadline.benchmarks.workload.JobKind.MAPREDUCE;
import static org.yarndeadline.benchmarks.workload.JobKind.SPARK_DYNAMIC;
import static org.yarndeadline.benchmarks.workload.JobKind.TEZ;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A busy cluster that runs mostly Spark, where half of the jobs have a deadline. */
final class SparkMix {
  static final int JOBS = 500;

  /** The work offered over the capacity. Idle executors bring the memory in use to about 90%. */
  private static final double LOAD = 0.83;

  /** With periodic load, the arrival rate ranges from a fifth of its mean to 1.8 times its mean. */
  private static final double LOAD_AMPLITUDE = 0.8;

  /**
   * About two hours each at the default job count, which is long relative to a node's boot time.
   */
  private static final int LOAD_PERIOD_COUNT = 2;

  private static final double LARGE_SHARE_OF_WORK = 1.0 / 3;
  private static final int JOBS_PER_LARGE_JOB = 60;
  private static final double RECURRING_SHARE = 0.8;
  private static final int RUNS_PER_PROGRAM = 7;
  private static final Scenario.DeadlineRange DEADLINE_RANGE =
      new Scenario.DeadlineRange(1.5, 3, Mix.FIXED_DEADLINE_SECONDS);

  // Job kinds cycle through these lists, which gives Spark about 80% of the work.
  private static final List<JobKind> DEADLINE_KINDS =
      List.of(
          SPARK_DYNAMIC,
          MAPREDUCE,
          SPARK_DYNAMIC,
          SPARK_DYNAMIC,
          TEZ,
          SPARK_DYNAMIC,
          SPARK_DYNAMIC,
          SPARK_DYNAMIC,
          SPARK_DYNAMIC,
          LAUNCHER);
  private static final List<JobKind> AD_HOC_KINDS =
      List.of(SPARK_DYNAMIC, TEZ, SPARK_DYNAMIC, MAPREDUCE, SPARK_DYNAMIC, TEZ, LAUNCHER);

  private final ClusterSpec cluster;
  private final QueuePlan queues;
  private final AdHocJobs adHoc;
  private final RandomStream random;

  SparkMix(ClusterSpec cluster, QueuePlan queues, long seed) {
    this.cluster = cluster;
    this.queues = queues;
    adHoc = new AdHocJobs(cluster, queues, seed);
    random = new RandomStream(seed, "spark mix");
  }

  List<TraceJob> generateJobs(int jobCount) {
    List<TraceJob> jobs = generateUnscheduledJobs(jobCount);
    return Mix.randomizeSubmitTimes(jobs, computeSpanSeconds(jobs), random);
  }

  /** Returns the same jobs and mean load as {@link #generateJobs}, at a sinusoidal arrival rate. */
  List<TraceJob> generateJobsWithPeriodicLoad(int jobCount) {
    List<TraceJob> jobs = generateUnscheduledJobs(jobCount);
    double spanSeconds = computeSpanSeconds(jobs);
    return Mix.assignSubmitTimes(jobs, () -> spanSeconds * samplePeriodicFraction());
  }

  /** Returns a fraction of the span by rejection sampling. The rate is lowest at both ends. */
  private double samplePeriodicFraction() {
    while (true) {
      double fraction = random.nextDouble(0, 1);
      double rate = 1 - LOAD_AMPLITUDE * StrictMath.cos(2 * Math.PI * LOAD_PERIOD_COUNT * fraction);
      if (random.nextBoolean(rate / (1 + LOAD_AMPLITUDE))) {
        return fraction;
      }
    }
  }

  private double computeSpanSeconds(List<TraceJob> jobs) {
    return Mix.sumGigabyteSeconds(jobs, cluster) / cluster.getTotalGigabytes() / LOAD;
  }

  private List<TraceJob> generateUnscheduledJobs(int jobCount) {
    int largeJobCount = jobCount / JOBS_PER_LARGE_JOB;
    List<TraceJob> jobs = new ArrayList<>(generateDeadlineJobs(jobCount - jobCount / 2));
    jobs.addAll(adHoc.generateSmallJobs(jobCount / 2 - largeJobCount, AD_HOC_KINDS));
    double work = Mix.sumGigabyteSeconds(jobs, cluster) / (1 - LARGE_SHARE_OF_WORK);
    jobs.addAll(adHoc.generateLargeJobs(largeJobCount, work * LARGE_SHARE_OF_WORK));
    return jobs;
  }

  private List<TraceJob> generateDeadlineJobs(int jobCount) {
    int recurringCount = (int) (jobCount * RECURRING_SHARE);
    List<JobTemplate> programs =
        IntStream.rangeClosed(0, recurringCount / RUNS_PER_PROGRAM)
            .mapToObj(this::generateTemplate)
            .toList();
    List<TraceJob> jobs = new ArrayList<>();
    for (int jobIndex = 0; jobIndex < jobCount; jobIndex++) {
      JobTemplate template =
          jobIndex < recurringCount
              ? programs.get(jobIndex % programs.size())
              : generateTemplate(jobIndex);
      JobStructure structure = template.generateStructure(JobTemplate.sampleScale(random), random);
      String name = template.program().name() + "_2027-01-02_" + (1000 + random.nextInt(9000));
      jobs.add(
          template.toJob(
              0,
              structure,
              name,
              DEADLINE_RANGE.sampleAllowedSeconds(
                  structure.computeStandaloneSeconds(cluster), random)));
    }
    return jobs;
  }

  /** From a thirtieth to a sixth of the cluster, for 1 to 20 minutes. */
  private JobTemplate generateTemplate(int kindIndex) {
    return JobTemplate.generate(
        DEADLINE_KINDS.get(kindIndex % DEADLINE_KINDS.size()),
        cluster.getTotalGigabytes() * random.nextLogUniform(1.0 / 30, 1.0 / 6),
        random.nextLogUniform(60, 1200),
        queues,
        random);
  }
}
