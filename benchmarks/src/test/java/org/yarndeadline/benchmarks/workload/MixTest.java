package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MixTest {
  private static final ClusterSpec CLUSTER = ClusterSpec.of(Mix.NODES, Mix.NODE_MEMORY_MB);

  @ParameterizedTest
  @ValueSource(longs = {11, 12, 13})
  void theSparkMixHasItsStatedShares(long seed) {
    List<Job> jobs = generateJobs(Mix.SPARK, Variant.BASE, seed);
    List<Job> deadlineJobs = jobs.stream().filter(Job::hasDeadline).toList();

    assertThat(computeWorkFraction(jobs, job -> job.structure().kind() == JobKind.SPARK_DYNAMIC))
        .isBetween(0.72, 0.88);
    // The large jobs could each fill the cluster for minutes.
    assertThat(
            computeWorkFraction(
                jobs,
                job ->
                    !job.hasDeadline()
                        && job.gigabyteSeconds() > 150 * CLUSTER.getTotalGigabytes()))
        .isCloseTo(1.0 / 3, within(0.03));
    assertThat(deadlineJobs)
        .hasSize(jobs.size() / 2)
        .allSatisfy(job ->
            assertThat((requireNonNull(job.allowedSeconds()) - 60) / job.standaloneSeconds())
                .isBetween(1.5, 3.03));
  }

  @Test
  void pipelineHasSameDeadlineEachNightAndOneSinkStage() {
    Map<String, List<Job>> runs = generateRuns(Variant.BASE);
    Map<String, Set<Long>> deadlineTimes = new HashMap<>();

    for (List<Job> run : runs.values()) {
      assertThat(run).hasSizeBetween(2, 6);
      assertThat(run.stream().flatMap(job -> getStage(job).parents().stream()).distinct())
          .hasSize(run.size() - 1);
      for (Job job : run) {
        deadlineTimes
            .computeIfAbsent(getStage(job).pipeline(), _ -> new HashSet<>())
            .add(requireNonNull(job.getDeclaredDeadline()).getEpochSecond() % 3600);
      }
    }
    assertThat(runs).hasSize(24 * 8);
    assertThat(deadlineTimes).hasSize(24).allSatisfy((_, times) -> assertThat(times).hasSize(1));
  }

  @Test
  void aboutAFifthOfIrregularRunsDifferFromRegularOnes() {
    Map<String, List<Job>> regular = generateRuns(Variant.BASE);
    Map<String, List<Job>> irregular = generateRuns(Variant.IRREGULAR);
    int missing = regular.size() - irregular.size();
    int late = 0;
    int larger = 0;

    for (Map.Entry<String, List<Job>> run : irregular.entrySet()) {
      Job job = run.getValue().getFirst();
      Job regularJob = requireNonNull(regular.get(run.getKey())).getFirst();
      late +=
          requireNonNull(job.allowedSeconds()) < requireNonNull(regularJob.allowedSeconds())
              ? 1
              : 0;
      larger += job.gigabyteSeconds() > 1.5 * regularJob.gigabyteSeconds() ? 1 : 0;
    }

    assertThat(List.of(missing, late, larger)).allMatch(count -> count > 4);
    assertThat((missing + late + larger) / (double) regular.size()).isCloseTo(0.2, within(0.07));
  }

  private static Map<String, List<Job>> generateRuns(Variant variant) {
    return generateJobs(Mix.NIGHTLY, variant, 11).stream()
        .filter(job -> job.stage() != null)
        .collect(Collectors.groupingBy(job -> getStage(job).getRunId()));
  }

  private static PipelineStage getStage(Job job) {
    return requireNonNull(job.stage());
  }

  private static double computeWorkFraction(List<Job> jobs, Predicate<Job> filter) {
    return jobs.stream().filter(filter).mapToDouble(Job::gigabyteSeconds).sum()
        / jobs.stream().mapToDouble(Job::gigabyteSeconds).sum();
  }

  private static List<Job> generateJobs(Mix mix, Variant variant, long seed) {
    Trace trace = mix.generate(CLUSTER, QueuePlan.getDefault(), null, variant, seed);
    return new WorkloadBuilder(
            trace, CLUSTER, QueuePlan.getDefault(), Scenario.of(mix), variant, seed)
        .build()
        .jobs();
  }
}
