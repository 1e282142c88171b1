package org.yarndeadline.benchmarks.suite;

import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.CAPACITY_EDF;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.CAPACITY_FAIR;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.DEADLINE;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.DEADLINE_PREEMPT;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.FAIR;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Workload;

class LeadTest extends LeadTestBase {
  @Test
  void mapReduceLateJobRatioIsWithinLimit() throws IOException {
    ClusterSpec cluster = ClusterSpec.of(30, 16_384).withMixedSpeeds();
    List<Workload> workloads =
        buildWorkloads(
            seed -> TraceGenerator.generate(200, seed), cluster, Scenario.parse("tight-110"), 1, 2);

    long baselineCount =
        Math.min(countLateJobs(CAPACITY_FAIR, workloads), countLateJobs(FAIR, workloads));

    assertLateJobRatio(DEADLINE, workloads, baselineCount, 0.6);
  }

  @Test
  void sparkLateJobRatioIsWithinLimit() throws IOException {
    List<Workload> workloads = buildMixWorkloads(Mix.SPARK, 1, 2);

    long baselineCount = countLateJobs(CAPACITY_EDF, workloads);

    assertLateJobRatio(DEADLINE, workloads, baselineCount, 0.45);
    assertLateJobRatio(DEADLINE_PREEMPT, workloads, baselineCount, 0.12);
  }
}
