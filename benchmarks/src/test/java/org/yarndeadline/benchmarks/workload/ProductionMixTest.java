package org.yarndeadline.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.benchmarks.report.InfeasibleDeadlines;

/** Compares the generator with the statistics of the traces that {@link PublicTraces} names. */
class ProductionMixTest {
  private static final ClusterSpec CLUSTER = ClusterSpec.of(Mix.NODES, Mix.NODE_MEMORY_MB);

  @Test
  void queriesHaveTheStageCountsAndTaskSkewOfTheEventLog() {
    var random = new RandomStream(1, "queries");
    List<Dag> queries =
        Stream.generate(
                () -> new SparkProgram(100, random).addQuery(300, 0).generateStructure(1, random))
            .limit(1000)
            .map(structure -> structure.dags().getFirst())
            .toList();
    List<Stage> stages =
        queries.stream()
            .flatMap(dag -> dag.stages().stream())
            .filter(stage -> stage.getTaskCount() > 0)
            .toList();

    // The log has a median of 9 stages, 42% of them with one task, and a median skew of 2.4.
    assertThat(computeMedian(queries.stream().map(dag -> dag.stages().size() - 1.0)))
        .isBetween(7.0, 11.0);
    assertThat(
            (double) stages.stream().filter(stage -> stage.getTaskCount() == 1).count()
                / stages.size())
        .isCloseTo(0.42, within(0.1));
    assertThat(
            computeMedian(
                stages.stream()
                    .filter(stage -> stage.getTaskCount() >= 20)
                    .map(stage ->
                        Collections.max(stage.seconds())
                            / computeMedian(stage.seconds().stream()))))
        .isCloseTo(2.4, within(0.3));
  }

  @Test
  void workVariesFromRunToRunAsInTheTrace() {
    var random = new RandomStream(1, "programs");
    Stream<Double> variations =
        Stream.generate(() -> new RecurringWork(1, CLUSTER, QueuePlan.getDefault(), random))
            .limit(200)
            .map(work -> {
              var sizes = new SummaryStatistics();
              for (int run = 0; run < 10; run++) {
                sizes.addValue(Mix.sumGigabyteSeconds(work.generateRun(0, true), CLUSTER));
              }
              return sizes.getStandardDeviation() / sizes.getMean();
            });

    assertThat(computeMedian(variations)).isCloseTo(0.33, within(0.06));
  }

  @ParameterizedTest
  @ValueSource(longs = {11, 12, 13})
  void mixHasEveryKindOfWorkAndOnlyFeasibleDeadlines(long seed) {
    Trace trace =
        Mix.PRODUCTION.generate(CLUSTER, QueuePlan.getDefault(), null, Variant.BASE, seed);
    Workload workload =
        new WorkloadBuilder(
                trace,
                CLUSTER,
                QueuePlan.getDefault(),
                Scenario.of(Mix.PRODUCTION),
                Variant.BASE,
                seed)
            .build();

    assertThat(workload.jobs().stream().map(job -> job.structure().role()).distinct())
        .containsExactlyInAnyOrder(JobRole.values());
    assertThat(workload.jobs())
        .anyMatch(job -> job.structure().getMapStage().cachesOutput())
        .anyMatch(job -> job.stage() != null && job.stage().parents().size() > 1);
    assertThat(new InfeasibleDeadlines(workload).buildNotice()).isEmpty();
  }

  private static double computeMedian(Stream<Double> values) {
    List<Double> sorted = values.sorted().toList();
    return sorted.get(sorted.size() / 2);
  }
}
