package org.yarndeadline.deadline;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses a time of day, with an optional date before it and an optional zone after it. */
final class DateTimes {
  static final String MISSING_TIME_MESSAGE = "a date needs a time of day";

  /**
   * A time of day within this window before now is not moved to the next day: a nightly job that
   * starts late refers to the time that has just passed.
   */
  private static final Duration LOOKBACK_WINDOW = Duration.ofHours(6);

  private static final int MAX_YEAR = 9999;

  private static final List<DateTimeFormatter> DATE_FORMATS =
      Stream.of(
              "uuuu-M-d",
              "uuuu/M/d",
              "uuuu.M.d",
              "uuuuMMdd",
              "d-MMM-uuuu",
              "[EEEE ][EEE ]d MMMM uuuu",
              "[EEEE ][EEE ]d MMM uuuu",
              "[EEEE ][EEE ]MMMM d uuuu",
              "[EEEE ][EEE ]MMM d uuuu")
          .map(pattern -> buildFormatter(createBuilder(pattern)))
          .toList();

  private static final List<DateTimeFormatter> TIME_FORMATS =
      List.of(createTimeFormatter("h[:mm[:ss", "]][ ]a"), createTimeFormatter("H:mm[:ss", "]"));

  /** Includes formats that would be plain numbers without a preceding date. */
  private static final List<DateTimeFormatter> TIME_FORMATS_AFTER_DATE =
      Stream.concat(
              TIME_FORMATS.stream(),
              Stream.of(
                  createTimeFormatter("HH-mm[-ss", "]"), createTimeFormatter("HH[mm[ss", "]]")))
          .toList();

  /** A hyphen before {@code 06:00} starts the offset of a date with no time. */
  private static final Pattern DATE_TIME_SEPARATOR = Pattern.compile(" at | ?t ?|[ _]|-(?!\\d+:)");

  /** As {@code date}, C's {@code ctime} and {@code java.util.Date} print it. */
  private static final Pattern YEAR_LAST = Pattern.compile("([a-z].*) (\\d+:\\d\\d.*) (\\d{4})");

  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("\\d\\d?([-/.])\\d\\d?\\1\\d\\d.*");

  private record Prefix(DateTimeFormatter formatter, String text, String remainder) {}

  private DateTimes() {}

  /** Parses {@code value}, which must be lower case with single spaces. */
  static Instant parseDateTime(String value, Instant now, ZoneId siteZone)
      throws TimeParseException {
    if (DAY_OR_MONTH_FIRST.matcher(value).matches()) {
      throw new TimeParseException(
          "the order of day and month is unclear unless the year comes first");
    }
    Matcher yearLast = YEAR_LAST.matcher(value);
    String text = yearLast.matches() ? yearLast.replaceFirst("$1 $3 $2") : value;
    try {
      Optional<Prefix> date = findPrefixes(text, DATE_FORMATS).findFirst();
      return date.isPresent()
          ? parseTimeOnDate(date.get(), siteZone)
          : parseNextTimeOfDay(text, now, siteZone);
    } catch (DateTimeException outOfRange) {
      throw new TimeParseException("there is no such date, time or offset");
    }
  }

  private static Instant parseTimeOnDate(Prefix date, ZoneId siteZone) throws TimeParseException {
    LocalDate day = LocalDate.parse(date.text(), date.formatter());
    if (day.getYear() < 0 || day.getYear() > MAX_YEAR) {
      throw new TimeParseException("the year must have four digits");
    }
    Matcher separator = DATE_TIME_SEPARATOR.matcher(date.remainder());
    if (!separator.lookingAt()) {
      throw new TimeParseException(MISSING_TIME_MESSAGE);
    }
    Prefix time =
        findTimePrefix(date.remainder().substring(separator.end()), TIME_FORMATS_AFTER_DATE)
            .orElseThrow(() -> new TimeParseException(MISSING_TIME_MESSAGE));
    ZoneId zone = Zones.parseZone(time.remainder(), day, siteZone);
    return day.atTime(LocalTime.parse(time.text(), time.formatter())).atZone(zone).toInstant();
  }

  private static Instant parseNextTimeOfDay(String text, Instant now, ZoneId siteZone)
      throws TimeParseException {
    Prefix prefix =
        findTimePrefix(text, TIME_FORMATS)
            .orElseThrow(() ->
                new TimeParseException("it is neither a time nor a duration of up to 100 years"));
    LocalTime time = LocalTime.parse(prefix.text(), prefix.formatter());
    ZoneId zone = Zones.parseZone(prefix.remainder(), LocalDate.ofInstant(now, siteZone), siteZone);
    Instant earliest = now.minus(LOOKBACK_WINDOW);
    LocalDate date = LocalDate.ofInstant(earliest, zone);
    Instant sameDay = date.atTime(time).atZone(zone).toInstant();
    return sameDay.isBefore(earliest)
        ? date.plusDays(1).atTime(time).atZone(zone).toInstant()
        : sameDay;
  }

  /**
   * Returns the first match of {@code formatters} that does not end inside a number, an offset or a
   * word such as "America".
   */
  private static Optional<Prefix> findTimePrefix(String text, List<DateTimeFormatter> formatters) {
    return findPrefixes(text, formatters)
        .filter(time -> !time.remainder().matches(time.text().endsWith("m") ? "\\w.*" : "[\\d:].*"))
        .findFirst();
  }

  private static Stream<Prefix> findPrefixes(String text, List<DateTimeFormatter> formatters) {
    return formatters.stream()
        .flatMap(formatter -> {
          ParsePosition position = new ParsePosition(0);
          boolean parsed = formatter.parseUnresolved(text, position) != null;
          int end = position.getIndex();
          return parsed
              ? Stream.of(new Prefix(formatter, text.substring(0, end), text.substring(end)))
              : Stream.empty();
        });
  }

  /** Creates a formatter with an optional fraction after the seconds. */
  private static DateTimeFormatter createTimeFormatter(String upToSeconds, String afterSeconds) {
    return buildFormatter(
        createBuilder(upToSeconds)
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, /* decimalPoint= */ true)
            .appendPattern(afterSeconds)
            .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0));
  }

  private static DateTimeFormatterBuilder createBuilder(String pattern) {
    return new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(pattern);
  }

  private static DateTimeFormatter buildFormatter(DateTimeFormatterBuilder builder) {
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }
}
