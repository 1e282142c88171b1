package org.yarndeadline.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.outcome.ContainerUsage;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.testing.SampleOutcomes;

/** A failed or interrupted save neither loses nor duplicates an outcome. */
class OutcomeLogTest {
  private static final Instant START_TIME = Instant.parse("2027-01-02T23:00:00Z");

  @TempDir Path tempDirectory;
  private final Configuration conf = new Configuration();

  @Test
  void versionOneRoundTripsUnchanged() throws IOException {
    for (String line : SampleOutcomes.readVersionOneLines()) {
      Outcome outcome = Outcome.parse(line).orElseThrow();

      assertThat(outcome.parseFinishTime()).isEqualTo("2027-01-02T05:10:00Z");
      assertThat(outcome.why().holders().getFirst().queue()).isEqualTo("root.adhoc");
      assertThat(outcome.preemptedContainers()).isNull();
      assertThat(outcome.toLine()).isEqualTo(line);
    }
  }

  @Test
  void versionOneWithPriorityAndContainersRoundTripsUnchanged() throws IOException {
    String line = SampleOutcomes.readFixtureLines("outcomes-v1-containers.jsonl").getFirst();
    Outcome outcome = Outcome.parse(line).orElseThrow();

    assertThat(outcome.priority()).isEqualTo(2);
    assertThat(outcome.containers()).isEqualTo(new ContainerUsage(4096, 12, 98_304));
    assertThat(outcome.toLine()).isEqualTo(line);
  }

  @Test
  void versionOneWithPreemptionFieldsRoundTripsUnchanged() throws IOException {
    assertThat(SampleOutcomes.readFixtureLines("outcomes-v1-preempted.jsonl"))
        .hasSize(2)
        .allSatisfy(line -> {
          Outcome outcome = Outcome.parse(line).orElseThrow();

          assertThat(outcome.preemptedContainers()).isEqualTo(3);
          assertThat(outcome.lostMemorySeconds()).isEqualTo(1_474_560);
          assertThat(outcome.toLine()).isEqualTo(line);
        });
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void failedSavesNeitherLoseNorDuplicateOutcomes(long seed) throws Exception {
    conf.setClass("fs.flaky.impl", FlakyFileSystem.class, FileSystem.class);
    OutcomeFiles files =
        new OutcomeFiles(new org.apache.hadoop.fs.Path("flaky:" + tempDirectory), conf);
    OutcomeLog log = createLog(files);
    SplittableRandom random = new SplittableRandom(seed);
    List<String> addedIds = new ArrayList<>();
    int failureCount = 0;
    for (int number = 1; number <= 40; number++) {
      Outcome outcome = createOutcome(number);
      log.add(outcome);
      addedIds.add(outcome.id());
      FlakyFileSystem.maxFileBytes = random.nextBoolean() ? Integer.MAX_VALUE : random.nextInt(500);
      try {
        log.saveTo(files, Instant.EPOCH);
      } catch (IOException diskFull) {
        failureCount++;
      }
      assertThat(readIds(log)).containsExactlyInAnyOrderElementsOf(addedIds);
    }
    FlakyFileSystem.maxFileBytes = Integer.MAX_VALUE;
    log.saveTo(files, Instant.EPOCH);

    assertThat(failureCount).isPositive();
    assertThat(log.getUnsavedCount()).isZero();
    assertThat(readIds(createLog(createOutcomeFiles())))
        .containsExactlyInAnyOrderElementsOf(addedIds);
    assertThat(listPartFiles()).as("one file for each of the two days").hasSize(2);
  }

  @Test
  void truncatedLastLineLosesOnlyThatOutcome() throws Exception {
    saveWithNewLog(createOutcome(1), createOutcome(2));
    Path part = listPartFiles().getFirst();
    byte[] bytes = Files.readAllBytes(part);
    Files.write(part, Arrays.copyOf(bytes, bytes.length - 30));

    OutcomeLog log = saveWithNewLog(createOutcome(3));

    assertThat(readIds(log))
        .containsExactlyInAnyOrder(createOutcome(1).id(), createOutcome(3).id());
    assertThat(log.forEach(Instant.EPOCH, START_TIME.plusSeconds(86_400), "", _ -> {}))
        .isEqualTo(1);
  }

  @Test
  void crashDuringRenameLosesNoData() throws Exception {
    saveWithNewLog(createOutcome(1));
    Path part = listPartFiles().getFirst();
    Files.move(part, part.resolveSibling("_" + part.getFileName()));

    assertThat(readIds(saveWithNewLog(createOutcome(2))))
        .containsExactlyInAnyOrder(createOutcome(1).id(), createOutcome(2).id());
  }

  @Test
  void runCompletedAgainAfterRestartIsDeduplicated() throws Exception {
    ObjectNode run =
        SampleOutcomes.createJobJson(1, START_TIME, Duration.ofSeconds(3_599))
            .put("kind", "pipeline");
    saveWithNewLog(SampleOutcomes.of(run));

    assertThat(
            readIds(saveWithNewLog(SampleOutcomes.of(run.put("finished", "2027-01-03T00:00:01Z")))))
        .hasSize(1);
  }

  @Test
  void readerFindsAFileInTheMiddleOfItsRename() throws Exception {
    saveWithNewLog(createOutcome(1));
    Path part = listPartFiles().getFirst();

    Files.move(part, part.resolveSibling("_" + part.getFileName()));

    assertThat(readIds(createLog(createOutcomeFiles()))).containsExactly(createOutcome(1).id());
  }

  @Test
  void twoResourceManagersStoreOneLineForAJob() throws Exception {
    OutcomeFiles formerFiles = createOutcomeFiles();
    OutcomeLog formerLog = createLog(formerFiles);
    formerLog.add(createOutcome(1));
    formerLog.saveTo(formerFiles, Instant.EPOCH);
    formerLog.add(createOutcome(2));
    OutcomeFiles files = createOutcomeFiles();
    OutcomeLog log = createLog(files);
    List<Integer> addedNumbers = new ArrayList<>();
    for (int number : List.of(1, 2)) {
      log.addIfAbsent(createOutcome(number), () -> addedNumbers.add(number));
    }

    log.saveTo(files, Instant.EPOCH);
    formerLog.saveTo(formerFiles, Instant.EPOCH);

    assertThat(addedNumbers).containsExactly(2);
    assertThat(readIds(log))
        .containsExactlyInAnyOrder(createOutcome(1).id(), createOutcome(2).id());
  }

  @Test
  void runThatGainedAJobReplacesTheLineOfAnotherResourceManager() throws Exception {
    Outcome early = createRunOutcome(1);
    Outcome nextDay = createRunOutcome(39);
    saveWithNewLog(early, createOutcome(2));

    OutcomeLog log = saveWithNewLog(nextDay);

    assertThat(readIds(log)).containsExactlyInAnyOrder(createOutcome(2).id(), nextDay.id());
    log.withdraw(nextDay);
    assertThat(readIds(log)).containsExactly(createOutcome(2).id());
    log.saveTo(createOutcomeFiles(), Instant.EPOCH);
    assertThat(readIds(createLog(createOutcomeFiles()))).containsExactly(createOutcome(2).id());
  }

  @Test
  void versionOneWithARunIdRoundTripsUnchanged() throws IOException {
    String line = SampleOutcomes.readFixtureLines("outcomes-v1-run-id.jsonl").getFirst();

    Outcome outcome = Outcome.parse(line).orElseThrow();

    assertThat(outcome.runId()).isEqualTo("application_1798840000000_0001");
    assertThat(outcome.toLine()).isEqualTo(line);
  }

  private static Outcome createRunOutcome(int lastJobNumber) throws IOException {
    return SampleOutcomes.of(
        SampleOutcomes.createJobJson(
                lastJobNumber, START_TIME, Duration.ofMinutes(2L * lastJobNumber))
            .put("kind", "pipeline")
            .put("runId", createOutcome(1).id()));
  }

  @Test
  void expiredDaysAreDeletedOneAtATime() throws Exception {
    saveWithNewLog(createOutcome(1), createOutcome(39));

    createOutcomeFiles().deleteOldestDayIfBefore(LocalDate.parse("2027-01-02"));
    assertThat(listPartFiles()).hasSize(2);
    createOutcomeFiles().deleteOldestDayIfBefore(LocalDate.parse("2099-01-01"));
    assertThat(readIds(createLog(createOutcomeFiles()))).containsExactly(createOutcome(39).id());
  }

  /** Simulates a full disk after {@code maxFileBytes} bytes of a file. */
  public static final class FlakyFileSystem extends RawLocalFileSystem {
    static volatile int maxFileBytes;

    @Override
    public URI getUri() {
      return URI.create("flaky:///");
    }

    @Override
    protected OutputStream createOutputStreamWithMode(
        org.apache.hadoop.fs.Path path, boolean append, FsPermission permission)
        throws IOException {
      return new FilterOutputStream(Files.newOutputStream(pathToFile(path).toPath())) {
        private int writtenBytes;

        @Override
        @SuppressWarnings("InputStreamSlowMultibyteRead")
        public void write(int next) throws IOException {
          if (writtenBytes++ >= maxFileBytes) {
            throw new IOException("No space left on device");
          }
          super.write(next);
        }
      };
    }
  }

  /**
   * Creates an outcome that ends {@code 2 * number} minutes after the start, which is on the next
   * day if {@code number} is at least 30.
   */
  private static Outcome createOutcome(int number) throws IOException {
    return SampleOutcomes.of(
        SampleOutcomes.createJobJson(number, START_TIME, Duration.ofMinutes(2L * number)));
  }

  private OutcomeFiles createOutcomeFiles() {
    return new OutcomeFiles(new org.apache.hadoop.fs.Path(tempDirectory.toUri()), conf);
  }

  private static OutcomeLog createLog(OutcomeFiles files) {
    OutcomeLog log = new OutcomeLog();
    log.setOutcomeFiles(() -> files);
    return log;
  }

  /** Saves {@code outcomes} through a new log, as a restarted ResourceManager does. */
  private OutcomeLog saveWithNewLog(Outcome... outcomes) throws IOException {
    OutcomeFiles files = createOutcomeFiles();
    OutcomeLog log = createLog(files);
    Stream.of(outcomes).forEach(log::add);
    log.saveTo(files, Instant.EPOCH);
    return log;
  }

  private static List<String> readIds(OutcomeLog log) throws Exception {
    List<String> ids = new ArrayList<>();
    log.forEach(
        Instant.EPOCH, START_TIME.plusSeconds(86_400), "", outcome -> ids.add(outcome.id()));
    return ids;
  }

  private List<Path> listPartFiles() throws IOException {
    try (Stream<Path> paths = Files.walk(tempDirectory)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
