package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.test.MetricsAsserts;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerHealth;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Tests CapacityScheduler's web pages, REST endpoints and metrics, on one loaded ResourceManager.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MonitoringTest {
  private TestCluster cluster;
  private TestJob job;
  private String blacklistedNodeId;

  @BeforeAll
  void startCluster() throws Exception {
    cluster =
        new TestCluster(
            "mockrm.webapp.enabled=true",
            "yarn.is.minicluster=true",
            "yarn.resourcemanager.webapp.address=127.0.0.1:0",
            "yarn.resourcemanager.bind-host=127.0.0.1");
    cluster.addNode(1, 4);
    job = cluster.startJob(cluster.newJob("deadline=10m"));
    blacklistedNodeId = cluster.addNode(1, 4).getNodeId().toString();
    job.addToBlacklist(NodeId.fromString(blacklistedNodeId).getHost());
    job.requestContainers(10, 1);
    cluster.runFor(2);
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @Test
  void schedulerEndpointAndPageShowQueues() throws Exception {
    assertThat(fetchBody("/ws/v1/cluster/scheduler"))
        .contains("capacityScheduler", "\"queuePath\":\"root.default\"", "\"numContainers\":4");
    assertThat(fetchBody("/cluster/scheduler")).contains("Application Queues", "default");
  }

  @Test
  void healthAndMetricsCountTheAllocations() {
    SchedulerHealth health = cluster.getCapacityScheduler().getSchedulerHealth();
    assertThat(health.getAggregateAllocationCount()).isEqualTo(4);
    assertThat(health.getLastAllocationDetails().getContainerId())
        .isEqualTo(job.getAllocatedContainers().get(2).getId());
    MetricsAsserts.getMetrics(
        DefaultMetricsSystem.instance().getSource("CapacitySchedulerMetrics"), true);
    assertThat(CapacitySchedulerMetrics.getMetrics().getNumOfAllocates()).isEqualTo(4);
  }

  @Test
  void activitiesEndpointsReportRejectionReasonPerNode() throws Exception {
    String id = job.getApp().getApplicationId().toString();
    assertThat(fetchBody("/ws/v1/cluster/scheduler/activities?nodeId=" + blacklistedNodeId))
        .contains("root.default", id, "Node is blacklisted");
    assertThat(fetchBody("/ws/v1/cluster/scheduler/app-activities/" + id))
        .contains(blacklistedNodeId, "Node is blacklisted", "does not have sufficient resource");
    assertThat(fetchBody("/ws/v1/cluster/scheduler/bulk-activities?activitiesCount=5"))
        .contains("Node is blacklisted", "does not have sufficient resource");
  }

  private String fetchBody(String path) throws Exception {
    URI uri =
        URI.create(
            "http://"
                + cluster.getResourceManager().getConfig().get(YarnConfiguration.RM_WEBAPP_ADDRESS)
                + path);
    HttpRequest request =
        HttpRequest.newBuilder(uri)
            .header("Accept", "application/json")
            .timeout(Duration.ofMinutes(2))
            .build();
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
