package org.yarndeadline.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.history.OutcomeFiles;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.testing.SampleOutcomes;

/**
 * Tests history persistence on HDFS. An integration test, because a mini cluster changes JVM-wide
 * metrics state.
 */
class HdfsHistoryIT {
  private static final Path HISTORY_PATH = new Path("/yarn/deadline-history.json");

  @Test
  void historySurvivesKilledWriterClosedClientAndRestart(@TempDir File tempDirectory)
      throws Exception {
    try (MiniDFSCluster hdfs =
            new MiniDFSCluster.Builder(new Configuration(), tempDirectory).build();
        FileSystem fileSystem = hdfs.getNewFileSystemInstance(0)) {
      // Simulates a ResourceManager killed during a save: a partial temporary file with an open
      // lease.
      FSDataOutputStream temporaryFile =
          hdfs.getNewFileSystemInstance(0).create(HISTORY_PATH.suffix(".writing"));
      temporaryFile.writeBytes("{\"version\": 1, \"prof");
      temporaryFile.hflush();

      try (LiveCluster cluster =
          new LiveCluster(
              "fs.defaultFS=" + hdfs.getURI(),
              "dfs.replication=1",
              "deadline.history.path=hdfs://" + HISTORY_PATH,
              "deadline.history.save-interval=50ms")) {
        cluster.addNodes(1, 8);
        cluster.runProfileJob("nightly");
        LiveCluster.waitUntil(() -> historyContains(fileSystem, "nightly"));
        assertThat(fileSystem.getFileStatus(HISTORY_PATH).getPermission())
            .isEqualTo(new FsPermission("600"));

        FileSystem.get(hdfs.getURI(), new Configuration()).close();
        cluster.runProfileJob("weekly");
        LiveCluster.waitUntil(() -> historyContains(fileSystem, "weekly"));

        cluster.restart();
        cluster.assertProfileHasHistory("nightly");
        cluster.assertProfileHasHistory("weekly");
      }
    }
  }

  /** Also covers the default location, and what an earlier release left on the local disk. */
  @Test
  void failoverWithRunningContainersGivesEveryJobAndRunOneOutcome(@TempDir File tempDirectory)
      throws Exception {
    File localDirectory = new File(tempDirectory, "local/yarn/deadline/test");
    FileUtils.copyURLToFile(
        OutcomeLog.class.getResource("history-v3.json"), new File(localDirectory, "history.json"));
    FileUtils.copyURLToFile(
        OutcomeLog.class.getResource("outcomes-v1.jsonl"),
        new File(localDirectory, "history.json.outcomes/day=2027-01-02/part-1.json"));
    try (MiniDFSCluster hdfs =
            new MiniDFSCluster.Builder(new Configuration(), new File(tempDirectory, "dfs"))
                .build();
        EmbeddedZooKeeper zooKeeper = new EmbeddedZooKeeper(tempDirectory.toPath().resolve("zk"))) {
      String[] settings = {
        "fs.defaultFS=" + hdfs.getURI(),
        "dfs.replication=1",
        "hadoop.tmp.dir=" + new File(tempDirectory, "local"),
        "deadline.history.path=",
        "deadline.history.save-interval=300ms",
        "deadline.outcomes.retention=3650d"
      };
      List<String> expected = new ArrayList<>();
      try (MockRM first = FailoverTest.startResourceManager(zooKeeper, "rm1", settings)) {
        FailoverTest.awaitHaState(first, HAServiceState.ACTIVE);
        try (MockRM second = FailoverTest.startResourceManager(zooKeeper, "rm2", settings)) {
          LiveCluster cluster = new LiveCluster(first);
          cluster.addNodes(2, 8);
          cluster.assertProfileHasHistory("nightly");
          LiveJob extract = startStage(cluster, "extract").setTaskDuration(1);
          cluster.runUntil(extract::hasEnded);
          LiveJob load = startStage(cluster, "load", "pipeline-final=true");
          cluster.runUntil(() -> load.getRunningContainers().size() == 2);

          zooKeeper.expireOwnerSession(FailoverTest.LEADER_LOCK_PATH);
          FailoverTest.awaitHaState(second, HAServiceState.ACTIVE);
          FailoverTest.awaitHaState(first, HAServiceState.STANDBY);
          cluster.connect(second);
          cluster.runUntil(load.setTaskDuration(1)::hasEnded);
          cluster.runUntil(() -> readOutcomes(hdfs).contains("pipeline " + load.id + " met"));

          assertThat(load.succeededAtFirstAttempt()).isTrue();
          expected.addAll(
              List.of(
                  "job " + extract.id + " met",
                  "job " + load.id + " met",
                  "pipeline " + load.id + " met"));
        }
        FailoverTest.awaitHaState(first, HAServiceState.ACTIVE);
      }
      for (String line : SampleOutcomes.readVersionOneLines()) {
        expected.add(describeOutcome(line));
      }
      assertThat(readOutcomes(hdfs)).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static LiveJob startStage(LiveCluster cluster, String name, String... tags)
      throws Exception {
    Stream<String> runTags =
        Stream.of("pipeline=p", "pipeline-run=7", "deadline=1h", "profile=" + name);
    return cluster
        .startJob(Stream.concat(runTags, Stream.of(tags)).toArray(String[]::new))
        .requestTasks(2);
  }

  private static List<String> readOutcomes(MiniDFSCluster hdfs) {
    List<String> outcomes = new ArrayList<>();
    try {
      Path directory =
          hdfs.getFileSystem().makeQualified(new Path("yarn-deadline/test/history.json.outcomes"));
      new OutcomeFiles(directory, hdfs.getConfiguration(0))
          .forEachLine(LocalDate.MIN, LocalDate.MAX, line -> outcomes.add(describeOutcome(line)));
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
    return outcomes;
  }

  private static String describeOutcome(String line) {
    Outcome outcome = Outcome.parse(line).orElseThrow();
    return String.join(" ", outcome.kind(), outcome.id(), outcome.verdict());
  }

  private static boolean historyContains(FileSystem fileSystem, String text) {
    try (InputStream in = fileSystem.open(HISTORY_PATH)) {
      return new String(in.readAllBytes(), UTF_8).contains(text);
    } catch (IOException notYetWritten) {
      return false;
    }
  }
}
