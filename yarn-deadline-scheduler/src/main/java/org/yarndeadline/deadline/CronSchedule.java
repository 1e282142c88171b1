package org.yarndeadline.deadline;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yarndeadline.model.StartSchedule;

/** A Unix cron expression in a time zone. */
public final class CronSchedule implements StartSchedule {
  private static final CronParser PARSER =
      new CronParser(
          CronDefinitionBuilder.defineCron()
              .withMinutes()
              .withStrictRange()
              .and()
              .withHours()
              .withStrictRange()
              .and()
              .withDayOfMonth()
              .supportsL()
              .withStrictRange()
              .and()
              .withMonth()
              .withStrictRange()
              .and()
              .withDayOfWeek()
              .withValidRange(0, 7)
              .withMondayDoWValue(1)
              .withIntMapping(7, 0)
              .withStrictRange()
              .and()
              .withSupportedNicknameHourly()
              .withSupportedNicknameDaily()
              .withSupportedNicknameMidnight()
              .withSupportedNicknameWeekly()
              .withSupportedNicknameMonthly()
              .instance());

  /** The zone follows the expression, or precedes it as in a crontab. */
  private static final Pattern FORMAT =
      Pattern.compile(
          "(?:(?:cron_)?tz=(?<prefix>\\S++) )?(?<cron>@\\S++|\\S++(?: \\S++){4})(?: (?<suffix>\\S++))?");

  private final String expression;
  private final ZoneId zone;
  private final ExecutionTime times;

  private CronSchedule(String expression, ZoneId zone) {
    this.expression = expression;
    this.zone = zone;
    times = ExecutionTime.forCron(PARSER.parse(expression).validate());
  }

  /**
   * Parses {@code text}, which must be in lower case.
   *
   * @param siteZone the zone to use if {@code text} names none
   * @throws IllegalArgumentException naming the cause
   */
  public static CronSchedule parse(String text, ZoneId siteZone) {
    Matcher parts =
        FORMAT.matcher(text.replace('?', '*').replaceAll("\\s+", " ").replace(", ", ","));
    if (!parts.matches() || (parts.group("prefix") != null && parts.group("suffix") != null)) {
      throw new IllegalArgumentException(
          "The five fields are minute, hour, day of the month, month and day of the week.");
    }
    String zoneText =
        Objects.requireNonNullElse(
            parts.group("prefix"), Objects.requireNonNullElse(parts.group("suffix"), ""));
    ZoneId zone;
    try {
      zone = Zones.parseZone(zoneText, LocalDate.EPOCH, siteZone);
    } catch (TimeParseException exception) {
      throw new IllegalArgumentException(
          "'%s' is not one known time zone, and the expression takes no field for seconds or years."
              .formatted(zoneText),
          exception);
    }
    CronSchedule schedule = new CronSchedule(parts.group("cron"), zone);
    if (schedule.findNextStartMs(0).isEmpty()) {
      throw new IllegalArgumentException("No date matches it.");
    }
    return schedule;
  }

  @Override
  public OptionalLong findNextStartMs(long afterMs) {
    // The library retains the fraction of a second in its result.
    return times.nextExecution(Instant.ofEpochSecond(afterMs / 1000).atZone(zone)).stream()
        .mapToLong(time -> time.toInstant().toEpochMilli())
        .findAny();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CronSchedule schedule
        && expression.equals(schedule.expression)
        && zone.equals(schedule.zone);
  }

  @Override
  public int hashCode() {
    return Objects.hash(expression, zone);
  }

  @Override
  public String toString() {
    return expression.toUpperCase(Locale.ROOT) + " " + zone;
  }
}
