package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exception in a round is logged and counted, and scheduling continues. */
class FailedRoundTest {
  private LiveCluster cluster;

  @BeforeEach
  void startCluster() throws Exception {
    cluster = new LiveCluster();
    cluster.addNodes(2, 4);
  }

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yarn.index.ClusterState",
        "yarn.index.DemandReader",
        "place.",
        "yarn.commit.Committer"
      })
  void jobsFinishWhileEveryRoundFailsAndRoundsResumeAfterwards(String injectionPoint)
      throws Exception {
    cluster.faultInjector.enableInjection(
        injectionPoint,
        () -> {
          throw new IllegalStateException("a fault in " + injectionPoint);
        });
    LiveJob jobDuringFailure = cluster.startJob().requestTasks(12).setTaskDuration(1);
    cluster.runUntil(jobDuringFailure::hasEnded);

    assertThat(jobDuringFailure.getApp().getState()).isEqualTo(RMAppState.FINISHED);
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isPositive();
    assertThat(cluster.getScheduler().getCounters().getFallbackAllocatorRunCount()).isPositive();

    cluster.faultInjector.disableInjection();
    cluster.assertIndexConsistent();
    long allocationCount = cluster.getScheduler().getCounters().getAllocationCount();
    LiveJob jobAfterRecovery = cluster.startJob().requestTasks(5);
    cluster.runUntil(
        () -> cluster.getScheduler().getCounters().getAllocationCount() >= allocationCount + 6);
    cluster.runUntil(() -> jobAfterRecovery.getRunningContainers().size() >= 5);
  }

  @Test
  void roundThreadSurvivesErrors() throws Exception {
    LiveJob job = cluster.startJob();
    for (Error error :
        List.of(
            new OutOfMemoryError("Java heap space"),
            new StackOverflowError(),
            new NoSuchMethodError("of another Hadoop"),
            new InternalError())) {
      long exceptionCount = cluster.getScheduler().getCounters().getExceptionCount();
      cluster.faultInjector.enableInjection(
          "yarn.index.ClusterState",
          () -> {
            cluster.faultInjector.disableInjection();
            Thread.currentThread().interrupt();
            throw error;
          });
      int taskCount = job.getRunningContainers().size() + 1;
      job.requestTasks(taskCount);
      cluster.runUntil(() ->
          job.getRunningContainers().size() >= taskCount
              && cluster.getScheduler().getCounters().getExceptionCount() > exceptionCount);
    }
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isEqualTo(4);
    cluster.assertIndexConsistent();
  }

  @Test
  void planningExceptionOutsideSolverIsNotCountedAsSolverFailure() throws Exception {
    LiveJob job = cluster.startJob();
    cluster.faultInjector.enableInjection(
        "place.",
        () -> {
          cluster.faultInjector.disableInjection();
          throw new IllegalStateException("a fault in placement");
        });
    job.requestTasks(4);
    cluster.runUntil(() -> job.getRunningContainers().size() == 4);

    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isEqualTo(1);
    assertThat(cluster.getScheduler().getCounters().getGreedyFallbackCount()).isZero();
    assertThat(cluster.getScheduler().getCounters().getFallbackAllocatorRunCount()).isZero();
  }
}
