package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.ClusterExport;
import org.yarndeadline.benchmarks.trace.QueuesReader;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.cli.RmWebServices;

/** Replays data exported from the REST API of a real ResourceManager, for each scheduler. */
class LiveResourceManagerIT {
  @TempDir private Path tempDirectory;

  @ParameterizedTest
  @ValueSource(
      classes = {
        CapacityScheduler.class,
        FairScheduler.class,
        FifoScheduler.class,
        DeadlineScheduler.class
      })
  void exportsAndReplaysJobsNodesAndQueues(Class<?> scheduler) throws Exception {
    String address = "127.0.0.1:" + NetUtils.getFreeSocketPort();
    Path exportDirectory = tempDirectory.resolve("site");
    Path jobs = tempDirectory.resolve("jobs.csv");
    MockRM rm = new MockRM(createConfiguration(scheduler, address));
    try {
      GenericTestUtils.setRootLogLevel(Level.WARN);
      rm.start();
      MockNM node = rm.registerNode("127.0.0.1:1234", 32_768, 32);
      rm.registerNode("127.0.0.2:1234", 16_384, 32);
      runJob(rm, node);
      // A mock node's heartbeat has no utilization, and Hadoop cannot list a node without one.
      rm.getResourceScheduler()
          .getSchedulerNode(node.getNodeId())
          .setNodeUtilization(ResourceUtilization.newInstance(0, 0, 0));
      new ClusterExport(exportDirectory).download(new RmWebServices(null, address));
    } finally {
      rm.stop();
    }

    String output =
        CompareCommandTest.runCommand(
            "--workload=" + exportDirectory, "--scheduler=current,deadline", "--jobs-csv=" + jobs);

    boolean hasQueues = scheduler != FifoScheduler.class;
    assertThat(output)
        .contains(
            "2 nodes of 24 GB",
            "misses 0 of 1 deadlines",
            hasQueues ? "root.etl 75%" : "root.default 100%");
    assertThat(jobs)
        .content()
        .contains("rollup,ann,root." + (hasQueues ? "etl" : "default"), "deadline=600s");
    assertThat(output.contains("could not"))
        .as("a notice of unread settings")
        .isEqualTo(scheduler == CapacityScheduler.class || scheduler == FairScheduler.class);
    if (scheduler == DeadlineScheduler.class) {
      assertThat(QueuesReader.read(exportDirectory, 1024).settings())
          .containsEntry(QueuePlan.PREFIX + "root.etl.disable_preemption", "true");
      assertThat(
              CompareCommandTest.runCommand(
                  "--workload=" + tempDirectory.resolve("history.json.outcomes"),
                  "--scheduler=current,deadline"))
          .contains("misses 0 of 1 deadlines");
    }
  }

  private static void runJob(MockRM rm, MockNM node) throws Exception {
    RMApp app =
        MockRMAppSubmitter.submit(
            rm,
            MockRMAppSubmissionData.Builder.createWithMemory(2048, rm)
                .withAppName("rollup")
                .withUser("ann")
                .withQueue("etl")
                .withApplicationTags(Set.of("deadline=10m"))
                .build());
    MockAM am = MockRM.launchAndRegisterAM(app, rm, node);
    // Runs for over one second, so that memorySeconds is nonzero.
    Thread.sleep(1_100);
    MockRM.finishAMAndVerifyAppState(app, rm, node, am);
    rm.drainEvents();
  }

  private YarnConfiguration createConfiguration(Class<?> scheduler, String address)
      throws IOException {
    Path allocations =
        Files.writeString(
            tempDirectory.resolve("fair.xml"),
            "<allocations><queue name='etl'><weight>3</weight></queue><queue name='default'/></allocations>");
    var conf = new YarnConfiguration();
    Map.of(
            YarnConfiguration.RM_SCHEDULER,
            scheduler.getName(),
            YarnConfiguration.RM_HOSTNAME,
            "127.0.0.1",
            YarnConfiguration.RM_WEBAPP_ADDRESS,
            address,
            "mockrm.webapp.enabled",
            "true",
            "yarn.scheduler.fair.allocation.file",
            allocations.toString(),
            "yarn.scheduler.deadline.history.path",
            tempDirectory.resolve("history.json").toUri().toString(),
            SchedulerUnderTest.ASYNC_SCHEDULING_KEY,
            "false",
            QueuePlan.PREFIX + "root.queues",
            "etl,default",
            QueuePlan.PREFIX + "root.etl.capacity",
            "75",
            QueuePlan.PREFIX + "root.default.capacity",
            "25")
        .forEach(conf::set);
    conf.setBoolean(QueuePlan.PREFIX + "root.etl.disable_preemption", true);
    return conf;
  }
}
