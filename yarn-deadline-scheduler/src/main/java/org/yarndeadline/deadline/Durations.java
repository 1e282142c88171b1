package org.yarndeadline.deadline;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses durations in formats such as {@code 90s}, {@code 2h 30min}, {@code PT30M} and {@code
 * 0:30:00}.
 */
public final class Durations {
  /** Far beyond any job, and small enough that sums of times cannot overflow. */
  private static final Duration MAX_DURATION = Duration.ofDays(36_500);

  private static final Pattern PART =
      Pattern.compile("\\G\\s*+(\\d{1,15}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\s*+([a-z]++)");

  private static final Pattern IGNORED_TOKENS =
      Pattern.compile("^\\+|^in |(?<=[a-z])(,| and(?= ))");

  /** The end of Python's {@code 1 day, 3:00:00} and of pandas' {@code 0 days 00:30:00}. */
  private static final Pattern CLOCK =
      Pattern.compile("(?<![\\d.])(\\d++):([0-5]\\d):([0-5]\\d(?:\\.\\d++)?)$");

  private Durations() {}

  /** Empty unless the whole text is a duration with units, from zero to a hundred years. */
  public static Optional<Duration> parse(String text) {
    String value = IGNORED_TOKENS.matcher(text.strip().toLowerCase(Locale.ROOT)).replaceAll("");
    value = CLOCK.matcher(value).replaceFirst("$1h$2m$3s");
    return (value.startsWith("p") ? parseIso(value) : parseWithUnits(value))
        .filter(duration -> !duration.isNegative() && duration.compareTo(MAX_DURATION) <= 0);
  }

  private static Optional<Duration> parseIso(String value) {
    try {
      return Optional.of(Duration.parse(value));
    } catch (DateTimeException exception) {
      // ISO 8601 also has weeks, and fractions on any unit. An M before the T is a month.
      return value.matches("p([\\d.]+[wd])*(t([\\d.]+[hms])+)?")
          ? parseWithUnits(value.substring(1).replace("t", ""))
          : Optional.empty();
    }
  }

  private static Optional<Duration> parseWithUnits(String value) {
    Matcher part = PART.matcher(value);
    BigDecimal millis = BigDecimal.ZERO;
    long lastUnit = Long.MAX_VALUE;
    int end = 0;
    while (part.find()) {
      long unit = getUnitMs(part.group(2));
      if (unit == 0 || unit >= lastUnit) {
        return Optional.empty();
      }
      millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
      lastUnit = unit;
      end = part.end();
    }
    return end > 0 && end == value.length()
        ? Optional.of(Duration.ofMillis(millis.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue()))
        : Optional.empty();
  }

  private static long getUnitMs(String name) {
    return switch (name) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1_000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      case "w", "week", "weeks" -> 604_800_000;
      default -> 0;
    };
  }
}
