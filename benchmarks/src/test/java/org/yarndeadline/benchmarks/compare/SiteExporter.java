package org.yarndeadline.benchmarks.compare;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.sim.HeartbeatMode;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.settings.SettingKeys;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/**
 * Simulates a site whose scheduler is in watch mode, and writes what an operator could collect from
 * it. The record of outcomes is the scheduler's own, but YARN meters memory-seconds by the wall
 * clock, so those are sampled here.
 */
final class SiteExporter implements Observer {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Workload workload;
  private final Map<Integer, Long> mbSecondsByApplication = new HashMap<>();
  private final Map<Integer, Outcome> outcomesByApplication = new TreeMap<>();
  private final Map<Integer, List<ObjectNode>> eventsByJobNumber = new HashMap<>();
  private DeadlineScheduler lastScheduler;
  private List<JobOutcome> results = List.of();

  private SiteExporter(Workload workload) {
    this.workload = workload;
  }

  /**
   * Runs {@code workload}, and writes the directories {@code export}, {@code outcomes} and {@code
   * events} in {@code directory}.
   */
  static void export(Workload workload, Path directory) throws IOException {
    var exporter = new SiteExporter(workload);
    exporter.results =
        SchedulerUnderTest.DEADLINE.run(
            workload,
            Map.of(SettingKeys.PREFIX + "mode", "watch"),
            HeartbeatMode.SAMPLES_ONLY,
            exporter);
    exporter.writeExport(Files.createDirectories(directory.resolve("export")));
    exporter.writeOutcomes(Files.createDirectories(directory.resolve("outcomes")));
    exporter.writeEventLogs(Files.createDirectories(directory.resolve("events")));
  }

  @Override
  public void onTick(double seconds, VirtualResourceManager rm) {
    var scheduler = (DeadlineScheduler) rm.getScheduler();
    scheduler
        .getSchedulerApplications()
        .forEach((id, application) -> {
          if (application.getCurrentAppAttempt() != null) {
            mbSecondsByApplication.merge(
                id.getId(),
                application.getCurrentAppAttempt().getCurrentConsumption().getMemorySize(),
                Long::sum);
          }
        });
    lastScheduler = scheduler;
    if (Math.round(seconds) % 60 == 0) {
      collectOutcomes();
    }
  }

  private void collectOutcomes() {
    for (Outcome outcome : lastScheduler.getReporter().getOutcomeLog().getRecentJobs()) {
      outcomesByApplication.put(ApplicationId.fromString(outcome.id()).getId(), outcome);
    }
  }

  @Override
  public void onStageSubmitted(Job job, int stage, double seconds) {
    List<Integer> parents = new ArrayList<>();
    int firstStage = 0;
    for (Dag dag : job.structure().dags()) {
      if (stage >= firstStage && stage < firstStage + dag.stages().size()) {
        int offset = firstStage;
        dag.dependencies()
            .get(stage - offset)
            .dataParents()
            .forEach(parent -> parents.add(offset + parent));
        ObjectNode info =
            addEvent(job, "SparkListenerStageSubmitted")
                .putObject("Stage Info")
                .put("Stage ID", stage)
                .put("Submission Time", toEpochMs(seconds))
                .putPOJO("Parent IDs", parents);
        info.putArray("RDD Info")
            .addObject()
            .put("RDD ID", stage)
            .putObject("Storage Level")
            .put("Use Memory", dag.stages().get(stage - offset).cachesOutput());
      }
      firstStage += dag.stages().size();
    }
  }

  @Override
  public void onTaskCompleted(
      Job job, int stage, int task, double startSeconds, double endSeconds) {
    ObjectNode event = addEvent(job, "SparkListenerTaskEnd").put("Stage ID", stage);
    event.putObject("Task End Reason").put("Reason", "Success");
    event
        .putObject("Task Info")
        .put("Index", task)
        .put("Launch Time", toEpochMs(startSeconds))
        .put("Finish Time", toEpochMs(endSeconds));
  }

  private void writeExport(Path directory) throws IOException {
    ObjectNode apps = JSON.createObjectNode();
    ArrayNode list = apps.putObject("apps").putArray("app");
    for (JobOutcome result : results) {
      Job job = result.job();
      list.addObject()
          .put("id", formatId(result))
          .put("name", job.name())
          .put("user", job.user())
          .put("queue", job.queue())
          .put("state", "FINISHED")
          .put("finalStatus", job.structure().role() == JobRole.FAILED_RUN ? "FAILED" : "SUCCEEDED")
          .put("applicationType", job.structure().kind().getApplicationType())
          .put("applicationTags", String.join(",", job.buildTags()))
          .put("startedTime", toEpochMs(result.submitSeconds()))
          .put("launchTime", toEpochMs(result.amStartSeconds()))
          .put("finishedTime", toEpochMs(result.finishSeconds()))
          .put("memorySeconds", mbSecondsByApplication.get(result.application()));
    }
    JSON.writeValue(directory.resolve("apps.json").toFile(), apps);
    ObjectNode nodes = JSON.createObjectNode();
    ArrayNode nodeList = nodes.putObject("nodes").putArray("node");
    while (nodeList.size() < workload.cluster().nodes()) {
      nodeList
          .addObject()
          .put("usedMemoryMB", 0)
          .put("availMemoryMB", workload.cluster().nodeMemoryMb());
    }
    JSON.writeValue(directory.resolve("nodes.json").toFile(), nodes);
    var conf = new Configuration(/* loadDefaults= */ false);
    workload.queues().settings().forEach(conf::set);
    try (var out = Files.newBufferedWriter(directory.resolve("capacity-scheduler.xml"))) {
      conf.writeXml(out);
    }
  }

  private void writeOutcomes(Path directory) throws IOException {
    collectOutcomes();
    List<String> lines = new ArrayList<>();
    outcomesByApplication.forEach((application, outcome) ->
        lines.add(
            JSON.<ObjectNode>valueToTree(outcome)
                .put("memorySeconds", mbSecondsByApplication.get(application))
                .toString()));
    Files.write(directory.resolve("part-0.jsonl"), lines);
  }

  private void writeEventLogs(Path directory) throws IOException {
    for (JobOutcome result : results) {
      Job job = result.job();
      JobStructure structure = job.structure();
      if (!structure.kind().getApplicationType().equals("SPARK")) {
        continue;
      }
      boolean isDynamic = structure.kind() == JobKind.SPARK_DYNAMIC;
      ObjectNode properties =
          addEvent(job, "SparkListenerEnvironmentUpdate")
              .putObject("Spark Properties")
              .put("spark.submit.deployMode", "cluster")
              .put("spark.shuffle.service.enabled", "true")
              .put("spark.dynamicAllocation.enabled", String.valueOf(isDynamic))
              .put("spark.executor.cores", String.valueOf(structure.executors().slots()))
              .put("spark.executor.memory", structure.getExecutorMemoryMb() + "m")
              .put("spark.executor.memoryOverhead", "0");
      if (structure.executors().max() != Executors.UNLIMITED) {
        properties.put(
            isDynamic ? SparkDefaults.MAX_EXECUTORS_KEY : "spark.executor.instances",
            String.valueOf(structure.executors().max()));
      }
      addEvent(job, "SparkListenerApplicationStart")
          .put("App ID", formatId(result))
          .put("Timestamp", toEpochMs(result.amStartSeconds()));
      addEvent(job, "SparkListenerApplicationEnd")
          .put("Timestamp", toEpochMs(result.finishSeconds()));
      Files.write(
          directory.resolve(formatId(result)),
          eventsByJobNumber.get(job.number()).stream().map(ObjectNode::toString).toList());
    }
  }

  private ObjectNode addEvent(Job job, String type) {
    ObjectNode event = JSON.createObjectNode().put("Event", type);
    eventsByJobNumber.computeIfAbsent(job.number(), _ -> new ArrayList<>()).add(event);
    return event;
  }

  private static String formatId(JobOutcome result) {
    return ApplicationId.newInstance(1, result.application()).toString();
  }

  private static long toEpochMs(double seconds) {
    return Workload.START.toEpochMilli() + Math.round(1000 * seconds);
  }
}
