package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.benchmarks.report.Scoring;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Workload;

/** Simulates a contended cluster, exports it in each format, and replays the exports. */
class RoundTripTest {
  private static final Percentage MISS_TOLERANCE = Percentage.withPercentage(20);

  @TempDir private static Path directory;
  private static Level previousLevel;
  private static RoundTrip roundTrip;
  private static long recordedMissCount;

  @BeforeAll
  static void exportSite() throws IOException {
    previousLevel = Logger.getRootLogger().getLevel();
    Logger.getRootLogger().setLevel(Level.WARN);
    roundTrip = new RoundTrip(Mix.SPARK, 200, 3, directory);
    recordedMissCount = RoundTrip.countMisses(SchedulerUnderTest.CURRENT, roundTrip.original);
  }

  @AfterAll
  static void restoreLogLevel() {
    Logger.getRootLogger().setLevel(previousLevel);
  }

  @ParameterizedTest
  @EnumSource(names = {"EXPORT", "EVENT_LOGS"})
  void presentSchedulerMissesAsManyDeadlinesAsWereRecorded(RoundTrip.Records records)
      throws IOException {
    Workload replay = roundTrip.readReplay(records);

    assertThat(Scoring.countRecordedMisses(replay.jobs()))
        .isEqualTo(recordedMissCount)
        .isGreaterThan(20);
    assertThat(RoundTrip.countMisses(SchedulerUnderTest.CURRENT, replay))
        .isCloseTo(recordedMissCount, MISS_TOLERANCE);
  }

  @ParameterizedTest
  @EnumSource(names = {"CAPACITY_EDF", "FAIR"})
  void otherSchedulerMissesAsManyDeadlinesAsOnTheOriginal(SchedulerUnderTest scheduler)
      throws IOException {
    assertThat(RoundTrip.countMisses(scheduler, roundTrip.readReplay(RoundTrip.Records.ALL)))
        .isCloseTo(RoundTrip.countMisses(scheduler, roundTrip.original), MISS_TOLERANCE);
  }

  /** Replayed as work, the waits would make these jobs late on any cluster. */
  @ParameterizedTest
  @EnumSource(names = {"EXPORT", "OUTCOMES"})
  void starvedJobsMeetTheirDeadlinesOnALargerCluster(RoundTrip.Records records) throws IOException {
    Workload replay = roundTrip.readReplay(records).withNodes(20);

    assertThat(RoundTrip.countMisses(SchedulerUnderTest.CURRENT, replay))
        .isLessThan(recordedMissCount / 5);
  }
}
