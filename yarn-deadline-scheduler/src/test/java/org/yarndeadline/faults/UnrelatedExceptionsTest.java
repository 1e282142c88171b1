package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.CapturedLog;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.yarn.report.ExceptionGuard;
import org.yarndeadline.yarn.report.RoundCounters;

/** One exception does not change how an unrelated one is counted or logged. */
class UnrelatedExceptionsTest {
  private TestCluster cluster;
  private InlineFaultScheduler scheduler;
  private TestJob job;

  @BeforeEach
  void startJob() throws Exception {
    cluster = new TestCluster(InlineFaultScheduler.SETTING);
    scheduler = InlineFaultScheduler.of(cluster);
    cluster.addNodes(1, 8);
    job = cluster.startJob(cluster.newJob());
  }

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @Test
  void exceptionOnAnotherThreadDuringCommitDoesNotFailRound() throws Exception {
    RoundCounters counters = scheduler.getCounters();
    ExceptionGuard otherGuard = new ExceptionGuard(counters);
    scheduler.enableInjection(
        "yarn.commit.Committer",
        () ->
            CompletableFuture.runAsync(
                    () -> otherGuard.accept(new IllegalStateException("a fault in an RPC thread")))
                .join());

    for (int round = 0; round < 5; round++) {
      job.requestContainers(1, 1);
      cluster.runFor(1);
      job.requestContainers(0, 1);
    }

    assertThat(job.getRunningContainers()).hasSize(5);
    assertThat(counters.getExceptionCount()).isGreaterThanOrEqualTo(5);
    assertThat(counters.getFallbackAllocatorRunCount()).isZero();
  }

  @Test
  void recurringExceptionDoesNotHideNewException() throws Exception {
    try (CapturedLog log = new CapturedLog(ExceptionGuard.class.getName())) {
      scheduler.injectException("yarn.index.ClusterState");
      cluster.runFor(40);
      scheduler.injectException("yarn.commit.Committer");
      job.requestContainers(1, 1);
      cluster.runFor(1);

      assertThat(scheduler.getCounters().getExceptionCount()).isEqualTo(41);
      assertThat(log.getLines())
          .filteredOn(line -> line.endsWith("a fault in yarn.commit.Committer"))
          .hasSize(1);
      assertThat(log.getLines())
          .filteredOn(line -> line.endsWith("a fault in yarn.index.ClusterState"))
          .as("occurrences 1, 2, 4, 8, 16 and 32")
          .hasSize(6);
    }
  }
}
