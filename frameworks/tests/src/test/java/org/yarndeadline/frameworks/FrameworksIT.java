package org.yarndeadline.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.tez.client.TezClient;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.client.DAGClient;
import org.apache.tez.dag.api.client.DAGStatus;
import org.apache.tez.runtime.library.processor.SleepProcessor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.mozilla.javascript.Context;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.demo.MiniCluster;
import org.yarndeadline.benchmarks.demo.SchedulerChoice;
import org.yarndeadline.benchmarks.demo.SparkInstallation;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.frameworks.spark.SumOfSquares;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;

/** Unchanged Spark, Tez and MapReduce clients and AMs, on a real cluster. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class FrameworksIT {
  private static final Path HOME = Path.of(System.getProperty("yarndeadline.home"));
  private static final Duration DEADLINE = Duration.ofMinutes(20);
  private static final String TAG = "deadline=20m";
  private static final String FAILING_HOST = "h3";

  /** Short-lived JVMs on few cores. Tez sets the heap itself. */
  private static final String JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static MiniCluster cluster;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        new MiniCluster(
            HOME.resolve("conf"),
            SchedulerChoice.DEADLINE,
            Map.of("yarn.scheduler.deadline.root.default.preemption", "true"));
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @AfterEach
  void assertNoSchedulerExceptions() {
    assertThat(getScheduler().getCounters().getExceptionCount()).isZero();
  }

  @Test
  void aSparkJobRunsWithItsDeadline(@TempDir Path tempDirectory) throws Exception {
    Path log = tempDirectory.resolve("spark-submit.log");
    Process submit =
        submitSparkJob(
            log, List.of("spark.yarn.tags=" + TAG, "spark.executor.instances=2"), "/squares");
    try {
      assertDeadlineIsApplied("SPARK", submit::isAlive);
      assertThat(submit.waitFor()).isZero();
    } finally {
      submit.destroyForcibly();
      System.out.println(Files.readString(log));
    }

    assertOutputContainsSum("/squares");
  }

  @Test
  void sparkJobOnFullClusterMeetsDeadlineWithPreemption(@TempDir Path tempDirectory)
      throws Exception {
    Path releaseFile = tempDirectory.resolve("release");
    Path blockerLog = tempDirectory.resolve("hog.log");
    Path urgentLog = tempDirectory.resolve("urgent.log");
    List<Process> clients = new ArrayList<>();
    try {
      Process blockerClient =
          submitSparkJob(
              blockerLog, buildDynamicAllocationSettings("hog"), "/hog", releaseFile.toString());
      clients.add(blockerClient);
      // Waits for its AM and one executor per node, after which no node can fit another executor.
      while (getScheduler().getRootQueueMetrics().getAllocatedMB() < 7 * 1024) {
        assertThat(blockerClient.isAlive()).as("the blocking job is running").isTrue();
        Thread.sleep(200);
      }
      Process urgentClient =
          submitSparkJob(
              urgentLog,
              buildDynamicAllocationSettings("urgent", "spark.yarn.tags=deadline=4m"),
              "/urgent");
      clients.add(urgentClient);
      assertThat(urgentClient.waitFor(5, TimeUnit.MINUTES)).as("the urgent job ended").isTrue();
      assertThat(urgentClient.exitValue()).isZero();

      RMApp urgent = findAppByName("urgent");
      Duration elapsed = Duration.ofMillis(urgent.getFinishTime() - urgent.getSubmitTime());
      int preemptedCount = findAppByName("hog").getRMAppMetrics().getNumNonAMContainersPreempted();
      System.out.println(
          "The urgent job took " + elapsed + ", and " + preemptedCount + " executor(s)");
      assertThat(elapsed).isBetween(Duration.ZERO, Duration.ofMinutes(4));
      assertThat(preemptedCount).isPositive();
      Files.createFile(releaseFile);
      assertThat(blockerClient.waitFor()).isZero();
    } finally {
      clients.forEach(Process::destroyForcibly);
      for (Path log : List.of(blockerLog, urgentLog)) {
        System.out.println(Files.exists(log) ? Files.readString(log) : "");
      }
    }
    assertOutputContainsSum("/urgent");
    assertOutputContainsSum("/hog");
  }

  /** Dynamic allocation, with executors of 2 GB. */
  private static List<String> buildDynamicAllocationSettings(String name, String... extraSettings) {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "spark.app.name=" + name,
                "spark.dynamicAllocation.enabled=true",
                "spark.executor.memoryOverhead=1536m"));
    settings.addAll(List.of(extraSettings));
    return settings;
  }

  private static RMApp findAppByName(String name) {
    return cluster.getResourceManager().getRMContext().getRMApps().values().stream()
        .filter(app -> app.getName().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static void assertOutputContainsSum(String outputDirectory) throws IOException {
    try (FSDataInputStream sum =
        cluster.getHdfs().open(toHadoopPath(outputDirectory + "/part-00000"))) {
      assertThat(new String(sum.readAllBytes(), UTF_8)).isEqualTo("333833500\n");
    }
  }

  @Test
  void aTezJobRunsWithItsDeadline() throws Exception {
    TezConfiguration conf = new TezConfiguration(cluster.getConfiguration());
    conf.set(TezConfiguration.TEZ_APPLICATION_TAGS, TAG);
    conf.setBoolean(TezConfiguration.TEZ_IGNORE_LIB_URIS, true);
    conf.setBoolean(TezConfiguration.TEZ_USE_CLUSTER_HADOOP_LIBS, true);
    conf.setBoolean(TezConfiguration.TEZ_AM_WEBSERVICE_ENABLE, false);
    conf.set(TezConfiguration.TEZ_TASK_LAUNCH_CMD_OPTS, JVM_OPTIONS);
    // The cluster's agent keeps the AM's servers on loopback.
    conf.set(
        TezConfiguration.TEZ_AM_LAUNCH_CMD_OPTS,
        JVM_OPTIONS + " " + conf.get(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS));
    ProcessorDescriptor sleep =
        ProcessorDescriptor.create(SleepProcessor.class.getName())
            .setUserPayload(new SleepProcessor.SleepProcessorConfig(3_000).toUserPayload());

    TezClient tez = TezClient.create("sleep", conf, false);
    tez.start();
    try (DAGClient dag =
        tez.submitDAG(DAG.create("sleep").addVertex(Vertex.create("sleep", sleep, 3)))) {
      assertDeadlineIsApplied("TEZ", () -> true);
      assertThat(dag.waitForCompletion().getState()).isEqualTo(DAGStatus.State.SUCCEEDED);
    } finally {
      tez.stop();
    }
  }

  @Test
  void fastMapperFailuresDoNotIncreaseNodeSpeed() throws Exception {
    try (OutputStream lines = cluster.getHdfs().create(toHadoopPath("/lines"))) {
      lines.write("one map\n".repeat(10).getBytes(UTF_8));
    }
    Job job = Job.getInstance(cluster.getConfiguration(), "fails on one node");
    job.setMapperClass(HostFailureMapper.class);
    job.setMaxMapAttempts(8);
    job.setNumReduceTasks(0);
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.addInputPath(job, toHadoopPath("/lines"));
    job.setOutputFormatClass(NullOutputFormat.class);

    assertThat(job.waitForCompletion(false)).isTrue();

    assertThat(job.getCounters().findCounter(JobCounter.NUM_FAILED_MAPS).getValue()).isPositive();
    List<Node> nodes = getScheduler().getReporter().getForecast().nodes().get(Partition.DEFAULT);
    System.out.println(nodes);
    assertThat(nodes)
        .filteredOn(node -> node.host().equals(FAILING_HOST))
        .singleElement()
        .satisfies(node -> assertThat(node.pace().speed()).isLessThanOrEqualTo(1));
  }

  /** Throws on {@code FAILING_HOST}, and sleeps on the other hosts. */
  public static final class HostFailureMapper extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      if (FAILING_HOST.equals(System.getenv("NM_HOST"))) {
        throw new IOException("this node's disk is broken");
      }
      // A failure is then about twice as quick as a success, just as a fast node would be.
      Thread.sleep(ManagementFactory.getRuntimeMXBean().getUptime());
    }
  }

  /**
   * Waits until the job has a container in addition to its AM, then checks the deadline that the
   * scheduler reports.
   */
  private static void assertDeadlineIsApplied(String type, BooleanSupplier clientIsAlive)
      throws InterruptedException {
    while (true) {
      assertThat(clientIsAlive.getAsBoolean()).as("the client is running").isTrue();
      for (RMApp app : cluster.getResourceManager().getRMContext().getRMApps().values()) {
        if (app.getApplicationType().equals(type) && app.getApplicationTags().contains(TAG)) {
          assertThat(app.getFinishTime()).as(app.getDiagnostics().toString()).isZero();
          JobForecast job =
              getScheduler()
                  .getReporter()
                  .getForecast()
                  .jobs()
                  .get(app.getApplicationId().toString());
          if (job != null && job.usedMb() > 1024) {
            assertThat(job.details().deadline().atMs())
                .isEqualTo(app.getSubmitTime() + DEADLINE.toMillis());
            return;
          }
        }
      }
      Thread.sleep(200);
    }
  }

  private static Process submitSparkJob(Path log, List<String> settings, String... args)
      throws IOException {
    return new SparkInstallation(HOME.resolve("frameworks/spark-home/target"), cluster)
        .submitJob(SumOfSquares.class, settings, List.of(args), log);
  }

  private static org.apache.hadoop.fs.Path toHadoopPath(String path) {
    return new org.apache.hadoop.fs.Path(path);
  }

  private static DeadlineScheduler getScheduler() {
    return (DeadlineScheduler) cluster.getResourceManager().getResourceScheduler();
  }
}
