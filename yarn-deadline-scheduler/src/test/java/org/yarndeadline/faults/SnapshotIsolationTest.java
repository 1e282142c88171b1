package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Commit leaves the snapshot unchanged, because forecasts and preemption read it afterwards. */
class SnapshotIsolationTest extends ClusterTestBase {
  @ParameterizedTest
  @ValueSource(ints = {10, 200})
  void forecastCountsEachAllocationOnce(int requestIdCount) throws Exception {
    cluster = new TestCluster();
    String nodeId = cluster.addNode(1, 9).getNodeId().toString();
    TestJob job = cluster.startJob(cluster.newJob());
    // A snapshot is a view, so this one shows the index as the next round leaves it.
    Snapshot snapshot = new IndexInspector(cluster.getScheduler()).readSnapshot(view -> view);
    job.requestContainers(createRequests(requestIdCount));
    cluster.getClock().tickSec(5);
    cluster.heartbeatNodes();

    assertThat(cluster.getFreeGb()).isZero();
    JobForecast forecast =
        cluster
            .getScheduler()
            .getReporter()
            .getForecast()
            .jobs()
            .get(job.getApp().getApplicationId().toString());
    assertThat(forecast.usedMb()).isEqualTo(9 * TestCluster.GB);
    assertThat(snapshot.tasksOnNode().apply(nodeId)).as("only the AM").hasSize(1);

    cluster.runFor(1);
    assertThat(snapshot.tasksOnNode().apply(nodeId)).hasSize(9);
  }

  private static List<ResourceRequest> createRequests(int requestIdCount) {
    return IntStream.rangeClosed(1, requestIdCount)
        .mapToObj(requestId -> {
          ResourceRequest request =
              TestJob.createRequest(ResourceRequest.ANY, TestJob.MAP_PRIORITY, 1, 1);
          request.setAllocationRequestId(requestId);
          return request;
        })
        .toList();
  }
}
