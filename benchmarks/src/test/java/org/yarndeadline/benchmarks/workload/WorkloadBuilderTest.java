package org.yarndeadline.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.trace.TraceGenerator;

class WorkloadBuilderTest {
  private static final ClusterSpec CLUSTER = ClusterSpec.of(100, 16_384).withMixedSpeeds();

  @Test
  void scenariosHaveTheirLoadAndDeadlines() {
    for (Scenario scenario : Scenario.SUITE) {
      Workload workload = buildWorkload(scenario, Variant.BASE);
      List<Job> deadlineJobs =
          workload.jobs().stream().filter(job -> job.allowedSeconds() != null).toList();
      Scenario.DeadlineRange rule = scenario.deadlineRange();

      assertThat(workload.computeLoad()).isCloseTo(scenario.load(), within(1e-9));
      assertThat(deadlineJobs).hasSizeBetween(420, 540);
      for (Job job : deadlineJobs) {
        assertThat(job.allowedSeconds() - rule.fixedSeconds())
            .isBetween(
                rule.lowFactor() * job.standaloneSeconds(),
                rule.highFactor() * job.standaloneSeconds() + 1);
      }
    }
  }

  @Test
  void namesRecurExceptInNoHistoryVariant() {
    assertThat(countNameStems(buildWorkload(Scenario.atLoad(90), Variant.BASE)))
        .isBetween(150L, 350L);
    Workload withoutHistory = buildWorkload(Scenario.atLoad(90), Variant.NO_HISTORY);
    assertThat(countNameStems(withoutHistory)).isEqualTo(600);
    assertThat(withoutHistory.jobs()).allMatch(job -> job.declared().runtimeSeconds() == null);
  }

  @Test
  void badEstimatesAreOffByTwo() {
    List<Job> tagged =
        buildWorkload(Scenario.atLoad(90), Variant.BAD_ESTIMATES).jobs().stream()
            .filter(job -> job.declared().runtimeSeconds() != null)
            .toList();

    assertThat(tagged).hasSizeBetween(60, 120);
    for (Job job : tagged) {
      double ratio = job.declared().runtimeSeconds() / job.standaloneSeconds();
      assertThat(Math.max(ratio, 1 / ratio)).isCloseTo(2, within(0.25));
    }
  }

  @Test
  void liarVariantChangesOnlyBusiestUsersTags() {
    Workload baseWorkload = buildWorkload(Scenario.atLoad(90), Variant.BASE);
    Workload liarWorkload = buildWorkload(Scenario.atLoad(90), Variant.LIAR);

    for (Job job : liarWorkload.jobs()) {
      Job baseJob = baseWorkload.jobs().get(job.number() - 1);
      assertThat(job.withSubmission(job.submitSeconds(), baseJob.declared())).isEqualTo(baseJob);
      assertThat(job.buildTags().equals(baseJob.buildTags()))
          .isEqualTo(!job.user().equals(liarWorkload.busiestUser()));
    }
  }

  private static long countNameStems(Workload workload) {
    return workload.jobs().stream()
        .map(job -> job.user() + job.name().replaceAll("\\d", ""))
        .distinct()
        .count();
  }

  private static Workload buildWorkload(Scenario scenario, Variant variant) {
    return new WorkloadBuilder(
            TraceGenerator.generate(600, 3), CLUSTER, QueuePlan.getDefault(), scenario, variant, 3)
        .build();
  }
}
