package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.model.Role;

/** Steps the wall clock while tasks run. */
class ClockStepTest {
  @ParameterizedTest
  @ValueSource(ints = {-24, 24})
  void clockStepAffectsNeitherDeadlineInstantsNorLearnedDurations(int hours) throws Exception {
    try (LiveCluster cluster = new LiveCluster()) {
      cluster.addNodes(2, 4);
      LiveJob job = cluster.startJob("deadline=2d").requestTasks(20);
      cluster.runUntil(() -> job.getRunningContainers().size() == 7);

      cluster.faultInjector.stepClock(Duration.ofHours(hours));

      assertThat(cluster.createIndexInspector().getTimeUntilDeadline(job.id))
          .isCloseTo(Duration.ofHours(48 - hours), Duration.ofMinutes(10));
      job.setTaskDuration(1);
      cluster.runUntil(job::hasEnded);
      assertThat(job.getApp().getState()).isEqualTo(RMAppState.FINISHED);

      // Seven of the twenty tasks ran during the clock step, and the next run is estimated from the
      // mean task duration.
      LiveJob next = cluster.startJob();
      assertThat(cluster.createIndexInspector().estimateJob(next.id).containerMs(Role.WORKER))
          .isBetween(0.0, (double) Duration.ofMinutes(10).toMillis());
      assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
    }
  }
}
