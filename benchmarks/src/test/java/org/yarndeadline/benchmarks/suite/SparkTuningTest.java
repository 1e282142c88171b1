package org.yarndeadline.benchmarks.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.SparkDefaults;

class SparkTuningTest {
  @ParameterizedTest
  @EnumSource
  void everySchedulerHasValidSettingsInEveryMix(SchedulerUnderTest scheduler) throws IOException {
    for (Mix mix : Mix.values()) {
      SparkTuning tuning = SparkTuning.find(Scenario.of(mix).name(), scheduler);

      SparkDefaults defaults =
          SparkDefaults.parse(tuning.toSettings(ClusterSpec.of(1, Mix.NODE_MEMORY_MB)));

      assertThat(defaults.idleTimeoutSeconds()).isEqualTo(tuning.idleTimeoutSeconds());
    }
  }

  @Test
  void executorLimitScalesWithTheCluster() {
    assertThat(new SparkTuning(5, 0.25, 0, 0).toSettings(ClusterSpec.of(40, Mix.NODE_MEMORY_MB)))
        .containsEntry(SparkDefaults.MAX_EXECUTORS_KEY, "80");
  }
}
