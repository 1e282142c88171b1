package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.QueuesReader;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** Runs word counts or Spark jobs on the demo's cluster, and the same jobs in the simulator. */
@Command(
    name = "check-simulator",
    description = "Runs a few jobs for real and in the simulator, and prints the difference.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CheckSimulatorCommand implements Callable<Integer> {
  /** Maps are long, so that starting JVMs on a small machine is a small part of the time. */
  private static final Scenario SCENARIO =
      new Scenario(2, 12, 6, Duration.ofSeconds(30), Duration.ofSeconds(120));

  // Container launch and teardown time, which a map's own timer excludes. The variation matters: if
  // a job's last maps all end at the same instant, other jobs take the released resources before it
  // requests a reduce.
  private static final double MIN_LAUNCH_SECONDS = 0.3;
  private static final double MAX_LAUNCH_SECONDS = 2.3;

  /**
   * A one-second difference can delay a job by a whole wave of maps, so one run is not
   * representative.
   */
  private static final int RUN_COUNT = 9;

  private static final List<String> ROW_LABELS =
      List.of("quicker batch job", "slower batch job", "urgent");

  /** A reduce's duration is almost entirely JVM startup. */
  private static final double REDUCE_SECONDS = 3;

  /** Reverts the demo's overrides, because the simulator models Hadoop's defaults. */
  static final Map<String, String> HADOOP_DEFAULTS =
      Map.of(
          YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
          "1000",
          MRJobConfig.MR_AM_TO_RM_HEARTBEAT_INTERVAL_MS,
          "1000",
          MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART,
          "0.05",
          "dfs.replication",
          "3");

  /** Three containers a host, as on the real cluster. */
  private static final ClusterSpec CLUSTER =
      ClusterSpec.of(LoopbackHosts.NAMES.size(), 3 * Stage.DEFAULT_MEMORY_MB);

  @ParentCommand private LogFile.Owner parentCommand;
  @Spec private CommandSpec spec;

  @Option(names = "--stock", description = "Use CapacityScheduler, not the deadline scheduler.")
  private boolean useCapacityScheduler;

  @Option(
      names = "--spark",
      paramLabel = "SPARK_HOME",
      description =
          "Run Spark jobs with this Spark, with and without a shuffle service, and not word counts.")
  private @Nullable Path sparkHome;

  @Option(
      names = "--save",
      paramLabel = "FOLDER",
      description =
          "With --spark, keep the export and the event logs here, for compare --workload.")
  private @Nullable Path saveDirectory;

  @Override
  public Integer call() throws IOException, InterruptedException {
    LoopbackHosts.requireLinux();
    if (sparkHome != null && !Files.isDirectory(sparkHome.resolve("jars"))) {
      throw new InputException("--spark " + sparkHome + " has no directory named jars");
    }
    if (saveDirectory != null && (sparkHome == null || Files.exists(saveDirectory))) {
      throw new InputException("--save needs --spark, and a directory that does not exist yet");
    }
    PrintWriter out = spec.commandLine().getOut();
    parentCommand.getLogFile().captureAllOutput();
    out.println(
        "This takes about "
            + (sparkHome == null ? "four" : "seven")
            + " minutes. Hadoop's log: "
            + parentCommand.getLogFile().getPath());
    if (sparkHome == null) {
      checkWordCounts(out);
    } else {
      checkSpark(sparkHome, out);
    }
    return ExitCode.OK;
  }

  private void checkSpark(Path home, PrintWriter out) throws IOException, InterruptedException {
    Path directory =
        saveDirectory == null
            ? Files.createTempDirectory("yarn-deadline-")
            : saveDirectory.toAbsolutePath();
    try {
      new SparkCheck(getScheduler(), directory)
          .run(home, out)
          .forEach(table -> out.println(table.toText()));
    } finally {
      if (saveDirectory == null) {
        FileUtils.deleteDirectory(directory.toFile());
      }
    }
  }

  private SchedulerChoice getScheduler() {
    return useCapacityScheduler ? SchedulerChoice.CAPACITY : SchedulerChoice.DEADLINE;
  }

  private void checkWordCounts(PrintWriter out) throws IOException, InterruptedException {
    Path conf = MiniCluster.getBundledConfDirectory();
    List<JobResult> realResults = runOnMiniCluster(conf, new ProgressPrinter(out));
    List<List<Double>> simulated = new ArrayList<>();
    for (long seed = 1; seed <= RUN_COUNT; seed++) {
      List<JobOutcome> outcomes =
          (useCapacityScheduler ? SchedulerUnderTest.CAPACITY_FIFO : SchedulerUnderTest.DEADLINE)
              .run(buildWorkload(realResults, conf, seed), Map.of());
      simulated.add(orderByRow(outcomes.stream().map(JobOutcome::turnaroundSeconds).toList()));
    }

    List<Double> measured =
        orderByRow(realResults.stream().map(job -> toSeconds(job.getTurnaround())).toList());
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Job", "Real", "Simulated median", "Difference", "Range of " + RUN_COUNT + " runs"));
    for (int row = 0; row < ROW_LABELS.size(); row++) {
      int job = row;
      List<Double> runs = simulated.stream().map(run -> run.get(job)).sorted().toList();
      double median = runs.get(RUN_COUNT / 2);
      rows.add(
          List.of(
              ROW_LABELS.get(row),
              String.format(Locale.ROOT, "%.0f s", measured.get(row)),
              String.format(Locale.ROOT, "%.0f s", median),
              String.format(Locale.ROOT, "%+.0f%%", 100 * (median / measured.get(row) - 1)),
              String.format(Locale.ROOT, "%.0f to %.0f s", runs.getFirst(), runs.getLast())));
    }
    out.println(new Table("Turnaround", rows).toText());
  }

  /**
   * Sorts the batch jobs' turnarounds: the jobs are identical, and their order is a race between
   * their AMs.
   */
  private static List<Double> orderByRow(List<Double> turnarounds) {
    return Stream.concat(
            turnarounds.stream().limit(SCENARIO.batchJobs()).sorted(),
            Stream.of(turnarounds.getLast()))
        .toList();
  }

  private List<JobResult> runOnMiniCluster(Path conf, ProgressPrinter printer)
      throws IOException, InterruptedException {
    try (MiniCluster cluster = new MiniCluster(conf, getScheduler(), HADOOP_DEFAULTS)) {
      List<SubmittedJob> jobs = SCENARIO.submitJobs(cluster, new GeneratedText(), printer);
      return Scenario.awaitResults(jobs, printer);
    }
  }

  /**
   * Builds a workload that uses only the submit times of the real jobs, and no other measurement.
   */
  private static Workload buildWorkload(List<JobResult> realResults, Path conf, long seed) {
    var random = new RandomStream(seed, "launches");
    List<TraceJob> jobs = new ArrayList<>();
    for (JobResult job : realResults) {
      int maps = job.deadline().isPresent() ? SCENARIO.urgentMaps() : SCENARIO.batchMaps();
      var structure =
          new JobStructure(
              JobKind.MAPREDUCE,
              new Stage(
                  Stream.generate(() ->
                          toSeconds(SCENARIO.mapTime())
                              + random.nextDouble(MIN_LAUNCH_SECONDS, MAX_LAUNCH_SECONDS))
                      .limit(maps)
                      .toList(),
                  Stage.DEFAULT_MEMORY_MB),
              Stage.of(1, REDUCE_SECONDS, Stage.DEFAULT_MEMORY_MB),
              0,
              1);
      jobs.add(
          new TraceJob(
              toSeconds(Duration.between(realResults.get(0).submitted(), job.submitted())),
              structure,
              job.name(),
              "user",
              "default",
              job.deadline().map(CheckSimulatorCommand::toSeconds).orElse(null)));
    }
    return new WorkloadBuilder(
            new Trace("word counts", jobs, List.of(), List.of()),
            CLUSTER,
            QueuesReader.read(conf.resolve("capacity-scheduler.xml"), CLUSTER.getTotalMemoryMb()),
            org.yarndeadline.benchmarks.workload.Scenario.RECORDED,
            Variant.NO_HISTORY,
            seed)
        .build();
  }

  private static double toSeconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
