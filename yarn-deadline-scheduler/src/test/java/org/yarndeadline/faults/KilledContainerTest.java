package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/**
 * YARN releases a killed container's resources only when its node reports completion, and emits no
 * event for the release.
 */
class KilledContainerTest {
  @Test
  void indexReleasesResourcesAtCompletionHeartbeat() throws Exception {
    try (LiveCluster cluster = new LiveCluster()) {
      cluster.addNodes(10, 2);
      LiveJob job = cluster.startJob().requestTasks(19);
      cluster.runUntil(() -> job.getRunningContainers().size() == 19);
      cluster.runStep();

      cluster.getResourceManager().killApp(job.id);
      cluster.getResourceManager().waitForAppRemovedFromScheduler(job.id);
      assertThat(cluster.createIndexInspector().findDifferences()).isEmpty();
      cluster.runUntil(() ->
          cluster.getScheduler().getAllNodes().stream()
              .allMatch(node -> node.getNumContainers() == 0));

      cluster.assertIndexConsistent();
    }
  }
}
