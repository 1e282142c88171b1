package org.yarndeadline.outcome;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.yarndeadline.estimate.ProfileNames;
import org.yarndeadline.model.BoundedMaps;

/**
 * The latest successful runs of one user's recurring job or pipeline, from which a deadline is
 * suggested.
 */
final class RecurringRuns {
  static final int MIN_RUNS = 3;

  /** One month of daily runs. Older runs are not representative of the current input. */
  private static final int MAX_RUNS = 30;

  /** One run in twenty may be later, so that a single outlier does not determine the deadline. */
  private static final double QUANTILE = 0.95;

  /** The margin added to the quantile, as a fraction of the runtime. */
  private static final double MARGIN = 0.2;

  /** Daily runs start within this long of one another's time of day. */
  private static final long DAILY_SPREAD_SECONDS = 7_200;

  private static final long DAY_SECONDS = 86_400;

  private record RunInterval(Instant start, long seconds) {}

  private final NavigableMap<Instant, RunInterval> intervals = new TreeMap<>();
  private Outcome latest;
  private String namePattern;

  RecurringRuns(Outcome first) {
    latest = first;
    namePattern = first.name().toLowerCase(Locale.ROOT);
  }

  void add(Outcome outcome) {
    Instant start = outcome.parseSubmitTime();
    if (intervals.isEmpty() || !start.isBefore(intervals.lastKey())) {
      latest = outcome;
    }
    intervals.put(
        start,
        new RunInterval(start, Duration.between(start, outcome.parseFinishTime()).toSeconds()));
    BoundedMaps.evictEldest(MAX_RUNS, intervals);
    namePattern = generalizePattern(namePattern, outcome.name().toLowerCase(Locale.ROOT));
  }

  Outcome getLatest() {
    return latest;
  }

  int getRunCount() {
    return intervals.size();
  }

  /** Matches the names of all the runs. */
  String getNamePattern() {
    return namePattern;
  }

  long computeMedianSeconds() {
    return computeQuantile(intervals.values().stream().mapToLong(RunInterval::seconds), 0.5);
  }

  /**
   * Returns a time-of-day deadline, or empty unless the job runs at most once a day, at about the
   * same time.
   */
  Optional<LocalTime> suggestTimeOfDay(ZoneId zone) {
    ZonedDateTime reference = intervals.lastKey().atZone(zone);
    ToLongFunction<RunInterval> offset =
        interval -> {
          int seconds =
              interval.start().atZone(zone).toLocalTime().toSecondOfDay()
                  - reference.toLocalTime().toSecondOfDay();
          return Math.floorMod(seconds + DAY_SECONDS / 2, DAY_SECONDS) - DAY_SECONDS / 2;
        };
    LongSummaryStatistics starts =
        intervals.values().stream().mapToLong(offset).summaryStatistics();
    long days =
        Math.round(
            Duration.between(intervals.firstKey(), intervals.lastKey()).toSeconds()
                / (double) DAY_SECONDS);
    long endSeconds =
        computeQuantile(
                intervals.values().stream()
                    .mapToLong(interval -> offset.applyAsLong(interval) + interval.seconds()),
                QUANTILE)
            + (long) (MARGIN * computeMedianSeconds());
    if (starts.getMax() - starts.getMin() > DAILY_SPREAD_SECONDS
        || days < intervals.size() - 1
        || endSeconds - starts.getMin() > DAY_SECONDS - DAILY_SPREAD_SECONDS) {
      return Optional.empty();
    }
    // For a job submitted after the time of day, the deadline would fall on the next day.
    long seconds =
        reference.toLocalTime().toSecondOfDay() + Math.max(endSeconds, starts.getMax() + 1);
    return Optional.of(LocalTime.ofSecondOfDay(Math.floorMod(roundUp(seconds, 300), DAY_SECONDS)));
  }

  /** Returns a deadline in minutes from submission. */
  long suggestDurationMinutes() {
    long seconds =
        (long)
            ((1 + MARGIN)
                * computeQuantile(
                    intervals.values().stream().mapToLong(RunInterval::seconds), QUANTILE));
    return roundUp(Math.max(1, seconds), seconds > 1_800 ? 300 : 60) / 60;
  }

  private static long roundUp(long seconds, long step) {
    return -Math.floorDiv(-seconds, step) * step;
  }

  private static long computeQuantile(LongStream values, double probability) {
    long[] sorted = values.sorted().toArray();
    return sorted[(int) Math.ceil(probability * sorted.length) - 1];
  }

  /**
   * Generalizes {@code pattern} to match {@code name}. Dates and counters become wildcards; if the
   * two still differ, so does everything after their common prefix.
   */
  private static String generalizePattern(String pattern, String name) {
    if (pattern.equals(name)) {
      return pattern;
    }
    // The narrowest pattern retains the separators of a date.
    String digitPattern = pattern.replaceAll("\\d+", "*");
    if (digitPattern.equals(name.replaceAll("\\d+", "*"))
        && !maskVariableParts(name).matches(".*\\d.*")) {
      return digitPattern;
    }
    String maskedPattern = maskVariableParts(pattern);
    String maskedName = maskVariableParts(name);
    return maskedPattern.equals(maskedName)
        ? maskedPattern
        : StringUtils.getCommonPrefix(maskedPattern, maskedName) + "*";
  }

  private static String maskVariableParts(String name) {
    return ProfileNames.of(name.replace('*', '#')).replace('#', '*');
  }
}
