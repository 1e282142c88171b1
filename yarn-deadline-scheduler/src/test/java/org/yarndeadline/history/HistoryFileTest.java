package org.yarndeadline.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Framework;

/** The history file is never overwritten before it is read, and its size is bounded. */
class HistoryFileTest {
  private final Estimator estimator = new Estimator(job -> 0);
  private final Deque<String> concurrentWrites = new ArrayDeque<>();
  private final HistorySource historySource =
      new HistorySource() {
        @Override
        public HistorySnapshot exportSnapshot() {
          if (!concurrentWrites.isEmpty()) {
            assertDoesNotThrow(() -> Files.writeString(path, concurrentWrites.remove()));
          }
          return new HistorySnapshot(
              estimator.exportState(0), List.of(), List.of(), RecoveryState.NONE);
        }

        @Override
        public void restoreSnapshot(HistorySnapshot restored) {
          estimator.restoreState(restored.estimates(), 0);
        }

        @Override
        public void recoverOutcomes() {}

        @Override
        public void drainPendingEvents() {}
      };

  private Path path;
  private HistoryStore store;
  private String fixture;

  @BeforeEach
  void setUpHistoryFile(@TempDir Path tempDirectory) throws IOException {
    path = tempDirectory.resolve("history.json");
    store = createStore(new Configuration());
    fixture = new String(StoredHistoryTest.readVersionOneFixture(), UTF_8);
  }

  @Test
  void savePreservesLoadedDataInSingleOwnerOnlyFile() throws IOException {
    Files.writeString(path, fixture);

    save();

    assertThat(StoredHistory.parseSnapshot(Files.readAllBytes(path)))
        .isEqualTo(StoredHistory.parseSnapshot(StoredHistoryTest.readVersionOneFixture()));
    assertThat(Files.getPosixFilePermissions(path))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(path.getParent().toFile().list()).containsExactly("history.json");
  }

  @Test
  void laterVersionOrForeignFileIsNeverOverwritten() throws IOException {
    for (String text :
        List.of(
            fixture.replace("\"version\": 1", "\"version\": 6"),
            "{\"a\": 1}",
            "<configuration/>")) {
      Files.writeString(path, text);

      assertThat(store.synchronize(Instant.EPOCH, true)).as(text).isFalse();

      assertThat(Files.readString(path)).isEqualTo(text);
      assertThat(historySource.exportSnapshot().estimates().profiles()).isEmpty();
    }
    Files.delete(path);
    save();
    assertThat(path).content().contains("\"version\":5");
  }

  @Test
  void tornFileIsSetAsideIntactAndSavingContinues() throws IOException {
    for (String text :
        List.of(
            "",
            "{\"vers",
            "\0".repeat(4_096),
            fixture.substring(0, fixture.length() / 2),
            fixture + fixture,
            fixture.replace("\"taskMs\"", "\"taskSeconds\""),
            fixture.replace("MAPREDUCE", "DRYAD"),
            "{\"version\": 1}")) {
      Files.writeString(path, text);

      save();

      assertThat(path).content().contains("\"version\":5");
      assertThat(historySource.exportSnapshot().estimates().profiles()).isEmpty();
      File[] tornFiles = path.getParent().toFile().listFiles((_, name) -> name.contains(".torn-"));
      assertThat(tornFiles).as(text).hasSize(1);
      assertThat(Files.readString(tornFiles[0].toPath())).isEqualTo(text);
      Files.delete(tornFiles[0].toPath());
    }
  }

  private HistoryStore createStore(Configuration conf) {
    HistoryLocation location =
        new HistoryLocation(new org.apache.hadoop.fs.Path(path.toUri()), Optional.empty());
    return new HistoryStore(location, conf, historySource, new OutcomeLog());
  }

  private void save() {
    assertThat(store.synchronize(Instant.EPOCH, true)).isTrue();
  }

  @Test
  void laterWriteByOtherResourceManagerIsMergedBeforeSave() throws IOException {
    Files.writeString(path, fixture);
    save();
    Files.writeString(path, fixture.replace("nightly", "weekly"));

    save();

    assertThat(path).content().contains("nightly", "weekly");
  }

  @Test
  void saveIsRetriedAfterConcurrentWrite() throws IOException {
    historySource.restoreSnapshot(StoredHistory.parseSnapshot(fixture.getBytes(UTF_8)));
    concurrentWrites.add(fixture.replace("nightly", "weekly"));

    save();

    assertThat(path).content().contains("nightly", "weekly");
  }

  @Test
  void temporaryFileOfOtherResourceManagerIsNotModified() throws IOException {
    Path otherTemporaryFile =
        Files.writeString(path.resolveSibling("history.json.writing"), "{\"vers");
    Configuration conf = new Configuration();
    conf.set(YarnConfiguration.RM_HA_ID, "rm2");

    store = createStore(conf);
    save();

    assertThat(otherTemporaryFile).hasContent("{\"vers");
    assertThat(path).content().contains("\"version\":5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"history.json.writing", "history.json.writing.rm1"})
  void crashDuringRenameLosesNoData(String temporaryFileName) throws IOException {
    Files.writeString(path.resolveSibling(temporaryFileName), fixture);

    save();

    assertThat(path).content().contains("nightly");
  }

  @Test
  void entriesWithInvalidValuesAreDropped() throws IOException {
    Files.writeString(path, fixture.replace("420000.0", "-1").replace("12.0", "1e999"));

    save();

    assertThat(historySource.exportSnapshot().estimates().profiles()).isEmpty();
    assertThat(historySource.exportSnapshot().estimates().hosts()).isEmpty();
    assertThat(historySource.exportSnapshot().estimates().priors()).hasSize(1);
  }

  @Test
  void newestEntriesAreRetainedUpToLimits() throws IOException {
    EstimatorState fixtureEstimates =
        StoredHistory.parseSnapshot(fixture.getBytes(UTF_8)).estimates();
    Profile profile = fixtureEstimates.profiles().get(0).profile();
    List<String> names = IntStream.range(0, 25_000).mapToObj(number -> "n" + number).toList();
    estimator.restoreState(
        new EstimatorState(
            names.stream()
                .map(name -> new EstimatorState.RecurringJob("ann", Framework.TEZ, name, profile))
                .toList(),
            List.of(),
            names.stream()
                .map(
                    name -> new EstimatorState.Host(name, fixtureEstimates.hosts().get(0).speeds()))
                .toList(),
            List.of()),
        0);

    save();

    EstimatorState stored = StoredHistory.parseSnapshot(Files.readAllBytes(path)).estimates();
    assertThat(stored.profiles().stream().map(EstimatorState.RecurringJob::name).toList())
        .isEqualTo(names.subList(15_000, 25_000));
    assertThat(stored.hosts().stream().map(EstimatorState.Host::name).toList())
        .isEqualTo(names.subList(5_000, 25_000));
  }
}
