package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.yarndeadline.testing.TestJob.createRequest;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * A failed MapReduce task still exits with status 0, so a failing node can be mistaken for a fast
 * node.
 */
class FailingNodeTest {
  private static final int RETRIED_MAP_PRIORITY = 5;

  enum RetryTiming {
    NONE,
    BEFORE_THE_EXIT,
    AFTER_THE_EXIT
  }

  @ParameterizedTest
  @EnumSource(RetryTiming.class)
  void shortMapsIncreaseNodeSpeedOnlyWithoutRetryRequests(RetryTiming retry) throws Exception {
    try (TestCluster cluster = new TestCluster()) {
      cluster.addNodes(3, 2);
      TestJob job = cluster.startJob(cluster.newJob());
      job.requestContainers(5, 1);
      cluster.runFor(12);
      MockNM fastNode = cluster.addNode(2, 4);
      job.finishContainers(5);
      job.requestContainers(TestJob.createHostRequests(fastNode.getNodeId().getHost(), 1, 2));
      cluster.runFor(6);
      assertThat(job.getRunningContainers())
          .hasSize(2)
          .allMatch(map -> map.getNodeId().equals(fastNode.getNodeId()));

      List<Container> finishingContainers = job.getRunningContainers();
      List<ResourceRequest> retries =
          List.of(createRequest(ResourceRequest.ANY, RETRIED_MAP_PRIORITY, 1, 2));
      job.requestContainers(retry == RetryTiming.BEFORE_THE_EXIT ? retries : List.of());
      cluster.finishContainers(finishingContainers, ContainerExitStatus.SUCCESS);
      cluster.runFor(1);
      job.requestContainers(retry == RetryTiming.AFTER_THE_EXIT ? retries : List.of());

      double speed =
          new IndexInspector(cluster.getScheduler())
              .getOpenNode(fastNode.getNodeId())
              .pace()
              .speed();
      assertThat(speed > 1)
          .as("a speed of %s counts as fast", speed)
          .isEqualTo(retry == RetryTiming.NONE);
    }
  }
}
