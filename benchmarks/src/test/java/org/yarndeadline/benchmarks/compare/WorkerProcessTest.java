package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.report.WorkloadCase;
import org.yarndeadline.benchmarks.sim.HeartbeatMode;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

class WorkerProcessTest {
  @Test
  void workerReturnsTheResultOfALocalRunAndReportsInputErrors() throws IOException {
    ClusterSpec cluster = ClusterSpec.of(4, Mix.NODE_MEMORY_MB);
    QueuePlan queues = QueuePlan.getDefault();
    Trace trace = Mix.SPARK.generate(cluster, queues, 10, Variant.BASE, 1);
    Workload workload =
        new WorkloadBuilder(trace, cluster, queues, Scenario.of(Mix.SPARK), Variant.BASE, 1)
            .build();
    SimulationTask task = createTask(workload, Map.of());

    try (var worker = new WorkerProcess(_ -> {})) {
      assertThatThrownBy(
              () -> worker.run(createTask(workload, Map.of(SparkDefaults.MAX_EXECUTORS_KEY, "0"))))
          .isInstanceOf(InputException.class)
          .hasMessageContaining(SparkDefaults.MAX_EXECUTORS_KEY);
      SimulationTask.Result result = worker.run(task);

      SimulationTask.Result expected = task.run(_ -> {}, () -> false);
      assertThat(result.outcomes()).hasSize(10).isEqualTo(expected.outcomes());
      assertThat(result.run()).isEqualTo(expected.run());
    }
  }

  private static SimulationTask createTask(Workload workload, Map<String, String> settings) {
    return new SimulationTask(
        WorkloadCase.of("test", "spark", workload),
        workload,
        SchedulerUnderTest.CAPACITY_EDF,
        settings,
        HeartbeatMode.SAMPLES_ONLY,
        /* evaluatesForecasts= */ false);
  }
}
