package org.yarndeadline.benchmarks.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.github.luben.zstd.ZstdOutputStream;
import com.ning.compress.lzf.LZFOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.apache.commons.io.FilenameUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.Demand;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** The fixture is the event log of a real job of Spark 4.3, without its metrics and environment. */
class SparkLogReaderTest {
  private static final String ID = "application_1799481540795_0003";

  @TempDir private Path directory;
  private List<String> events;

  @BeforeEach
  void readFixture() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("/spark-events.jsonl")) {
      events = new String(fixture.readAllBytes(), UTF_8).lines().toList();
    }
  }

  /** The job took 89 s, of which it waited 40 s for its first executor and then had only two. */
  @Test
  void logGivesStagesAndExecutorsWithoutTheWait() throws IOException {
    TraceJob job = readJob(writeLog(directory.resolve(ID), events));

    var structure = (JobStructure) job.demand();
    assertThat(job.name()).isEqualTo("report");
    assertThat(job.source().tags()).containsExactly("deadline=80s");
    assertThat(structure.kind()).isEqualTo(JobKind.SPARK_DYNAMIC);
    assertThat(structure.executors())
        .isEqualTo(new Executors(2, 0, Executors.UNLIMITED, 2, 20.0, true));
    assertThat(List.of(structure.amMemoryMb(), structure.getExecutorMemoryMb()))
        .containsExactly(1024, 2048);
    Dag dag = structure.dags().getFirst();
    assertThat(dag.stages()).extracting(Stage::getTaskCount).containsExactly(6, 2, 0);
    assertThat(dag.dependencies().get(1).dataParents()).containsExactly(0);
    // The same program took 38 s on the idle cluster.
    assertThat(structure.computeStandaloneSeconds(ClusterSpec.of(3, 3072)))
        .isCloseTo(38, within(4.0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "lzf", "snappy", "zstd", "gz"})
  void compressedLogGivesTheSameJob(String codec) throws IOException {
    Path file = writeLog(directory.resolve(ID + "_1." + codec), events);

    assertThat(readJob(file).demand())
        .isEqualTo(readJob(writeLog(directory.resolve("plain"), events)).demand());
  }

  @Test
  void rolledFilesAreReadInNumericOrderFromADirectoryOrAnArchive() throws IOException {
    Path history = directory.resolve("history");
    Path archive = directory.resolve("eventLogs.zip");
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
      for (Path root : List.of(history, zip.getPath("/"))) {
        Path rolled = Files.createDirectories(root.resolve("eventlog_v2_" + ID));
        Files.writeString(root.resolve("README"), "not a log");
        Files.createFile(rolled.resolve("appstatus_" + ID));
        for (int index = 0; index < events.size(); index++) {
          writeLog(
              rolled.resolve("events_" + (index + 1) + "_" + ID + ".zstd"),
              events.subList(index, index + 1));
        }
      }
    }

    Demand expected = readJob(writeLog(directory.resolve("plain"), events)).demand();
    assertThat(readJob(history).demand()).isEqualTo(expected);
    assertThat(readJob(archive).demand()).isEqualTo(expected);
  }

  @Test
  void tornLastLineIsAcceptedOnlyWhileTheLogIsInProgress() throws IOException {
    List<String> torn = new ArrayList<>(events.subList(0, events.size() - 1));
    torn.add("{\"Event\":\"SparkListenerApplicationE");

    assertThat(readJob(writeLog(directory.resolve(ID + ".inprogress"), torn)).isBackground())
        .isTrue();
    Path finished = writeLog(directory.resolve(ID), torn);
    assertThatThrownBy(() -> readJob(finished))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(ID + ":" + torn.size() + ": not a complete Spark event");
  }

  @Test
  void logsAreJoinedToTheExportByApplicationId() throws IOException {
    Path history = Files.createDirectory(directory.resolve("history"));
    writeLog(history.resolve(ID + ".lz4"), events);
    Files.writeString(history.resolve("application_1_0001.zstd"), "never opened");
    Path apps =
        Files.writeString(
            directory.resolve("apps.json"),
            """
            [{"id": "%s", "queue": "root.etl", "applicationType": "SPARK", "memorySeconds": 289694,
              "startedTime": %d, "finishedTime": %d}]
            """
                .formatted(ID, 1_799_481_618_996L, 1_799_481_710_275L));
    SequencedMap<Path, Format> sources =
        new LinkedHashMap<>(Map.of(history, Format.detect(history)));
    sources.put(apps, Format.APPS);

    Trace trace = RecordedJobs.read(sources).toTrace(ClusterSpec.of(3, 3072));

    assertThat(trace.jobs())
        .singleElement()
        .satisfies(job -> {
          assertThat(job.queue()).isEqualTo("root.etl");
          assertThat(((JobStructure) job.demand()).getMapStage().getTaskCount()).isEqualTo(6);
        });
    assertThat(trace.notices())
        .singleElement()
        .asString()
        .startsWith("1 Spark event log(s) were left out");
  }

  /** With adaptive execution, each stage is a job whose parents are skipped copies. */
  @Test
  void skippedParentsAndCachedDataAreTracedToTheStagesThatRan() throws IOException {
    String stage =
        """
        {"Event":"SparkListenerStageCompleted","Stage Info":{"Stage ID":%d,"Parent IDs":%s,\
        "Submission Time":%d,"Completion Time":%d,"RDD Info":[{"RDD ID":%d,"Storage Level":{"Use Memory":%b}}]}}\
        """;
    Path file =
        writeLog(
            directory.resolve("local-1"),
            List.of(
                "{\"Event\":\"SparkListenerApplicationStart\",\"Timestamp\":1000}",
                stage.formatted(0, "[]", 9000, 20_000, 5, false),
                stage.formatted(1, "[]", 9000, 30_000, 6, true),
                "{\"Event\":\"SparkListenerJobStart\",\"Stage Infos\":[{\"Stage ID\":2,\"RDD Info\":[{\"RDD ID\":5}]}]}",
                stage.formatted(3, "[2]", 37_000, 40_000, 6, true),
                "{\"Event\":\"SparkListenerApplicationEnd\",\"Timestamp\":41000}"));

    Dag dag = ((JobStructure) readJob(file).demand()).dags().getFirst();

    assertThat(dag.stages())
        .extracting(Stage::cachesOutput)
        .containsExactly(false, true, false, false);
    assertThat(dag.dependencies().get(1).getAllParents()).isEmpty();
    assertThat(dag.dependencies().get(2))
        .isEqualTo(new Dag.Dependencies(List.of(0, 1), List.of(1), 7));
  }

  private static TraceJob readJob(Path path) {
    List<TraceJob> jobs = Format.detect(path).read(path, null).jobs();
    assertThat(jobs).hasSize(1);
    return jobs.getFirst();
  }

  /** Compresses with the stream classes that Spark's codecs use. */
  private static Path writeLog(Path file, List<String> lines) throws IOException {
    OutputStream plain = Files.newOutputStream(file);
    try (OutputStream out =
        switch (FilenameUtils.getExtension(file.toString())) {
          case "lz4" -> new LZ4BlockOutputStream(plain);
          case "lzf" -> new LZFOutputStream(plain);
          case "snappy" -> new SnappyOutputStream(plain);
          case "zstd" -> new ZstdOutputStream(plain);
          case "gz" -> new GZIPOutputStream(plain);
          default -> plain;
        }) {
      out.write((String.join("\n", lines) + "\n").getBytes(UTF_8));
    }
    return file;
  }
}
