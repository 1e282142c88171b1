package org.yarndeadline.deadline;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Parses a deadline in any supported format. Parsing is case-insensitive, because YARN lower-cases
 * tags.
 */
public final class Deadlines {
  /** The supported formats, for error messages. */
  public static final String VALID_FORMS =
      "a duration from submission (90s, 30m, 2h30m, 1.5h, 1d, PT30M), an instant"
          + " (2027-01-02T06:00:00Z, 2027-01-02 06:00 Europe/Paris), a local date and time"
          + " (2027-01-02 06:00), a time of day (06:00), or an epoch in seconds or milliseconds";

  private static final Pattern SEPARATORS = Pattern.compile("[\\s\\p{Z},]+");

  /** A comma before a fraction of a second, as in ISO 8601 and Python's logs. */
  private static final Pattern DECIMAL_COMMA = Pattern.compile("(?<=:\\d\\d:\\d\\d),(?=\\d)");

  /**
   * Python's timedelta format. Python pads the hour of a time of day with a zero, but never that of
   * a timedelta.
   */
  private static final Pattern DURATION_OR_TIME_OF_DAY =
      Pattern.compile("(1?\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d+)?");

  private static final Pattern PADDED_TIME_OF_DAY = Pattern.compile("0\\d:.*");

  private Deadlines() {}

  /**
   * Like {@link #parseOrThrow} at submission time, but returns empty if {@code text} is invalid or
   * ambiguous.
   */
  public static Optional<Instant> parse(String text, Instant submittedAt, ZoneId zone) {
    try {
      return Optional.of(parseOrThrow(text, submittedAt, submittedAt, zone));
    } catch (TimeParseException exception) {
      return Optional.empty();
    }
  }

  /**
   * Returns the instant that {@code text} specifies.
   *
   * @param submittedAt the reference instant for a duration
   * @param now the reference instant for a time of day
   * @param zone the zone for times that specify none
   */
  public static Instant parseOrThrow(String text, Instant submittedAt, Instant now, ZoneId zone)
      throws TimeParseException {
    String value = DECIMAL_COMMA.matcher(text.toLowerCase(Locale.ROOT)).replaceAll(".");
    value = SEPARATORS.matcher(value).replaceAll(" ").strip();
    if (value.contains("{{") || value.contains("$")) {
      throw new TimeParseException("a template or variable in it was not filled in");
    }
    if (DURATION_OR_TIME_OF_DAY.matcher(value).matches()) {
      throw new TimeParseException(
          "it could be a duration or a time of day, so give its units or leave out the seconds");
    }
    if (Epochs.isNumber(value)) {
      return Epochs.parseNumber(value, now, zone);
    }
    Optional<Duration> duration =
        PADDED_TIME_OF_DAY.matcher(value).matches() ? Optional.empty() : Durations.parse(value);
    return duration.isPresent()
        ? submittedAt.plus(duration.get())
        : DateTimes.parseDateTime(value, now, zone);
  }
}
