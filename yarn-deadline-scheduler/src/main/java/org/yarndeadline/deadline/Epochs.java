package org.yarndeadline.deadline;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses a numeric deadline: an epoch, or a date and time without separators. */
final class Epochs {
  /** GNU date marks an epoch with {@code @}, and Java prints a large double with an exponent. */
  private static final Pattern NUMBER =
      Pattern.compile("@?\\d{1,19}(\\.\\d{1,18})?(e\\+?\\d\\d?)?");

  private static final Pattern COMPACT_DATE_TIME = Pattern.compile("20\\d{10}(\\d\\d)?(\\.\\d+)?");
  private static final int DATE_DIGITS = 8;
  private static final int EPOCH_SECONDS_DIGITS = 10;

  /**
   * Date formats with as many digits as an epoch in seconds. The first is by far the most common.
   */
  private static final List<DateTimeFormatter> AMBIGUOUS_DATE_FORMATS =
      Stream.of("'20'uuMMddHH", "uuMMddHHmm", "ddMM'20'uuHH", "MMdd'20'uuHH")
          .map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH))
          .toList();

  /** A deadline further than this from now is probably an input error. */
  private static final Duration MAX_PLAUSIBLE_DISTANCE = Duration.ofDays(366);

  private Epochs() {}

  static boolean isNumber(String value) {
    return NUMBER.matcher(value).matches();
  }

  static Instant parseNumber(String value, Instant now, ZoneId zone) throws TimeParseException {
    if (COMPACT_DATE_TIME.matcher(value).matches()) {
      return DateTimes.parseDateTime(
          value.substring(0, DATE_DIGITS) + "t" + value.substring(DATE_DIGITS), now, zone);
    }
    BigDecimal number = new BigDecimal(value.replace("@", ""));
    String integerPart = value.matches("\\d+") ? value : number.toBigInteger().toString();
    // Seconds, milliseconds, microseconds or nanoseconds.
    int decimals = integerPart.length() - EPOCH_SECONDS_DIGITS;
    if (decimals < 0 || decimals > 9 || decimals % 3 != 0) {
      throw new TimeParseException(
          integerPart.length() == DATE_DIGITS
              ? DateTimes.MISSING_TIME_MESSAGE
              : "a number needs a unit, unless it is an epoch of 10, 13, 16 or 19 digits");
    }
    BigDecimal seconds = number.movePointLeft(decimals);
    Instant epoch =
        Instant.ofEpochSecond(
            seconds.longValue(), seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
    // Some epochs of any year also parse as a date by coincidence, and must not be rejected.
    boolean ambiguous =
        isPlausible(epoch, now)
            ? parseDate(value, AMBIGUOUS_DATE_FORMATS.get(0), zone)
                .filter(date -> isPlausible(date, now))
                .isPresent()
            : AMBIGUOUS_DATE_FORMATS.stream()
                .anyMatch(formatter -> parseDate(value, formatter, zone).isPresent());
    if (ambiguous) {
      throw new TimeParseException(
          "it could be a date and time, or the epoch of " + epoch + ", which is written @" + value);
    }
    return epoch;
  }

  private static boolean isPlausible(Instant instant, Instant now) {
    return Duration.between(instant, now).abs().compareTo(MAX_PLAUSIBLE_DISTANCE) <= 0;
  }

  private static Optional<Instant> parseDate(
      String digits, DateTimeFormatter formatter, ZoneId zone) {
    try {
      return Optional.of(LocalDateTime.parse(digits, formatter).atZone(zone).toInstant());
    } catch (DateTimeException exception) {
      return Optional.empty();
    }
  }
}
