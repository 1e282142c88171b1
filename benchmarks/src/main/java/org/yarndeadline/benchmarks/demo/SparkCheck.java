package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.ClusterExport;
import org.yarndeadline.benchmarks.trace.Format;
import org.yarndeadline.benchmarks.trace.QueuesReader;
import org.yarndeadline.benchmarks.trace.RecordedJobs;
import org.yarndeadline.benchmarks.trace.SiteRuleApplier;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;
import org.yarndeadline.cli.RmWebServices;

/** Compares real Spark jobs with their simulation, and with the replay of their own records. */
final class SparkCheck {
  private static final ClusterSpec CLUSTER =
      ClusterSpec.of(LoopbackHosts.NAMES.size(), SparkScenario.NODE_MEMORY_MB).withRecordedSpeeds();

  private final Path conf = MiniCluster.getBundledConfDirectory();
  private final SchedulerChoice scheduler;
  private final Path directory;

  /** The cluster's export and the event logs are written to {@code directory}. */
  SparkCheck(SchedulerChoice scheduler, Path directory) {
    this.scheduler = scheduler;
    this.directory = directory;
  }

  /** Runs the jobs with the Spark in {@code sparkHome}, and returns the tables of results. */
  List<Table> run(Path sparkHome, PrintWriter out) throws IOException, InterruptedException {
    List<SparkScenario.RealJob> realJobs;
    var export = new ClusterExport(directory);
    Map<String, String> settings = new HashMap<>(CheckSimulatorCommand.HADOOP_DEFAULTS);
    settings.putAll(SparkInstallation.CLUSTER_SETTINGS);
    Path eventLogs;
    try (var cluster = new MiniCluster(conf, scheduler, settings);
        var spark = new SparkInstallation(sparkHome, cluster)) {
      var scenario = new SparkScenario(cluster, spark, directory, out);
      realJobs = scenario.runJobs();
      eventLogs = scenario.getEventLogDirectory();
      export.download(
          new RmWebServices(
              null, cluster.getConfiguration().get(YarnConfiguration.RM_WEBAPP_ADDRESS)));
    }
    List<JobOutcome> simulated =
        simulate(
            new Trace(
                "Spark jobs",
                realJobs.stream().map(SparkScenario.RealJob::toTraceJob).toList(),
                List.of(),
                List.of()));
    SequencedMap<Path, Format> sources =
        new LinkedHashMap<>(Map.of(export.getAppsFile(), Format.APPS));
    List<JobOutcome> fromExport = replay(sources);
    sources.put(eventLogs, Format.SPARK);
    List<JobOutcome> fromLogs = replay(sources);

    List<List<String>> turnarounds = new ArrayList<>();
    turnarounds.add(
        List.of("Job", "Real", "Simulated", "Replayed with event logs", "From the export alone"));
    List<List<String>> standaloneTimes = new ArrayList<>();
    standaloneTimes.add(List.of("Job", "Simulated", "With event logs", "From the export alone"));
    for (int index = 0; index < realJobs.size(); index++) {
      SparkScenario.RealJob real = realJobs.get(index);
      List<JobOutcome> outcomes =
          List.of(simulated.get(index), fromLogs.get(index), fromExport.get(index));
      turnarounds.add(
          Stream.concat(
                  Stream.of(real.label(), formatSeconds(real.turnaroundSeconds())),
                  outcomes.stream().map(outcome -> formatDifference(outcome, real)))
              .toList());
      standaloneTimes.add(
          Stream.concat(
                  Stream.of(real.label()),
                  outcomes.stream()
                      .map(outcome -> formatSeconds(outcome.job().standaloneSeconds())))
              .toList());
    }
    return List.of(
        new Table("Turnaround", turnarounds),
        new Table("Time on an idle cluster", standaloneTimes));
  }

  private List<JobOutcome> replay(SequencedMap<Path, Format> sources) throws IOException {
    return simulate(
        SiteRuleApplier.apply(RecordedJobs.read(sources).toTrace(CLUSTER), readQueues()));
  }

  private List<JobOutcome> simulate(Trace trace) throws IOException {
    Workload workload =
        new WorkloadBuilder(
                trace,
                CLUSTER,
                readQueues(),
                org.yarndeadline.benchmarks.workload.Scenario.RECORDED,
                Variant.BASE,
                1)
            .build();
    return (scheduler == SchedulerChoice.DEADLINE
            ? SchedulerUnderTest.DEADLINE
            : SchedulerUnderTest.CURRENT)
        .run(workload, Map.of());
  }

  private QueuePlan readQueues() {
    return QueuesReader.read(
        conf.resolve(YarnConfiguration.CS_CONFIGURATION_FILE), CLUSTER.getTotalMemoryMb());
  }

  private static String formatDifference(JobOutcome outcome, SparkScenario.RealJob real) {
    return String.format(
        Locale.ROOT,
        "%s (%+.0f%%)%s",
        formatSeconds(outcome.turnaroundSeconds()),
        100 * (outcome.turnaroundSeconds() / real.turnaroundSeconds() - 1),
        outcome.isLate() ? ", late" : "");
  }

  private static String formatSeconds(double seconds) {
    return String.format(Locale.ROOT, "%.0f s", seconds);
  }
}
