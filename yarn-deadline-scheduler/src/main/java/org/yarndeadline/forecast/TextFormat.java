package org.yarndeadline.forecast;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Formats numbers, times and names for display. */
public final class TextFormat {
  private static final String ELLIPSIS = "...";

  private TextFormat() {}

  /** {@code AT_RISK} gives "at risk". */
  public static String formatEnum(Enum<?> constant) {
    return toCode(constant).replace('_', ' ');
  }

  /** {@code AT_RISK} gives "at_risk", for programs. */
  public static String toCode(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** To the second, in a form that a deadline tag accepts. */
  public static String formatInstant(long atMs, ZoneId zone) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        Instant.ofEpochSecond(Math.floorDiv(atMs, 1000)).atZone(zone));
  }

  public static @Nullable String formatInstant(OptionalLong atMs, ZoneId zone) {
    return atMs.isEmpty() ? null : formatInstant(atMs.getAsLong(), zone);
  }

  /** The two largest units, as in {@code 2h30m}. */
  public static String formatDuration(long ms) {
    Duration time = Duration.ofMillis(ms);
    if (time.toDays() > 0) {
      return time.toDays() + "d" + formatPart(time.toHoursPart(), "h");
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h" + formatPart(time.toMinutesPart(), "m");
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + formatPart(time.toSecondsPart(), "s");
    }
    return ms > 0 && ms < 1000 ? ms + "ms" : time.toSeconds() + "s";
  }

  /** To two decimals, without the unit. */
  public static String formatGigabytes(long mb) {
    return mb % 1024 == 0
        ? Long.toString(mb / 1024)
        : Double.toString(Math.round(mb / 10.24) / 100.0);
  }

  /**
   * Replaces the control characters, line separators and bidirectional controls in user-supplied
   * {@code text} with {@code ?}.
   */
  public static String sanitizeLine(String text) {
    StringBuilder line = new StringBuilder(text.length());
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      boolean isSeparatorOrBidiControl =
          (character >= 0x2028 && character <= 0x202e)
              || (character >= 0x2066 && character <= 0x2069);
      line.append(isSeparatorOrBidiControl || Character.isISOControl(character) ? '?' : character);
    }
    return line.toString();
  }

  /**
   * Shortens {@code text} to {@code maxLength} code points by replacing its middle with "...",
   * because similar names usually differ at the end.
   */
  public static String abbreviate(String text, int maxLength) {
    if (text.codePointCount(0, text.length()) <= maxLength) {
      return text;
    }
    int retainedCount = maxLength - ELLIPSIS.length();
    return text.substring(0, text.offsetByCodePoints(0, retainedCount - retainedCount / 2))
        + ELLIPSIS
        + text.substring(text.offsetByCodePoints(text.length(), -(retainedCount / 2)));
  }

  /** Escapes {@code cell} so that a spreadsheet does not evaluate it as a formula. */
  public static String escapeFormula(String cell) {
    return cell.replaceFirst("^(?=\\s*[-+=@]|[\\t\\r\\n])", "'");
  }

  private static String formatPart(int count, String unit) {
    return count == 0 ? "" : count + unit;
  }
}
