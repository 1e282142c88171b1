package org.yarndeadline.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/**
 * Base class for tests that each start one cluster. A test fails if the scheduler records an
 * exception.
 */
public abstract class ClusterTestBase {
  protected TestCluster cluster;

  /**
   * Creates a cluster with {@code settings} and the queues {@code default} and {@code etl}, each
   * with 50% capacity.
   */
  protected static TestCluster createUserLimitedTwoQueueCluster(String... settings) {
    return new TestCluster(
        mergeSettings(
            settings,
            "root.queues=default,etl",
            "root.default.capacity=50",
            "root.etl.capacity=50"));
  }

  /**
   * Creates a cluster with the queues {@code default} and {@code etl}, each with 50% capacity and
   * an unlimited user-limit-factor.
   */
  protected static TestCluster createTwoQueueCluster(String... settings) {
    return createUserLimitedTwoQueueCluster(
        mergeSettings(
            settings, "root.default.user-limit-factor=-1", "root.etl.user-limit-factor=-1"));
  }

  /** Returns {@code defaults} followed by {@code overrides}, which therefore take precedence. */
  protected static String[] mergeSettings(String[] overrides, String... defaults) {
    return Stream.concat(Stream.of(defaults), Stream.of(overrides)).toArray(String[]::new);
  }

  @AfterEach
  protected void stopCluster() {
    try (TestCluster started = cluster) {
      assertThat(started.getScheduler().getCounters().getExceptionCount())
          .as("scheduler exceptions")
          .isZero();
    }
  }

  /**
   * Requests 1,000 containers for {@code job} and asserts that the cluster is full. Returns {@code
   * job}.
   */
  protected TestJob fillCluster(TestJob job) throws Exception {
    job.requestContainers(1000, 1);
    cluster.runFor(2);
    assertThat(cluster.getFreeGb()).isZero();
    return job;
  }

  protected long getUsedGb(String queue) {
    return cluster.getCapacityScheduler().getQueue(queue).getUsedResources().getMemorySize()
        / TestCluster.GB;
  }
}
