package org.yarndeadline.benchmarks.suite;

import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.CAPACITY_EDF;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.DEADLINE;
import static org.yarndeadline.benchmarks.suite.SchedulerUnderTest.DEADLINE_PREEMPT;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Workload;

/** A class of its own, so that it runs in parallel with {@link LeadTest}. */
class PipelineLeadTest extends LeadTestBase {
  /** One bad night makes several runs late, so the count of a single seed is mostly chance. */
  @Test
  void latePipelineRatioIsWithinLimit() throws IOException {
    List<Workload> workloads = buildMixWorkloads(Mix.NIGHTLY, 1, 2);
    List<Workload> secondWorkload = workloads.subList(1, 2);

    long firstBaselineCount = countLateJobs(CAPACITY_EDF, workloads.subList(0, 1));
    long secondBaselineCount = countLateJobs(CAPACITY_EDF, secondWorkload);

    assertLateJobRatio(DEADLINE, workloads, firstBaselineCount + secondBaselineCount, 0.15);
    assertLateJobRatio(DEADLINE_PREEMPT, secondWorkload, secondBaselineCount, 0.05);
  }
}
