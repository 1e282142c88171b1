package org.yarndeadline.benchmarks.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.SparkDefaults;

/**
 * Values of Spark's settings, and their result under one scheduler. {@code spark-tuning.csv} has
 * each candidate's means over seeds 1 and 2, with Spark's defaults first.
 *
 * @param maxClusterShare the default {@code maxExecutors}, as the share of the cluster that so many
 *     typical executors fill; infinite for no limit
 * @param noDeadlineSeconds the turnaround of the jobs with no deadline
 */
public record SparkTuning(
    int idleTimeoutSeconds, double maxClusterShare, double latePercent, double noDeadlineSeconds) {
  private static final int TYPICAL_EXECUTOR_GB = 8;

  /** A low enough limit would meet every deadline, by starving the other jobs. */
  private static final double MAX_SLOWDOWN = 1.1;

  /**
   * Returns the candidate with the fewest late jobs under {@code scheduler}. A scenario or a
   * scheduler that has no candidates gets those of the most similar one.
   */
  public static SparkTuning find(String scenario, SchedulerUnderTest scheduler) throws IOException {
    List<SparkTuning> candidates =
        readCandidates(
            switch (scenario) {
              case "spark", "elastic" -> "spark";
              case "nightly" -> scenario;
              default -> "production";
            },
            switch (scheduler) {
              case CURRENT, FIFO, CAPACITY_FIFO -> SchedulerUnderTest.CAPACITY_EDF;
              case CAPACITY_LOCAL, CAPACITY_FAIR_PREEMPT -> SchedulerUnderTest.CAPACITY_FAIR;
              case DEADLINE_PREEMPT -> SchedulerUnderTest.DEADLINE;
              default -> scheduler;
            });
    double maxSeconds = MAX_SLOWDOWN * candidates.getFirst().noDeadlineSeconds;
    return candidates.stream()
        .filter(candidate -> candidate.noDeadlineSeconds <= maxSeconds)
        .min(
            Comparator.comparingDouble(SparkTuning::latePercent)
                .thenComparingDouble(SparkTuning::noDeadlineSeconds))
        .orElseThrow();
  }

  private static List<SparkTuning> readCandidates(String scenario, SchedulerUnderTest scheduler)
      throws IOException {
    try (CSVParser rows =
        CSVParser.parse(
            requireNonNull(SparkTuning.class.getResource("spark-tuning.csv")),
            UTF_8,
            CSVFormat.DEFAULT.builder().setHeader().build())) {
      return rows.stream()
          .filter(row ->
              row.get("scenario").equals(scenario)
                  && row.get("scheduler").equals(scheduler.toString()))
          .map(row ->
              new SparkTuning(
                  Integer.parseInt(row.get("idle_timeout_seconds")),
                  Double.parseDouble(row.get("max_cluster_share")),
                  Double.parseDouble(row.get("late_percent")),
                  Double.parseDouble(row.get("no_deadline_seconds"))))
          .toList();
    }
  }

  public Map<String, String> toSettings(ClusterSpec cluster) {
    Map<String, String> settings = new HashMap<>();
    settings.put(SparkDefaults.IDLE_TIMEOUT_KEY, idleTimeoutSeconds + "s");
    if (Double.isFinite(maxClusterShare)) {
      double count = maxClusterShare * cluster.getTotalGigabytes() / TYPICAL_EXECUTOR_GB;
      settings.put(SparkDefaults.MAX_EXECUTORS_KEY, String.valueOf((int) Math.ceil(count)));
    }
    return settings;
  }
}
