package org.yarndeadline.benchmarks.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.DataVolume;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

class ReadersTest {
  private static final String DATA_PROPERTY = "yarndeadline.public-data";
  private static final int GENERATED_JOB_COUNT = 500;

  @TempDir private Path directory;

  @Test
  void swimYieldsScaledBytes() throws IOException {
    Trace trace =
        Format.SWIM.read(writeFile("a.tsv", "job0\t7\t7\t100\t20\t4\tpath\t\t\r\n\r\n"), 0.5);

    assertThat(trace.jobs()).containsExactly(new TraceJob(7, new DataVolume(50, 10, 2)));
  }

  @Test
  void swfYieldsRigidJobsAndSkipsJobsThatNeverRan() throws IOException {
    Trace trace =
        readTrace(
            "a.swf",
            "; Version: 2\n1 100 0 600 4 -1 -1 -1 -1 -1 1 3 -1 -1 -1 -1 -1 -1\n2 200 0 -1 -1 -1 -1 8 -1 -1 5 3 -1 -1 -1 -1 -1 -1\n");

    var jobStructure = new JobStructure(JobKind.RIGID, Stage.of(4, 6, 2048), Stage.NONE, 0, 0);
    assertThat(trace.jobs())
        .containsExactly(new TraceJob(1, jobStructure, null, "user-n", null, null));
  }

  @Test
  void slsYieldsTaskDurations() throws IOException {
    Trace trace =
        readTrace(
            "a.json",
            """
            {"num.nodes": 3}
            {"job.start.ms": 1500, "job.id": "j", "job.user": "ann", "job.queue.name": "etl", "job.tasks": [
              {"container.start.ms": 1000, "container.end.ms": 4000, "container.type": "map", "count": 2},
              {"container.duration.ms": 9000, "container.type": "reduce", "container.memory-mb": 2500}]}
            """);

    var jobStructure =
        new JobStructure(JobKind.MAPREDUCE, Stage.of(2, 3, 2048), Stage.of(1, 9, 3072), 0, 1);
    assertThat(trace.jobs())
        .containsExactly(new TraceJob(1.5, jobStructure, "j", "ann", "etl", null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "submit,maps,map_seconds,name,deadline\n5,3,20,a b,90\n",
        "\uFEFFMy jobs\r\n\r\n Submit ;MAPS;Map seconds;name;deadline;\r\n;;;\r\n5; 3 ;20.0;\"a b\";90;\r\n",
        "name\tdeadline\tmaps\tmap_seconds\t\"submit\"\na b\t90\t3\t20\t5"
      })
  void readsCsvInAnyDialect(String text) throws IOException {
    var jobStructure = new JobStructure(JobKind.MAPREDUCE, Stage.of(3, 20, 2048), Stage.NONE, 0, 1);

    assertThat(readTrace("a.csv", text).jobs())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("source")
        .containsExactly(new TraceJob(5, jobStructure, "a b", null, null, 90.0));
  }

  @Test
  void extraColumnsAreIgnoredWithANotice() throws IOException {
    assertThat(
            readTrace("a.csv", "submit,maps,map_seconds,Remarks,date\n0,4,10,month end,x\n")
                .notices())
        .containsExactly("These columns were ignored: remarks, date.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.tsv  | j 1 1 5 5 5~j 2 1 x 5 5                  | 2: input bytes is 'x'
          a.tsv  | j 1 1 5                                  | 1: a SWIM line has
          a.tsv  | j 1 1 5 5 5~j 2 1 5 5 5~Total 3 2 10 10 10 | 3: 'Total' looks like a row of totals
          a.csv  | name,submit,maps,map_seconds~a,1,2,3~Sum:,1,2,3 | 3: 'Sum:' looks like a row of totals
          a.swf  | ; note~~1 2 3                            | 3: an SWF line has 18 fields; this has 3
          a.csv  | name,submit,maps,map_seconds,reduce_seconds~"a~b",1,2,3,~c,1,2,3,4 | 3: reduce_seconds is given, but reduces is not (job 'c')
          a.csv  | submit,name,maps,map_seconds~1,a,2,3~2,Total,2,3 | 3: 'Total' looks like a row of totals
          a.csv  | name,submit,maps,map_seconds~a,1,2,3~b,1800000000,2,3~c,5,2,3 | 3: job 'b' has a submit of 1800000000
          a.csv  | a,b~1,2                                  | 1: no header row
          a.csv  | submit,maps,map_seconds,dedline          | 1: unknown column 'dedline'
          a.csv  | submit,maps,map_seconds~~1,2,-3          | 3: map_seconds is negative
          a.csv  | submit,maps,map_seconds~1,2.5,3          | 2: maps is 2.5, not a whole number
          a.csv  | submit,maps,map_seconds~1,9e9,3          | 2: maps is 9000000000; the limit is
          a.csv  | submit,maps,map_seconds~1,2              | 2: map_seconds is missing
          a.csv  | submit,maps,map_seconds~1,2,3,5          | 2: '5' is in a column with no heading
          a.csv  | submit;maps;map_seconds~1;2;3,5          | 2: map_seconds is '3,5'
          a.csv  | submit,maps,map_seconds~1,2,3~"1,2,3     | 3: a quoted cell
          a.json | {"num.nodes":1}~{"job.start.ms":0}       | 2: job.tasks is missing
          a.csv  | submit,maps,map_seconds,reduces,deadline~1,2,3,90 | 2: deadline is missing: the row has 4 cells
          a.json | {~"job.start.ms":,}                      | 2: not JSON
          a.json | {"apps":{"app":[~{"name":"n"}]}}         | 2: finishedTime is missing
          """)
  void invalidLineReportsFileLineAndCause(String name, String text, String message) {
    assertThatThrownBy(() -> readTrace(name, text.replace('~', '\n')))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(directory.resolve(name) + ":" + message);
  }

  @ParameterizedTest
  @CsvSource({
    "1800000000, 1800000002, 1800000100, startedTime is 1800000000",
    "1800000000000, 1800000002, 1800000100000, launchTime is 1800000002",
    "1800000000000, 0, 1800000100, finishedTime is 1800000100",
    "1800000000000000, 0, 1800000100000000, startedTime is 1800000000000000"
  })
  void rejectsAppsTimestampsNotInMilliseconds(
      long started, long launched, long finished, String expectedError) {
    String text =
        """
        {"apps": {"app": [{"startedTime": %d, "launchTime": %d, "finishedTime": %d, "memorySeconds": 9}]}}
        """
            .formatted(started, launched, finished);

    assertThatThrownBy(() -> readTrace("apps.json", text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedError + ", not milliseconds");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"num_jobs\": 5, \"workloads\": []} | SLS's synthetic generator",
        "{\"clusterInfo\": {}}                | the formats are csv, apps"
      })
  void jsonOfAnotherKindIsNamed(String text, String expectedMessage) {
    assertThatThrownBy(() -> readTrace("a.json", text)).hasMessageContaining(expectedMessage);
  }

  @Test
  void readsTheRecordOfOneApplication() throws IOException {
    String text =
        """
        {"app": {"name": "load", "startedTime": 1800000000000, "finishedTime": 1800000060000, "memorySeconds": 9000}}
        """;

    assertThat(readTrace("a.json", text).jobs()).extracting(TraceJob::name).containsExactly("load");
  }

  @Test
  void computesLeafSharesFromQueueHierarchy() throws IOException {
    var xml = new StringBuilder("<configuration>");
    Map.of(
            "legacy-queue-mode.enabled",
            "false",
            "root.queues",
            "a, b",
            "root.a.capacity",
            "[memory=1024,vcores=1]",
            "root.b.capacity",
            "[memory=3072,vcores=1]",
            "root.b.queues",
            "c,d",
            "root.b.c.capacity",
            "2w",
            "root.b.d.capacity",
            " 1w ")
        .forEach((key, value) ->
            xml.append(
                "<property><name>"
                    + QueuePlan.PREFIX
                    + key
                    + "</name><value>"
                    + value
                    + "</value></property>"));

    QueuePlan queues = QueuesReader.read(writeFile("q.xml", xml + "</configuration>"), 4096);

    assertThat(queues.getLeafShares())
        .isEqualTo(Map.of("root.a", 0.25, "root.b.c", 0.5, "root.b.d", 0.25));
    assertThatThrownBy(() -> QueuesReader.read(writeFile("q.xml", xml + "\n\n</property>"), 4096))
        .hasMessageContaining("q.xml:3: not XML");
  }

  @Test
  void readsEveryJobOfSwimLogAtDefaultScale() throws IOException {
    String text =
        generateLog(
            job -> "job%d\t%d\t10\t%d\t0\t10000000000\n".formatted(job, 10 * job, 1000 * job));

    List<TraceJob> jobs = readTrace("log.tsv", text).jobs();

    assertThat(jobs).hasSize(GENERATED_JOB_COUNT);
    assertThat(jobs.getLast()).isEqualTo(new TraceJob(5000, new DataVolume(150_000, 0, 3e9)));
  }

  /** Every fifth job was cancelled, and only the requested processor count is known. */
  @Test
  void readsEveryCompletedJobOfPaddedSwfLog() throws IOException {
    String text =
        "; Version: 2.2\n; MaxNodes: 64\n;\n"
            + generateLog(job ->
                "%6d %8d -1 %6d   -1 -1 -1 %3d -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n"
                    .formatted(job, 100 * job, job % 5 == 1 ? -1 : 600, 1 + job % 8));

    List<TraceJob> jobs = readTrace("log.swf", text).jobs();

    assertThat(jobs).hasSize(GENERATED_JOB_COUNT * 4 / 5);
    var jobStructure = new JobStructure(JobKind.RIGID, Stage.of(5, 6, 2048), Stage.NONE, 0, 0);
    assertThat(jobs.getLast()).isEqualTo(new TraceJob(500, jobStructure, null, null, null, null));
  }

  @Test
  void readsEveryJobOfMultiLineSlsLogWithCopies() throws IOException {
    String text =
        generateLog(job ->
            """
            {
              "am.type" : "mapreduce",
              "job.start.ms" : %d,
              "job.count" : 2,
              "job.tasks" : [ {
                "container.host" : "/rack/node",
                "container.start.ms" : 1000,
                "container.end.ms" : 6000
              } ]
            }
            """
                .formatted(1000 * job));

    List<TraceJob> jobs = readTrace("log.json", text).jobs();

    assertThat(jobs).hasSize(2 * GENERATED_JOB_COUNT);
    var jobStructure = new JobStructure(JobKind.MAPREDUCE, Stage.of(1, 5, 2048), Stage.NONE, 0, 1);
    assertThat(jobs.getLast()).isEqualTo(new TraceJob(500, jobStructure, null, null, null, null));
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = DATA_PROPERTY, matches = ".+")
  @CsvSource({
    "swim/FB-2009_samples_24_times_1hr_0.tsv, 5894",
    "swf/lublin_256.swf, 10000",
    "sls/inputsls.json, 2"
  })
  void readsAllJobsOfPublicSamples(String name, int expectedJobCount) {
    Path file = Path.of(System.getProperty(DATA_PROPERTY), name);
    assumeTrue(Files.exists(file), "the public sample " + name + " is absent");

    assertThat(Format.detect(file).read(file, null).jobs()).hasSize(expectedJobCount);
  }

  /** Concatenates the entries of the jobs numbered from 1 to {@code GENERATED_JOB_COUNT}. */
  private static String generateLog(IntFunction<String> formatJob) {
    return IntStream.rangeClosed(1, GENERATED_JOB_COUNT)
        .mapToObj(formatJob)
        .collect(Collectors.joining());
  }

  private Trace readTrace(String name, String text) throws IOException {
    Path file = writeFile(name, text);
    return Format.detect(file).read(file, null);
  }

  private Path writeFile(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }
}
