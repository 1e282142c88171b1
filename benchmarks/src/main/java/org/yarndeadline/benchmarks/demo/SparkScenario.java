package org.yarndeadline.benchmarks.demo;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.frameworks.spark.SleepStages;

/**
 * Spark jobs with dynamic allocation on the demo's cluster. A report runs alone, and then behind a
 * backfill whose last stage leaves most executors idle: once with a shuffle service, which lets the
 * backfill release them, and once without.
 */
final class SparkScenario {
  static final int NODE_MEMORY_MB = 3072;
  private static final int AM_MEMORY_MB = 1024;
  private static final int EXECUTOR_MEMORY_MB = 2048;
  private static final int EXECUTOR_CORES = 2;

  /** Shorter than Spark's default, so that the check takes less time. */
  private static final int IDLE_TIMEOUT_SECONDS = 20;

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** A program: pairs of a stage's task count and the seconds of each task. */
  record Program(String name, List<Integer> stageValues, @Nullable Integer deadlineSeconds) {}

  private static final Program REPORT = new Program("report", List.of(6, 20, 2, 5), 80);
  private static final Program BACKFILL = new Program("backfill", List.of(12, 20, 1, 70), null);

  /** One job that has ended on the real cluster. */
  record RealJob(
      String label,
      Program program,
      boolean hasShuffleService,
      double submitSeconds,
      double turnaroundSeconds) {
    /** Returns the job as its program defines it, with no measurement but its submit time. */
    TraceJob toTraceJob() {
      List<Stage> stages = new ArrayList<>();
      List<Integer> values = program.stageValues();
      for (int index = 0; index < values.size(); index += 2) {
        stages.add(
            Stage.of(
                values.get(index), values.get(index + 1), EXECUTOR_MEMORY_MB / EXECUTOR_CORES));
      }
      var executors =
          new Executors(
              EXECUTOR_CORES,
              0,
              Executors.UNLIMITED,
              1,
              (double) IDLE_TIMEOUT_SECONDS,
              hasShuffleService);
      return new TraceJob(
          submitSeconds,
          new JobStructure(
              JobKind.SPARK_DYNAMIC,
              List.of(new Dag(0, stages)),
              executors,
              0,
              0,
              AM_MEMORY_MB,
              JobRole.BATCH),
          program.name(),
          "user",
          "default",
          program.deadlineSeconds() == null ? null : (double) program.deadlineSeconds());
    }
  }

  private record SubmittedApp(String label, Program program, RMApp app, Process client) {}

  private final MiniCluster cluster;
  private final SparkInstallation spark;
  private final Path directory;
  private final PrintWriter out;
  private final List<RealJob> jobs = new ArrayList<>();

  /** The event logs and the clients' output are written to {@code directory}. */
  SparkScenario(MiniCluster cluster, SparkInstallation spark, Path directory, PrintWriter out) {
    this.cluster = cluster;
    this.spark = spark;
    this.directory = directory;
    this.out = out;
  }

  /** Runs the jobs, and returns them in the order of their submission. */
  List<RealJob> runJobs() throws IOException, InterruptedException {
    Files.createDirectories(getEventLogDirectory());
    List<String> shuffleSettings = spark.startShuffleService(getClientLog());
    awaitEnd(submitJob("report, alone", REPORT, shuffleSettings), /* hasShuffleService= */ true);
    for (boolean hasShuffleService : List.of(true, false)) {
      List<String> settings = hasShuffleService ? shuffleSettings : List.of();
      String suffix = hasShuffleService ? ", shuffle service" : ", no shuffle service";
      SubmittedApp backfill = submitJob("backfill" + suffix, BACKFILL, settings);
      long fullMb = AM_MEMORY_MB + (long) EXECUTOR_MEMORY_MB * LoopbackHosts.NAMES.size();
      waitUntil(
          () ->
              cluster
                      .getResourceManager()
                      .getResourceScheduler()
                      .getRootQueueMetrics()
                      .getAllocatedMB()
                  >= fullMb,
          backfill.client());
      SubmittedApp report = submitJob("report behind it" + suffix, REPORT, settings);
      awaitEnd(backfill, hasShuffleService);
      awaitEnd(report, hasShuffleService);
    }
    return List.copyOf(jobs);
  }

  Path getEventLogDirectory() {
    return directory.resolve("spark-events");
  }

  private Path getClientLog() {
    return directory.resolve("spark-clients.log");
  }

  private SubmittedApp submitJob(String label, Program program, List<String> shuffleSettings)
      throws IOException, InterruptedException {
    List<String> settings = new ArrayList<>(shuffleSettings);
    settings.addAll(
        List.of(
            "spark.app.name=" + program.name(),
            "spark.dynamicAllocation.enabled=true",
            SparkDefaults.IDLE_TIMEOUT_KEY + "=" + IDLE_TIMEOUT_SECONDS + "s",
            "spark.executor.cores=" + EXECUTOR_CORES,
            "spark.executor.memoryOverhead=1536m",
            "spark.eventLog.enabled=true",
            "spark.eventLog.dir=" + getEventLogDirectory().toUri()));
    if (program.deadlineSeconds() != null) {
      settings.add("spark.yarn.tags=deadline=" + program.deadlineSeconds() + "s");
    }
    Map<ApplicationId, RMApp> apps = cluster.getResourceManager().getRMContext().getRMApps();
    int earlierCount = apps.size();
    Process client =
        spark.submitJob(
            SleepStages.class,
            settings,
            program.stageValues().stream().map(String::valueOf).toList(),
            getClientLog());
    waitUntil(() -> apps.size() > earlierCount, client);
    out.println("Submitted " + label);
    return new SubmittedApp(
        label, program, requireNonNull(apps.get(Collections.max(apps.keySet()))), client);
  }

  private void awaitEnd(SubmittedApp job, boolean hasShuffleService)
      throws IOException, InterruptedException {
    RMApp app = job.app();
    if (job.client().waitFor() != 0) {
      throw new IOException(job.label() + " failed: " + app.getDiagnostics());
    }
    jobs.add(
        new RealJob(
            job.label(),
            job.program(),
            hasShuffleService,
            app.getSubmitTime() / 1000.0,
            (app.getFinishTime() - app.getSubmitTime()) / 1000.0));
  }

  private void waitUntil(BooleanSupplier condition, Process client)
      throws IOException, InterruptedException {
    while (!condition.getAsBoolean()) {
      if (!client.isAlive()) {
        throw new IOException(
            "spark-submit ended early: "
                + StringUtils.right(Files.readString(getClientLog()), 500));
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
