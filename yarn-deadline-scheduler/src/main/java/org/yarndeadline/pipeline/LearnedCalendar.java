package org.yarndeadline.pipeline;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yarndeadline.model.StartSchedule;

/**
 * Starts at some times of day, on some days, as a cron expression would give them.
 *
 * @param times in ascending order
 */
record LearnedCalendar(List<LocalTime> times, Predicate<LocalDate> days, ZoneId zone)
    implements StartSchedule {
  /** The times of day come from this many days with a run, so a change is learned in three. */
  private static final int RECENT_DAY_COUNT = 5;

  /** Longer than the gap between two months that have a 31st. */
  private static final int MAX_DAYS_BETWEEN_RUNS = 63;

  /** Stands for the last day among the days of a month. */
  private static final int LAST_DAY = -1;

  /** A set of weekdays must explain more days than this: one absent run is no pattern. */
  private static final double WEEKDAYS_COST = 1.5;

  private record DayFilter(Predicate<LocalDate> days, double cost) {}

  /** Returns empty unless some time of day has repeated. */
  static Optional<LearnedCalendar> learn(StartHistory starts, long toleranceMs, ZoneId zone) {
    NavigableSet<LocalDate> runDays = new TreeSet<>();
    starts.startsMs().forEach(atMs -> runDays.add(toTime(atMs, zone).toLocalDate()));
    LocalDate firstDay =
        runDays.descendingSet().stream()
            .skip(RECENT_DAY_COUNT - 1)
            .findFirst()
            .orElse(runDays.first());
    List<ZonedDateTime> recentStarts =
        starts.getConsecutiveStartsMs().stream()
            .map(atMs -> toTime(atMs, zone))
            .filter(start -> !start.toLocalDate().isBefore(firstDay))
            .toList();
    List<LocalTime> times = findTimesOfDay(recentStarts, toleranceMs);
    return times.isEmpty()
        ? Optional.empty()
        : Optional.of(new LearnedCalendar(times, findDayFilter(runDays), zone));
  }

  @Override
  public OptionalLong findNextStartMs(long afterMs) {
    ZonedDateTime after = toTime(afterMs, zone);
    for (int dayCount = 0; dayCount <= MAX_DAYS_BETWEEN_RUNS; dayCount++) {
      LocalDate day = after.toLocalDate().plusDays(dayCount);
      for (LocalTime time : days.test(day) ? times : List.<LocalTime>of()) {
        long startMs = day.atTime(time).atZone(zone).toInstant().toEpochMilli();
        if (startMs > afterMs) {
          return OptionalLong.of(startMs);
        }
      }
    }
    return OptionalLong.empty();
  }

  /**
   * Groups {@code starts} by time of day, and returns the times that had a start on most of the
   * days that could show one. Returns none unless two starts have repeated an earlier one.
   */
  private static List<LocalTime> findTimesOfDay(List<ZonedDateTime> starts, long toleranceMs) {
    List<LocalTime> sorted = starts.stream().map(ZonedDateTime::toLocalTime).sorted().toList();
    List<LocalDate> days = starts.stream().map(ZonedDateTime::toLocalDate).distinct().toList();
    Duration tolerance = Duration.ofMillis(toleranceMs);
    LocalTime firstTime = starts.get(0).toLocalTime();
    LocalTime lastTime = starts.get(starts.size() - 1).toLocalTime();
    List<LocalTime> times = new ArrayList<>();
    int repeatCount = 0;
    int end = 0;
    for (int first = 0; first < sorted.size(); first = end) {
      while (end < sorted.size()
          && Duration.between(sorted.get(first), sorted.get(end)).compareTo(tolerance) <= 0) {
        end++;
      }
      // The first and the last day are only partly known.
      int dayCount =
          days.size()
              - (sorted.get(end - 1).isBefore(firstTime) ? 1 : 0)
              - (sorted.get(first).isAfter(lastTime) ? 1 : 0);
      if (2 * (end - first) > dayCount) {
        times.add(sorted.get((first + end - 1) / 2));
        repeatCount += end - first - 1;
      }
    }
    return repeatCount < 2 ? List.of() : times;
  }

  /** Selects every day, some weekdays, or some days of the month, by the fewest errors. */
  private static Predicate<LocalDate> findDayFilter(NavigableSet<LocalDate> runDays) {
    List<LocalDate> allDays = runDays.first().datesUntil(runDays.last().plusDays(1)).toList();
    Set<DayOfWeek> skippedWeekdays = EnumSet.noneOf(DayOfWeek.class);
    int[] runsLessAbsences = new int[DayOfWeek.values().length + 1];
    allDays.forEach(
        day -> runsLessAbsences[day.getDayOfWeek().getValue()] += runDays.contains(day) ? 1 : -1);
    Stream.of(DayOfWeek.values())
        .filter(weekday -> runsLessAbsences[weekday.getValue()] < 0)
        .forEach(skippedWeekdays::add);
    List<DayFilter> filters =
        List.of(
            new DayFilter(day -> true, 0),
            new DayFilter(day -> !skippedWeekdays.contains(day.getDayOfWeek()), WEEKDAYS_COST),
            createMonthDayFilter(runDays, LocalDate::getDayOfMonth),
            createMonthDayFilter(
                runDays,
                day ->
                    day.getDayOfMonth() == day.lengthOfMonth() ? LAST_DAY : day.getDayOfMonth()));
    return Collections.min(
            filters,
            Comparator.comparingDouble(filter ->
                filter.cost()
                    + allDays.stream()
                        .filter(day -> filter.days().test(day) != runDays.contains(day))
                        .count()))
        .days();
  }

  /** Any set of days fits one month, so each day in the set costs as much as an error. */
  private static DayFilter createMonthDayFilter(
      Set<LocalDate> runDays, Function<LocalDate, Integer> dayNumber) {
    Set<Integer> numbers = runDays.stream().map(dayNumber).collect(Collectors.toSet());
    return new DayFilter(day -> numbers.contains(dayNumber.apply(day)), numbers.size());
  }

  private static ZonedDateTime toTime(long atMs, ZoneId zone) {
    return Instant.ofEpochMilli(atMs).atZone(zone);
  }
}
