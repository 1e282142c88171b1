package org.yarndeadline.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.deadline.CronSchedule;

class RecurrenceTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  private static long parseEpochMs(String localTime) {
    return LocalDateTime.parse("2027-" + localTime).atZone(BERLIN).toInstant().toEpochMilli();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hourly | 01-05T01:00 01-05T02:00:05 01-05T03:00:02 | 01-05T03:30 | 01-05T04:00
          one run missing | 01-05T01:00 01-05T02:00 01-05T04:00 01-05T05:00 | 01-05T05:30 | 01-05T06:00
          one run late | 01-05T01:00 01-05T02:00 01-05T03:00 01-05T04:17 | 01-05T04:30 | 01-05T05:00
          only just overdue | 01-05T01:00 01-05T02:00 01-05T03:00 | 01-05T04:02 | 01-05T04:00
          given up | 01-05T01:00 01-05T02:00 01-05T03:00 | 01-05T04:05 | 01-05T05:00
          stopped | 01-05T01:00 01-05T02:00 01-05T03:00 | 01-05T06:30 |
          clocks go forward | 03-25T06:00 03-26T06:00 03-27T06:00 | 03-27T12:00 | 03-28T06:00
          clocks went back | 10-30T06:00 10-31T06:00 11-01T06:00 | 11-01T12:00 | 11-02T06:00
          weekdays | 01-08T06:00 01-11T06:00 01-12T06:00 01-13T06:00 01-14T06:00 01-15T06:00 | 01-15T12:00 | 01-18T06:00
          weekly | 01-03T22:00 01-10T22:00 01-17T22:00 | 01-20T12:00 | 01-24T22:00
          too few | 01-05T01:00 01-05T02:00 | 01-05T02:30 |
          at random | 01-05T01:07 01-05T01:49 01-05T03:23 01-05T03:41 01-05T05:58 | 01-05T06:00 |
          """)
  void nextStartFollowsPeriodInLocalTime(
      String caseName, String starts, String now, String expectedNext) {
    List<Long> startsMs = Stream.of(starts.split(" ")).map(RecurrenceTest::parseEpochMs).toList();

    OptionalLong nextMs =
        Recurrence.learn(new StartHistory(startsMs), BERLIN)
            .flatMap(recurrence -> recurrence.findNextStart(startsMs.getLast(), parseEpochMs(now)))
            .map(start -> OptionalLong.of(start.atMs()))
            .orElse(OptionalLong.empty());

    if (expectedNext == null) {
      assertThat(nextMs).as(caseName).isEmpty();
    } else {
      assertThat(nextMs.orElse(0))
          .as(caseName)
          .isBetween(parseEpochMs(expectedNext), parseEpochMs(expectedNext) + 5_000);
    }
  }

  /** Runs start by each expression, up to 15 s late, across Berlin's change to summer time. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 8-18 * * * | 3
          0 8-18 * * MON-FRI | 9
          */15 9-17 * * 1-5 | 9
          0 6,15 * * * | 3
          30 4 * * MON,WED,FRI | 16
          0 22 * * SUN | 22
          0 3 1,15 * * | 65
          0 23 L * * | 95
          20 1-23/2 * * * | 2
          */5 * * * * | 1
          """)
  void learnsWhatPeopleWriteInCron(String expression, int learningDays) {
    List<Long> missedMs = findUnpredictedStarts(expression, learningDays);

    assertThat(missedMs).map(Instant::ofEpochMilli).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"0 5 * * * utc", "0 5 * * mon-fri utc", "0 6,15 * * * utc"})
  void scheduleInUtcIsMispredictedOnlyOnTheDayWhenTheClocksChange(String expression) {
    assertThat(findUnpredictedStarts(expression, 9))
        .map(atMs -> LocalDate.ofInstant(Instant.ofEpochMilli(atMs), BERLIN).toString())
        .hasSizeBetween(1, 2)
        .isSubsetOf("2027-03-28", "2027-03-29");
  }

  @Test
  void randomStartsAreRarelyTakenForASchedule() {
    Random random = new Random(1);
    StartHistory starts = StartHistory.EMPTY;
    long atMs = parseEpochMs("01-01T00:00");
    int learnedCount = 0;
    for (int run = 0; run < 1_000; run++) {
      atMs += (long) (random.nextExponential() * 3 * 3_600_000);
      starts = starts.withStart(atMs);
      learnedCount += Recurrence.learn(starts, BERLIN).isPresent() ? 1 : 0;
    }

    assertThat(learnedCount).isLessThan(50);
    assertThat(starts.startsMs()).hasSizeLessThan(140);
  }

  /**
   * Returns the starts after {@code learningDays} that were not expected just after the previous
   * one.
   */
  private static List<Long> findUnpredictedStarts(String expression, int learningDays) {
    CronSchedule schedule = CronSchedule.parse(expression.toLowerCase(Locale.ROOT), BERLIN);
    Random random = new Random(1);
    long testFromMs = parseEpochMs("03-22T00:00");
    StartHistory starts = StartHistory.EMPTY;
    List<Long> missedMs = new ArrayList<>();
    long atMs = testFromMs - Duration.ofDays(learningDays).toMillis();
    long untilMs = testFromMs + Duration.ofDays(Math.max(10, learningDays)).toMillis();
    while (atMs < untilMs) {
      long previousMs = atMs;
      atMs = schedule.findNextStartMs(atMs).orElseThrow();
      if (previousMs >= testFromMs) {
        long lastMs = starts.getLastMs();
        long predictedMs =
            Recurrence.learn(starts, BERLIN)
                .flatMap(recurrence -> recurrence.findNextStart(lastMs, lastMs))
                .map(Recurrence.Start::atMs)
                .orElse(0L);
        if (Math.abs(predictedMs - atMs) > 15_000) {
          missedMs.add(atMs);
        }
      }
      starts = starts.withStart(atMs + random.nextInt(15_000));
    }
    return missedMs;
  }
}
