package org.yarndeadline.faults;

import static org.apache.hadoop.test.MetricsAsserts.getLongCounter;
import static org.apache.hadoop.test.MetricsAsserts.getMetrics;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * History survives a NodeManager restart and, if {@code history.path} is set, a ResourceManager
 * restart.
 */
class LearnedHistoryTest {
  @Test
  void profilesAndSpeedsSurviveARestartOfEitherDaemon(@TempDir Path tempDirectory)
      throws Exception {
    Path file = tempDirectory.resolve("new directory/history.json");
    String setting = "deadline.history.path=file://" + file;
    double speed;
    try (TestCluster cluster = new TestCluster(setting)) {
      List<MockNM> nodes = cluster.addNodes(4, 2);
      MockNM slowNode = nodes.get(3);
      TestJob job = cluster.startJob(cluster.newJob("profile=nightly"));
      job.requestContainers(7, 1);
      cluster.runFor(8);
      cluster.finishContainers(
          job.getRunningContainers().stream().filter(task -> !isOnNode(slowNode, task)).toList(),
          0);
      cluster.runFor(8);
      cluster.finishContainers(job.getRunningContainers(), 0);
      cluster.runFor(1);
      speed = getNodeSpeed(slowNode.getNodeId(), cluster);
      assertThat(speed).isLessThan(0.9);

      MockNM restarted =
          cluster
              .getResourceManager()
              .registerNode(slowNode.getNodeId().getHost() + ":4321", 2_048);
      assertThat(getNodeSpeed(restarted.getNodeId(), cluster)).isEqualTo(speed);
      job.completeSuccessfully();
    }
    LiveCluster.waitUntil(() -> fileContains(file, "nightly"));

    try (TestCluster cluster = new TestCluster(setting)) {
      MockNM slowNode = cluster.addNodes(4, 2).get(3);
      TestJob sameUserJob = cluster.submitJob(cluster.newJob("profile=nightly"));
      TestJob otherUserJob = cluster.submitJob(cluster.newJob("profile=nightly").withUser("bob"));
      LiveCluster.waitUntil(() -> getEstimateBasis(sameUserJob, cluster) == Estimate.Basis.HISTORY);

      assertThat(getNodeSpeed(slowNode.getNodeId(), cluster)).isEqualTo(speed);
      assertThat(getEstimateBasis(otherUserJob, cluster)).isEqualTo(Estimate.Basis.PRIOR);
    }
  }

  @Test
  void refreshChangesHistoryPathAndPeriodicSavesContinue(@TempDir Path tempDirectory)
      throws Exception {
    Path truncatedFile =
        Files.writeString(tempDirectory.resolve("torn.json"), "{\"version\": 1, \"prof");
    Path newFile = tempDirectory.resolve("fresh.json");
    try (LiveCluster cluster =
        new LiveCluster(
            "deadline.history.path=" + truncatedFile.toUri(),
            "deadline.history.save-interval=20ms")) {
      cluster.addNodes(1, 4);
      cluster.runProfileJob("first");

      cluster.refreshSettings("deadline.history.path=" + newFile.toUri());
      cluster.runProfileJob("second");
      cluster.runUntil(() -> fileContains(newFile, "first") && fileContains(newFile, "second"));
    }
    assertThat(tempDirectory.toFile().listFiles((_, name) -> name.startsWith("torn.json.torn-")))
        .singleElement(InstanceOfAssertFactories.FILE)
        .hasContent("{\"version\": 1, \"prof");
  }

  @Test
  void failedSaveRaisesItsMetric(@TempDir Path tempDirectory) throws Exception {
    Path file = Files.createFile(tempDirectory.resolve("a file"));
    try (TestCluster cluster =
        new TestCluster("deadline.history.path=file://" + file + "/history.json")) {
      assertThat(getLongCounter("FailedSaves", getMetrics("DeadlineScheduler"))).isEqualTo(1);
      assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isZero();
    }
  }

  @Test
  void unresponsiveFileSystemDoesNotBlockStartupRoundsOrShutdown() throws Exception {
    try (LiveCluster cluster =
        new LiveCluster(
            "fs.hung.impl=" + BlockingFileSystem.class.getName(),
            "deadline.history.path=hung:///history.json")) {
      BlockingFileSystem.ENTERED.await();
      cluster.addNodes(1, 4);
      LiveJob job = cluster.startJob().requestTasks(6).setTaskDuration(1);
      cluster.runUntil(job::hasEnded);

      assertThat(job.getApp().getState()).isEqualTo(RMAppState.FINISHED);
    } finally {
      BlockingFileSystem.RELEASED.countDown();
    }
  }

  /** Blocks in {@code getFileStatus} until the test ends. */
  public static final class BlockingFileSystem extends RawLocalFileSystem {
    static final CountDownLatch ENTERED = new CountDownLatch(1);
    static final CountDownLatch RELEASED = new CountDownLatch(1);

    @Override
    public FileStatus getFileStatus(org.apache.hadoop.fs.Path path) throws IOException {
      ENTERED.countDown();
      try {
        RELEASED.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new IOException("timed out");
    }
  }

  static boolean fileContains(Path file, String text) {
    try {
      return Files.readString(file).contains(text);
    } catch (IOException notYetWritten) {
      return false;
    }
  }

  private static boolean isOnNode(MockNM node, Container task) {
    return task.getNodeId().equals(node.getNodeId());
  }

  private static double getNodeSpeed(NodeId node, TestCluster cluster) {
    cluster.getResourceManager().drainEvents();
    return new IndexInspector(cluster.getScheduler()).getOpenNode(node).pace().speed();
  }

  private static Estimate.Basis getEstimateBasis(TestJob job, TestCluster cluster) {
    return new IndexInspector(cluster.getScheduler())
        .estimateJob(job.getApp().getApplicationId())
        .basis();
  }
}
