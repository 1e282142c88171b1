package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.yarndeadline.testing.TestJob.MAP_PRIORITY;
import static org.yarndeadline.testing.TestJob.createRequest;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Extreme requests from one job must not delay the allocations of another job beyond one second.
 */
class ExtremeRequestTest extends ClusterTestBase {
  private static final String ANY = ResourceRequest.ANY;

  private TestJob extremeJob;
  private TestJob normalJob;

  @BeforeEach
  void startCluster() throws Exception {
    cluster =
        new TestCluster(
            "root.queues=default,other",
            "root.default.capacity=75",
            "root.default.maximum-capacity=75",
            "root.other.capacity=25");
    cluster.addNodes(4, 8);
    extremeJob = cluster.startJob(cluster.newJob("deadline=1s", "runtime=1ms").withUser("bob"));
    normalJob = cluster.startJob(cluster.newJob("deadline=10m").withQueue("other"));
  }

  @AfterEach
  void assertNormalJobGetsContainers() throws Exception {
    normalJob.requestContainers(4, 1);
    cluster.runFor(1);
    assertThat(normalJob.getAllocatedContainers()).hasSize(4);
  }

  @Test
  void handlesBillionsOfRequestedContainers() throws Exception {
    extremeJob.requestContainers(
        IntStream.range(0, 3_000)
            .mapToObj(id ->
                withAllocationRequestId(createRequest(ANY, MAP_PRIORITY, 1, Integer.MAX_VALUE), id))
            .toList());
    cluster.runFor(1);

    assertThat(extremeJob.getAllocatedContainers()).hasSize(23);
  }

  @Test
  void handlesHundredsOfThousandsOfRequestIds() throws Exception {
    extremeJob.requestContainers(
        IntStream.range(0, 200_000)
            .mapToObj(id -> withAllocationRequestId(createRequest(ANY, MAP_PRIORITY, 1, 1), id))
            .toList());
    cluster.runFor(1);

    assertThat(extremeJob.getAllocatedContainers()).hasSize(23);
    assertThat(getJobSnapshot().demands().stream().mapToInt(Demand::tasks).sum()).isEqualTo(2_000);
  }

  @Test
  void handlesThousandsOfPriorities() throws Exception {
    extremeJob.requestContainers(
        IntStream.range(0, 5_000)
            .mapToObj(step -> createRequest(ANY, Integer.MAX_VALUE - step, 1, 1))
            .toList());
    cluster.runFor(1);

    assertThat(extremeJob.getAllocatedContainers()).hasSize(23);
    assertThat(getJobSnapshot().demands()).hasSize(128);
  }

  @Test
  void handlesHundredsOfThousandsOfRequestedAndBlacklistedHosts() throws Exception {
    List<ResourceRequest> requests =
        new ArrayList<>(List.of(createRequest(ANY, MAP_PRIORITY, 1, 200_000)));
    generateHostNames(200_000)
        .forEach(host -> requests.add(createRequest(host, MAP_PRIORITY, 1, 1)));
    extremeJob.addToBlacklist(generateHostNames(200_000).toArray(String[]::new));
    extremeJob.requestContainers(requests);
    cluster.runFor(1);

    assertThat(extremeJob.getAllocatedContainers()).hasSize(23);
  }

  @Test
  void callOverLimitIsRejectedAndEarlierRequestsAreRetained() throws Exception {
    extremeJob.requestContainers(2, 1);

    assertThatThrownBy(
            () -> extremeJob.addToBlacklist(generateHostNames(1_000_000).toArray(String[]::new)))
        .isInstanceOf(YarnRuntimeException.class)
        .hasMessageContaining("1000001")
        .hasMessageContaining("The limit is 1000000");
    extremeJob.requestContainers(3, 1);
    cluster.runFor(1);
    assertThat(extremeJob.getAllocatedContainers()).hasSize(3);
  }

  @Test
  void negativeCountIsTreatedAsZeroInPendingDemand() throws Exception {
    extremeJob.requestContainers(Integer.MIN_VALUE, 1);

    assertThat(cluster.getCapacityScheduler().getRootQueue().getQueueResourceUsage().getPending())
        .isEqualTo(Resource.newInstance(0, 0));
  }

  @Test
  void handlesNonFiniteAndOutOfRangeProgress() throws Exception {
    extremeJob.requestContainers(100, 1);
    for (float progress : new float[] {Float.NaN, Float.POSITIVE_INFINITY, -1, Float.MIN_VALUE}) {
      extremeJob.reportProgress(progress);
      cluster.runFor(2);
      extremeJob.finishContainers(2);

      assertThat(
              new IndexInspector(cluster.getScheduler())
                  .estimateJob(extremeJob.getApp().getApplicationId())
                  .workMbMs())
          .isPositive()
          .isFinite();
    }
  }

  @Test
  void handlesExtremeDeadlinesRuntimesAndGangSizes() throws Exception {
    TestJob rejectedJob = cluster.submitJob(cluster.newJob("deadline=99999-01-01T00:00:00Z"));
    cluster
        .getResourceManager()
        .waitForState(rejectedJob.getApp().getApplicationId(), RMAppState.FAILED);
    assertThat(rejectedJob.getApp().getDiagnostics()).contains("Cannot read the tag");

    for (String deadline : List.of("9999-12-31T23:59:59Z", "0000-01-01T00:00:00Z", "36500d")) {
      TestJob job = cluster.startJob(cluster.newJob("deadline=" + deadline, "runtime=36500d"));
      job.requestContainers(1, 1);
      cluster.runFor(1);
      assertThat(job.getAllocatedContainers()).as(deadline).hasSize(1);
    }
    cluster.startJob(cluster.newJob("gang=999999")).requestContainers(1_000_000, 1);
    cluster.runFor(1);
  }

  private Job getJobSnapshot() {
    return new IndexInspector(cluster.getScheduler())
        .getJob(extremeJob.getApp().getApplicationId());
  }

  private static ResourceRequest withAllocationRequestId(ResourceRequest request, int id) {
    request.setAllocationRequestId(id + 1L);
    return request;
  }

  private static Stream<String> generateHostNames(int count) {
    return IntStream.range(0, count).mapToObj(number -> "no-such-node-" + number);
  }
}
