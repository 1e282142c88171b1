package org.yarndeadline.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Predicts the starts of the daily jobs in Alibaba's PAI trace (Weng et al., NSDI 2022), given as a
 * CSV file whose first and third columns are the submission second and the recurring group.
 */
@EnabledIfSystemProperty(named = RecurrenceTraceTest.DATA_PROPERTY, matches = ".+")
class RecurrenceTraceTest {
  static final String DATA_PROPERTY = "yarndeadline.public-data";

  private static final long HOUR_MS = 3_600_000;
  private static final long MAX_ERROR_MS = HOUR_MS / 2;

  @Test
  void mostDailyStartsArePredicted(TestReporter reporter) throws IOException {
    Map<String, List<Long>> startsByGroup = new HashMap<>();
    Path file = Path.of(System.getProperty(DATA_PROPERTY), "spark", "pai-recurring-jobs.csv");
    Files.readAllLines(file).stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .forEach(cells ->
            startsByGroup
                .computeIfAbsent(cells[2], _ -> new ArrayList<>())
                .add(1000 * Long.parseLong(cells[0])));
    long traceEndMs = startsByGroup.values().stream().mapToLong(List::getLast).max().orElseThrow();
    int startCount = 0;
    int scheduledCount = 0;
    int predictedCount = 0;
    int absentCount = 0;
    int expectedCount = 0;
    for (List<Long> startsMs : startsByGroup.values()) {
      StartHistory history = StartHistory.EMPTY;
      for (int index = 0; index < startsMs.size() && isDaily(startsMs); index++) {
        history = history.withStart(startsMs.get(index));
        boolean isLast = index + 1 == startsMs.size();
        long nextMs = isLast ? traceEndMs : startsMs.get(index + 1);
        List<Long> expectedMs = listExpectedStarts(history, nextMs + (isLast ? 0 : MAX_ERROR_MS));
        boolean predicted =
            !isLast
                && expectedMs.stream().anyMatch(atMs -> Math.abs(atMs - nextMs) <= MAX_ERROR_MS);
        startCount += isLast ? 0 : 1;
        scheduledCount += !isLast && Recurrence.learn(history, ZoneOffset.UTC).isPresent() ? 1 : 0;
        predictedCount += predicted ? 1 : 0;
        expectedCount += expectedMs.size();
        absentCount += expectedMs.size() - (predicted ? 1 : 0);
      }
    }

    String summary =
        "Of %d starts, %d had a schedule and %d were predicted; %d of %d expected runs did not come"
            .formatted(startCount, scheduledCount, predictedCount, absentCount, expectedCount);
    reporter.publishEntry(summary);
    System.out.println(summary);
    assertThat((double) predictedCount / scheduledCount).as(summary).isGreaterThan(0.73);
  }

  private static List<Long> listExpectedStarts(StartHistory history, long untilMs) {
    List<Long> expectedMs = new ArrayList<>();
    Recurrence.learn(history, ZoneOffset.UTC)
        .ifPresent(recurrence -> {
          Optional<Recurrence.Start> start = recurrence.findNextStart(history.getLastMs(), 0);
          while (start.isPresent() && start.get().atMs() <= untilMs) {
            expectedMs.add(start.get().atMs());
            start =
                recurrence.findNextStart(
                    history.getLastMs(), recurrence.getExpiryMs(start.get()) + 1);
          }
        });
    return expectedMs;
  }

  /** Returns whether the median gap is within an hour of a day. */
  private static boolean isDaily(List<Long> startsMs) {
    long[] gapsMs =
        IntStream.range(1, startsMs.size())
            .mapToLong(index -> startsMs.get(index) - startsMs.get(index - 1))
            .sorted()
            .toArray();
    return gapsMs.length > 0 && Math.abs(gapsMs[gapsMs.length / 2] - 24 * HOUR_MS) <= HOUR_MS;
  }
}
