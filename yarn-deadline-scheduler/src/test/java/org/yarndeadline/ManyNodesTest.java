package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests rounds with hundreds of nodes that have available resources. Such rounds limit the node
 * search, and skip the locality delay while there is a backlog.
 */
class ManyNodesTest extends ClusterTestBase {
  private static final int NODE_COUNT = 300;

  private final List<String> hosts = new ArrayList<>();

  @BeforeEach
  void startCluster() {
    cluster = new TestCluster();
  }

  @Test
  void tasksAreAllocatedNodeLocally() throws Exception {
    cluster.addNode(1, 1);
    TestJob job = cluster.startJob(cluster.newJob());
    addOneSlotNodes();
    List<String> dataHosts = IntStream.range(0, 40).mapToObj(task -> hosts.get(7 * task)).toList();

    job.requestContainers(createOneRequestPerHost(dataHosts));
    cluster.runFor(1);

    assertThat(job.getAllocatedContainers())
        .extracting(container -> container.getNodeId().getHost())
        .containsExactlyInAnyOrderElementsOf(dataHosts);
  }

  @ParameterizedTest
  @CsvSource({"1000, 300", "100, 99"})
  void localityDelayAppliesOnlyWithSurplusCapacity(int taskCount, int expectedAllocationCount)
      throws Exception {
    String fullHost = cluster.addNode(9, 3).getNodeId().getHost();
    TestJob job = cluster.startJob(cluster.newJob());
    cluster.startJob(cluster.newJob()).runTaskEndingIn(3);
    addOneSlotNodes();

    job.requestContainers(TestJob.createHostRequests(fullHost, 1, taskCount));
    cluster.runFor(1);

    assertThat(job.getAllocatedContainers()).hasSize(expectedAllocationCount);
  }

  private void addOneSlotNodes() throws Exception {
    while (hosts.size() < NODE_COUNT) {
      hosts.add(cluster.addNode(1 + hosts.size() % 4, 1).getNodeId().getHost());
    }
  }

  private static List<ResourceRequest> createOneRequestPerHost(List<String> dataHosts) {
    Map<String, Integer> counts = new TreeMap<>();
    for (String host : dataHosts) {
      for (String resourceName :
          List.of(host, LoopbackRacks.resolveRack(host), ResourceRequest.ANY)) {
        counts.merge(resourceName, 1, Integer::sum);
      }
    }
    return counts.entrySet().stream()
        .map(entry ->
            TestJob.createRequest(entry.getKey(), TestJob.MAP_PRIORITY, 1, entry.getValue()))
        .toList();
  }
}
