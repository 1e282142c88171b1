package org.yarndeadline;

import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.yarndeadline.plan.Schedule;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.DynamicExecutors;
import org.yarndeadline.testing.TestJob;

/** Base class for tests of Spark jobs in two queues, on nodes that fit twenty 4 GB executors. */
abstract class SparkSiteTestBase extends ClusterTestBase {
  static final String PREEMPTION = "deadline.preemption=true";

  AmDriver driver;

  /** With {@code nodeGb} = 21, each of the four nodes also fits an AM. */
  void startCluster(int nodeGb, String... settings) throws Exception {
    cluster = createTwoQueueCluster(settings);
    cluster.addNodes(4, nodeGb);
    driver = new AmDriver(cluster);
  }

  MockRMAppSubmissionData.Builder createSparkJob(String... tags) throws Exception {
    return cluster.newJob(tags).withAppType("SPARK").withAppName("nightly load");
  }

  /** Submits a job that takes every executor that it can, and does not end. */
  TestJob submitLargeJob(MockRMAppSubmissionData.Builder job) throws Exception {
    return driver.submit(
        job.withUser("bob").withAppName("pyspark-shell"),
        AmDriver.createTaskScript(50, 4, 1_000_000));
  }

  /** Submits a job whose standalone runtime is about 100 s. */
  TestJob submitEtl(MockRMAppSubmissionData.Builder job) throws Exception {
    return driver.submit(job, new DynamicExecutors(4, 15, 60, 30, 5));
  }

  static int countLostContainers(TestJob job) {
    return job.getAllocatedContainers().size() - job.getRunningContainers().size();
  }

  Schedule getSchedule() {
    return cluster.getScheduler().getReporter().getForecast().plans().getFirst().schedule();
  }
}
