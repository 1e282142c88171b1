package org.yarndeadline.benchmarks.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.yarndeadline.benchmarks.report.Scoring;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/**
 * Checks upper bounds on the ratio of the deadline scheduler's late jobs to those of the best
 * baselines, on tuning seeds. Runs with Hadoop's preemption do not repeat exactly, so the baseline
 * with preemption is the one without.
 */
abstract class LeadTestBase {
  private final Level previousLevel = Logger.getRootLogger().getLevel();

  /** Hadoop logs each container, which takes far longer than simulating it. */
  @BeforeEach
  void raiseLogLevel() {
    Logger.getRootLogger().setLevel(Level.WARN);
  }

  @AfterEach
  void restoreLogLevel() {
    Logger.getRootLogger().setLevel(previousLevel);
  }

  static void assertLateJobRatio(
      SchedulerUnderTest scheduler, List<Workload> workloads, long baselineCount, double maxRatio)
      throws IOException {
    long lateCount = countLateJobs(scheduler, workloads);
    assertThat((double) lateCount / baselineCount)
        .as("%s's %d late jobs over the baseline's %d", scheduler, lateCount, baselineCount)
        .isLessThanOrEqualTo(maxRatio);
  }

  /** A pipeline's run counts as one job. */
  static long countLateJobs(SchedulerUnderTest scheduler, List<Workload> workloads)
      throws IOException {
    long lateCount = 0;
    for (Workload workload : workloads) {
      List<JobOutcome> outcomes = Scoring.selectScoredOutcomes(scheduler.run(workload, Map.of()));
      lateCount += outcomes.stream().filter(JobOutcome::isLate).count();
    }
    return lateCount;
  }

  static List<Workload> buildMixWorkloads(Mix mix, long... seeds) {
    ClusterSpec cluster = ClusterSpec.of(Mix.NODES, Mix.NODE_MEMORY_MB);
    return buildWorkloads(
        seed -> mix.generate(cluster, QueuePlan.getDefault(), null, Variant.BASE, seed),
        cluster,
        Scenario.of(mix),
        seeds);
  }

  static List<Workload> buildWorkloads(
      LongFunction<Trace> traces, ClusterSpec cluster, Scenario scenario, long... seeds) {
    return LongStream.of(seeds)
        .mapToObj(seed ->
            new WorkloadBuilder(
                    traces.apply(seed),
                    cluster,
                    QueuePlan.getDefault(),
                    scenario,
                    Variant.BASE,
                    seed)
                .build())
        .toList();
  }
}
