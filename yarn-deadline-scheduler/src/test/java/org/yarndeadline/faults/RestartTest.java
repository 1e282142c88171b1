package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.DeadlineScheduler;

/** Jobs continue across restarts and scheduler changes, with state in ZooKeeper. */
class RestartTest {
  private static final String SCHEDULER_SETTING_PREFIX = YarnConfiguration.RM_SCHEDULER + "=";

  @AutoClose private EmbeddedZooKeeper zooKeeper;

  @BeforeEach
  void startZooKeeper(@TempDir Path tempDirectory) throws Exception {
    zooKeeper = new EmbeddedZooKeeper(tempDirectory);
  }

  @Test
  void restartPreservesContainersDeadlinesAndJobOrder() throws Exception {
    try (LiveCluster cluster = new LiveCluster(zooKeeper.buildRecoverySettings())) {
      cluster.addNodes(2, 4);
      LiveJob noDeadlineJob = cluster.startJob();
      LiveJob urgent = cluster.startJob("deadline=1h");
      noDeadlineJob.requestTasks(100);
      cluster.runUntil(() -> noDeadlineJob.getRunningContainers().size() == 6);
      urgent.requestTasks(4);
      Set<ContainerId> containersBefore = noDeadlineJob.getRunningContainers();

      cluster.restart();
      cluster.runUntil(() -> noDeadlineJob.isRunning() && urgent.isRunning());
      cluster.runStep();
      cluster.assertIndexConsistent();

      assertThat(noDeadlineJob.getRunningContainers()).isEqualTo(containersBefore);
      assertThat(cluster.createIndexInspector().getJob(urgent.id).deadlineMs())
          .hasValue(urgent.getApp().getSubmitTime() + Duration.ofHours(1).toMillis());
      cluster.addNodes(1, 4);
      cluster.runUntil(() -> noDeadlineJob.getAllocatedCount() + urgent.getAllocatedCount() == 10);
      assertThat(urgent.getRunningContainers()).hasSize(4);
      assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
    }
  }

  @Test
  void localTimeDeadlineIsUnchangedAfterRestartInAnotherZone() throws Exception {
    String tag = "deadline=2999-01-01 06:00";
    try (LiveCluster cluster =
        new LiveCluster(zooKeeper.buildRecoverySettings("deadline.time-zone=Asia/Tokyo"))) {
      // Capacity for one AM, so that one job runs and one waits.
      cluster.addNodes(1, 1);
      LiveJob first = cluster.submitJob("a", "ann", tag);
      LiveJob second = cluster.submitJob("a", "ann", tag);
      cluster.runUntil(() -> first.isRunning() || second.isRunning());
      assertThat(
              first
                  .getApp()
                  .getApplicationSubmissionContext()
                  .getApplicationSchedulingPropertiesMap())
          .containsEntry("yarn.scheduler.deadline.submitted-in", "v1:Asia/Tokyo");
      // The store writes in order, so once the next submission is persisted, the time zones of the
      // earlier jobs are too.
      LiveCluster.waitUntil(() -> second.getApp().getState() != RMAppState.SUBMITTED);
      cluster.getResourceManager().drainEvents();
      cluster.submitJob("a", "ann");

      cluster.restart("deadline.time-zone=America/Lima");
      LiveJob later = cluster.submitJob("a", "ann", tag);
      cluster.assertIndexConsistent();

      for (LiveJob job : List.of(first, second, later)) {
        String offset = job == later ? "-05:00" : "+09:00";
        assertThat(cluster.createIndexInspector().getJob(job.id).deadlineMs())
            .hasValue(Instant.parse("2999-01-01T06:00:00" + offset).toEpochMilli());
      }
    }
  }

  @Test
  void jobsSurviveSwitchFromCapacitySchedulerAndBack() throws Exception {
    String capacitySchedulerSetting = SCHEDULER_SETTING_PREFIX + CapacityScheduler.class.getName();
    try (LiveCluster cluster =
        new LiveCluster(zooKeeper.buildRecoverySettings(capacitySchedulerSetting))) {
      cluster.addNodes(2, 4);
      // CapacityScheduler accepts this invalid tag, and recovery must not reject the job because of
      // it.
      LiveJob job = cluster.startJob("deadline=whenever").requestTasks(3);
      cluster.runUntil(() -> job.getRunningContainers().size() == 3);

      cluster.restart(SCHEDULER_SETTING_PREFIX + DeadlineScheduler.class.getName());
      job.requestTasks(5);
      cluster.runUntil(() -> job.getRunningContainers().size() == 5);
      cluster.assertIndexConsistent();
      LiveJob tagged = cluster.startJob("deadline=1h").requestTasks(2).setTaskDuration(1);

      cluster.restart(capacitySchedulerSetting);
      job.setTaskDuration(1);
      cluster.runUntil(() -> job.hasEnded() && tagged.hasEnded());
      assertThat(List.of(job, tagged)).allMatch(LiveJob::succeededAtFirstAttempt);
    }
  }
}
