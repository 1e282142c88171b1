package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.hadoop.conf.Configuration;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/** Runs the compare command end to end on a cluster export and its queue configuration. */
class RecordedSiteTest {
  private static final long START_MS = 1_799_100_000_000L;

  @TempDir private Path tempDirectory;
  private final ArrayNode apps = JsonNodeFactory.instance.arrayNode();
  private String output;

  @ParameterizedTest
  @ValueSource(strings = {"current", "deadline"})
  void jobOnIdleClusterMatchesRecordedDurationAndMemory(String scheduler) throws IOException {
    var random = new SplittableRandom(7);
    long submitSeconds = 0;
    for (int job = 0; job < 24; job++) {
      long seconds = Math.round(40 * Math.pow(20, random.nextDouble()));
      double meanMb =
          job % 4 == 3 ? 512 * random.nextInt(1, 6) : 3_500 * Math.pow(12, random.nextDouble());
      addApp("job", submitSeconds, seconds, meanMb)
          .put("applicationType", List.of("SPARK", "MAPREDUCE", "TEZ").get(job % 3));
      submitSeconds += seconds + 100;
    }

    List<CSVRecord> rows = replayExport("--scheduler=" + scheduler, "--nodes=8");

    for (int job = 0; job < rows.size(); job++) {
      JsonNode app = apps.get(job);
      double seconds =
          (app.get("finishedTime").asLong() - app.get("startedTime").asLong()) / 1000.0;
      assertThat(
              parseNumericColumn(rows.get(job), "finish")
                  - parseNumericColumn(rows.get(job), "submit"))
          .as("%s", app)
          .isCloseTo(seconds, Percentage.withPercentage(10));
      assertThat(parseNumericColumn(rows.get(job), "gb_seconds"))
          .as("%s", app)
          .isCloseTo(app.get("memorySeconds").asDouble() / 1024, Percentage.withPercentage(10));
    }
  }

  @Test
  void skippedAndTruncatedJobsAreCountedWithReason() throws IOException {
    addApp("server", -20 * 86_400, 20 * 86_400 + 50, 4096);
    addApp("brief", 0, 100, 4096);
    addApp("unmetered", 0, 100, 0);
    addApp("hidden", 0, 100, 0).put("startedTime", 0).put("finishedTime", 0);

    assertThat(replayExport("--scheduler=current"))
        .extracting(row -> row.get("name"))
        .containsExactly("server", "brief");
    assertThat(output)
        .contains(
            "1 job(s) were left out, because YARN's ACLs",
            "memorySeconds is 0",
            "were cut",
            "deadlines were drawn");
  }

  @Test
  void rulesAssignDeadlinesAndPipelinesAreDetectedByName() throws IOException {
    for (int night = 0; night < 2; night++) {
      for (int stage = 0; stage < 2; stage++) {
        addApp(
            "oozie:action:T=spark:W=billing:A=step%d:ID=%d-oozie-W".formatted(stage, night),
            night * 3_600 + stage * 130,
            100,
            8192);
      }
    }
    Path queueConfig =
        writeQueueConfig(
            "root.queues=etl",
            "root.etl.capacity=100",
            "deadline.rules=all",
            "deadline.rule.all.name=oozie:*",
            "deadline.rule.all.deadline=5m");

    List<CSVRecord> rows = replayExport("--scheduler=deadline", "--queues=" + queueConfig);

    assertThat(rows)
        .extracting(row -> row.get("pipeline_run") + " " + row.get("deadline"))
        .containsExactly(
            "billing/1 300.00", "billing/1 300.00", "billing/2 3900.00", "billing/2 3900.00");
    assertThat(
            parseNumericColumn(rows.get(1), "submit") - parseNumericColumn(rows.get(0), "finish"))
        .isCloseTo(30, within(1.0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "root.a.capacity=1w; root.b.capacity=3w; root.b.auto-queue-creation-v2.enabled=true",
        "root.a.capacity=25; root.b.capacity=75; root.b.auto-create-child-queue.enabled=true; root.b.leaf-queue-template.capacity=50",
        "root.a.capacity=[memory=16Gi,vcores=8]; root.b.capacity=[memory=32Gi,vcores=8]; root.b.queues=ann; root.b.ann.capacity=[memory=16Gi,vcores=4]",
        "legacy-queue-mode.enabled=false; root.a.capacity=[memory=25%,vcores=1w]; root.b.capacity=3w; root.b.queues=ann; root.b.ann.capacity=[memory=16384,vcores=50%]",
        "root.a.capacity=50; root.b.capacity=50; root.b.queues=ann; root.b.ann.capacity=100; root.b.ann.state=STOPPED; root.a.maximum-allocation-mb=99999"
      })
  void anyValidQueueConfigurationPreservesJobQueues(String settings) throws IOException {
    addApp("one", 0, 60, 6144).put("queue", "a");
    addApp("two", 5, 60, 6144).put("queue", "root.b.ann");
    Path queueConfig =
        writeQueueConfig(
            ("root.queues=a,b; queue-mappings=u:ann:a; queue-mappings-override.enable=true; "
                    + settings)
                .split("; ", -1));

    assertThat(replayExport("--queues=" + queueConfig, "--nodes=4"))
        .hasSize(12)
        .extracting(row -> row.get("name") + " " + row.get("queue"))
        .containsOnly("one root.a", "two root.b.ann");
  }

  @Test
  void currentSchedulerUsesConfiguredOrderingPolicy() throws IOException {
    addApp("large", 0, 600, 60_000).put("applicationType", "MAPREDUCE");
    addApp("small", 20, 100, 12_000).put("applicationType", "MAPREDUCE");
    Path queueConfig =
        writeQueueConfig(
            "root.queues=etl",
            "root.etl.capacity=100",
            "root.etl.ordering-policy=fair",
            "maximum-am-resource-percent=1");

    List<CSVRecord> rows =
        replayExport("--queues=" + queueConfig, "--nodes=2", "--scheduler=current,capacity-fifo");

    assertThat(parseNumericColumn(rows.get(1), "finish"))
        .isLessThan(parseNumericColumn(rows.get(3), "finish") / 2);
  }

  @Test
  void waitForExecutorsIsNotReplayedAsWork() throws IOException {
    for (int run = 0; run < 5; run++) {
      long seconds = run == 2 ? 460 : 150;
      addApp("score-20270105" + run, 3600L * run, seconds, 2048 + 3e6 / seconds)
          .put("applicationTags", "deadline=6m");
    }

    List<CSVRecord> rows = replayExport("--scheduler=current,deadline", "--nodes=4");

    assertThat(rows)
        .allSatisfy(
            row -> assertThat(parseNumericColumn(row, "alone")).isCloseTo(150, within(5.0)));
    assertThat(output)
        .contains(
            "1 job(s) seem to have waited",
            "CapacityScheduler misses 0; the real cluster missed 1");
  }

  @Test
  void runningJobHoldsCapacityAndGivesTheClusterSize() throws IOException {
    addApp("server", 0, 600, 45_000)
        .put("state", "RUNNING")
        .put("finishedTime", 0)
        .put("elapsedTime", 600_000)
        .put("allocatedMB", 45_056)
        .put("clusterUsagePercentage", 91.67);
    addApp("report", 60, 100, 30_000).put("applicationTags", "deadline=5m");

    List<CSVRecord> rows = replayExport("--scheduler=current,deadline");

    assertThat(parseNumericColumn(rows.get(1), "lateness")).isPositive();
    assertThat(output)
        .contains(
            "1 job(s) were still running",
            "inferred from the memory that the jobs used: 3 nodes",
            "Workload: 1 jobs");
  }

  @Test
  void infeasibleDeadlineIsNamedAndLeftOutOfSizing() throws IOException {
    addApp("slow", 0, 600, 8192)
        .put("id", "application_1_0007")
        .put("applicationTags", "deadline=5m");
    addApp("quick", 0, 100, 8192).put("applicationTags", "deadline=5m");

    replayExport("--nodes=2", "--size-for=100%");

    assertThat(output)
        .contains("No cluster could meet 1 deadline(s)", "slow (application_1_0007) needs 10m")
        .doesNotContain("would need over", "quick (");
  }

  @Test
  void recordedPriorityOrdersTheJobs() throws IOException {
    addApp("low", 0, 600, 28_000).put("applicationType", "MAPREDUCE").put("priority", 0);
    ObjectNode high = addApp("high", 20, 100, 12_000).put("applicationType", "MAPREDUCE");
    String[] options = {"--scheduler=capacity-fifo", "--nodes=1", "--node-memory=20480"};
    double unprioritizedSeconds = parseNumericColumn(replayExport(options).get(1), "finish");
    high.put("priority", 5);

    assertThat(parseNumericColumn(replayExport(options).get(1), "finish"))
        .isLessThan(unprioritizedSeconds - 100);
  }

  @Test
  void fairAllocationFileConfiguresThePresentSchedulerAndTheOthers() throws IOException {
    addApp("one", 0, 100, 8192).put("applicationTags", "deadline=5m");
    Path allocations =
        Files.writeString(
            tempDirectory.resolve("pools.xml"),
            """
            <allocations>
              <queue name="etl"><weight>3</weight><maxRunningApps>1</maxRunningApps></queue>
              <queue name="default"><aclSubmitApps>nobody</aclSubmitApps></queue>
              <queuePlacementPolicy><rule name="reject"/></queuePlacementPolicy>
            </allocations>
            """);
    addApp("two", 1, 100, 8192);

    List<CSVRecord> rows =
        replayExport("--queues=" + allocations, "--nodes=4", "--scheduler=current,deadline");

    assertThat(output).contains("root.etl 75%", "FairScheduler, the present scheduler,");
    assertThat(List.of(rows.get(1), rows.get(3)))
        .allSatisfy(row -> assertThat(parseNumericColumn(row, "am_start")).isGreaterThan(95));
  }

  @Test
  void unknownQueueErrorNamesJobAndRow() throws IOException {
    Path jobs =
        Files.writeString(
            tempDirectory.resolve("a.csv"),
            "Jobs\n\nname,submit,maps,map_seconds,queue\nload,0,1,5,sales\n");

    assertThatThrownBy(() ->
            CompareCommandTest.runCommand(
                "--workload=" + jobs,
                "--queues=" + writeQueueConfig("root.queues=etl", "root.etl.capacity=100")))
        .hasMessageContainingAll("a.csv:4: job 'load'", "'sales'");
  }

  private ObjectNode addApp(String name, long submitSeconds, long seconds, double meanMb) {
    return apps.addObject()
        .put("name", name)
        .put("user", "ann")
        .put("queue", "etl")
        .put("state", "FINISHED")
        .put("applicationType", "SPARK")
        .put("startedTime", START_MS + 1000 * submitSeconds)
        .put("finishedTime", START_MS + 1000 * (submitSeconds + seconds))
        .put("memorySeconds", Math.round(meanMb * seconds));
  }

  private Path writeQueueConfig(String... settings) throws IOException {
    var conf = new Configuration(false);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      conf.set(
          (setting.startsWith("deadline") ? "yarn.scheduler." : QueuePlan.PREFIX) + parts[0],
          parts[1]);
    }
    Path file = tempDirectory.resolve("capacity-scheduler.xml");
    try (var out = Files.newBufferedWriter(file)) {
      conf.writeXml(out);
    }
    return file;
  }

  private List<CSVRecord> replayExport(String... options) throws IOException {
    Path export =
        Files.writeString(
            tempDirectory.resolve("export.json"), "{\"apps\": {\"app\": " + apps + "}}");
    Path jobs = tempDirectory.resolve("jobs.csv");
    output =
        CompareCommandTest.runCommand(
            Stream.concat(
                    Stream.of("--workload=" + export, "--jobs-csv=" + jobs), Stream.of(options))
                .toArray(String[]::new));
    return CSVParser.parse(Files.readString(jobs), CSVFormat.DEFAULT.builder().setHeader().build())
        .getRecords();
  }

  private static double parseNumericColumn(CSVRecord row, String column) {
    return Double.parseDouble(row.get(column));
  }
}
