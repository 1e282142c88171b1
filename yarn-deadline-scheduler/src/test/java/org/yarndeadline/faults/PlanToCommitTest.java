package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;

/** Changes the cluster while a round is planning, so that its allocations are stale at commit. */
class PlanToCommitTest {
  private LiveCluster cluster;
  private LiveJob job;

  /** The only node with available resources, so every allocation is planned on it. */
  private LiveNode targetNode;

  @BeforeEach
  void startCluster() throws Exception {
    cluster = new LiveCluster();
    cluster.addNodes(1, 1);
    job = cluster.startJob();
    targetNode = cluster.addNode(LoopbackRacks.formatHost(2, 2), 8);
  }

  @AfterEach
  void verifyAndStopCluster() throws Exception {
    try (LiveCluster stopped = cluster) {
      stopped.assertIndexConsistent();
      assertThat(stopped.getScheduler().getCounters().getExceptionCount()).isZero();
    }
  }

  @Test
  void lostNodeGetsNoAllocations() throws Exception {
    runDuringPlanning(() -> cluster.expireNode(targetNode));

    assertThat(job.getAllocatedCount()).isZero();
    assertAllocatedOnNewNode();
  }

  @Test
  void shrunkNodeGetsOnlyAllocationsThatFit() throws Exception {
    runDuringPlanning(() -> cluster.resizeNode(targetNode, 2));

    assertThat(job.getAllocatedCount()).isEqualTo(2);
    assertAllocatedOnNewNode();
  }

  @Test
  void relabelledNodeGetsNoAllocations() throws Exception {
    runDuringPlanning(() -> cluster.setNodeLabels(targetNode, Set.of(LiveCluster.LABEL)));

    assertThat(job.getAllocatedCount()).isZero();
    assertAllocatedOnNewNode();
  }

  @Test
  void killedJobGetsNoAllocations() throws Exception {
    runDuringPlanning(() -> {
      cluster.getResourceManager().killApp(job.id);
      cluster.getResourceManager().waitForAppRemovedFromScheduler(job.id);
    });

    assertThat(cluster.getScheduler().getNode(targetNode.id).getNumContainers()).isZero();
  }

  @Test
  void movedJobIsChargedOnlyToNewQueue() throws Exception {
    runDuringPlanning(() -> cluster.getScheduler().moveApplication(job.id, "b"));
    cluster.runUntil(() -> job.getRunningContainers().size() == 6);

    assertThat(cluster.getScheduler().getQueue("a").getUsedResources().getMemorySize()).isZero();
    assertThat(cluster.getScheduler().getQueue("b").getUsedResources().getMemorySize())
        .isEqualTo(7 * TestCluster.GB);
  }

  /**
   * Pauses a round during the placement of six tasks, runs {@code change}, and resumes the round.
   */
  private void runDuringPlanning(LiveCluster.Action change) throws Exception {
    CompletableFuture<Void> planning = new CompletableFuture<>();
    CompletableFuture<Void> changed = new CompletableFuture<>();
    cluster.faultInjector.enableInjection(
        "place.",
        () -> {
          cluster.faultInjector.disableInjection();
          planning.complete(null);
          changed.join();
        });
    try {
      job.requestTasks(6, 1, targetNode.id.getHost());
      cluster.runUntil(planning::isDone);
      change.run();
    } finally {
      changed.complete(null);
    }
    cluster.runUntil(() -> cluster.getScheduler().getCounters().getRejectionCount() > 0);
    cluster.runStep();
  }

  private void assertAllocatedOnNewNode() throws Exception {
    cluster.addNode(LoopbackRacks.formatHost(2, 3), 8);
    cluster.runUntil(() -> job.getRunningContainers().size() == 6);
  }
}
