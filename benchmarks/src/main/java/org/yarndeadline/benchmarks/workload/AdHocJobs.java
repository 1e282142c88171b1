package org.yarndeadline.benchmarks.workload;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Generates the jobs without a deadline of a workload mix. None of them recurs. */
final class AdHocJobs {
  /** The share of one-off Spark jobs that use their tool's default name. */
  private static final double DEFAULT_NAME_SHARE = 0.25;

  private final ClusterSpec cluster;
  private final QueuePlan queues;
  private final RandomStream random;

  AdHocJobs(ClusterSpec cluster, QueuePlan queues, long seed) {
    this.cluster = cluster;
    this.queues = queues;
    random = new RandomStream(seed, "ad-hoc jobs");
  }

  /**
   * Generates {@code count} jobs of up to 10% of the cluster and 15 minutes, cycling through {@code
   * kinds}.
   */
  List<TraceJob> generateSmallJobs(int count, List<JobKind> kinds) {
    List<TraceJob> jobs = new ArrayList<>();
    for (int jobIndex = 0; jobIndex < count; jobIndex++) {
      double gigabytes = cluster.getTotalGigabytes() * random.nextLogUniform(0.01, 0.1);
      JobKind kind = kinds.get(jobIndex % kinds.size());
      jobs.add(
          createJob(
              JobTemplate.generate(
                  kind, gigabytes, random.nextLogUniform(60, 900), queues, random)));
    }
    return jobs;
  }

  /**
   * Generates {@code count} Spark jobs with no executor limit, whose total work is about {@code
   * gigabyteSeconds}.
   */
  List<TraceJob> generateLargeJobs(int count, double gigabyteSeconds) {
    List<Double> weights = Stream.generate(() -> random.nextLogUniform(1, 4)).limit(count).toList();
    double total = weights.stream().mapToDouble(Double::doubleValue).sum();
    return weights.stream()
        .map(weight ->
            createJob(JobTemplate.generateLarge(gigabyteSeconds * weight / total, queues, random)))
        .toList();
  }

  private TraceJob createJob(JobTemplate template) {
    return template.toJob(0, template.generateStructure(1, random), generateName(template), null);
  }

  private String generateName(JobTemplate template) {
    String programName = template.program().name();
    return switch (template.kind()) {
      case SPARK, SPARK_DYNAMIC ->
          random.nextBoolean(DEFAULT_NAME_SHARE) ? "pyspark-shell" : programName;
      case TEZ -> "HIVE-" + UUID.nameUUIDFromBytes(programName.getBytes(StandardCharsets.UTF_8));
      case LAUNCHER ->
          "oozie:launcher:T=shell:W=%s:A=main:ID=%d-oozie-W"
              .formatted(programName, random.nextInt(1_000_000));
      case MAPREDUCE, RIGID -> programName;
    };
  }
}
