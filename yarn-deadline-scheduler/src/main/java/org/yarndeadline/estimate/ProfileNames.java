package org.yarndeadline.estimate;

import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Maps the names of a recurring job's runs to one profile name. */
public final class ProfileNames {
  /** The profile name of a job whose name does not identify its workload. */
  public static final String NONE = "";

  private static final int MAX_LENGTH = 100;

  /** Digit sequences, and short hexadecimal words that contain a digit. */
  private static final Pattern NUMBER =
      Pattern.compile("(?<![a-z0-9])(?=[a-f]*\\d)[0-9a-f]{4,}(?![a-z0-9])|\\d+");

  /** The prefix of a number that is part of the name, as in etl-step1, q17 or stage_2. */
  private static final Pattern STEP =
      Pattern.compile("(?<![0-9a-z])(?:([a-z]+)|(?:step|stage|phase|part|query)[-_ =:#])$");

  /** Words before a number that changes from run to run. */
  private static final Pattern CALENDAR =
      Pattern.compile("h|hr|hour|d|day|w|week|month|run|try|attempt");

  /** Longer numbers are counters or ids, regardless of their prefix. */
  private static final int MAX_STEP_DIGITS = 2;

  private ProfileNames() {}

  /** Returns the profile name of a job that has no {@code profile} tag. */
  public static String of(String jobName) {
    // Masking shortens a name, so its first MAX_LENGTH masked characters are within this prefix.
    String name =
        StringUtils.left(NameMasks.maskRunValues(jobName.toLowerCase(Locale.ROOT)), 4 * MAX_LENGTH);
    String masked =
        NUMBER
            .matcher(name)
            .replaceAll(number -> isStepNumber(name, number) ? number.group() : NameMasks.MASK);
    return StringUtils.left(NameMasks.mergeMasks(masked), MAX_LENGTH);
  }

  /**
   * Returns the profile name that history files up to version 4 have for {@code jobName}, once
   * migrated. They cut a name before masking it, which no migration can undo.
   */
  public static String ofVersionFour(String jobName) {
    return of(StringUtils.left(jobName, MAX_LENGTH));
  }

  /** Returns {@code name} with every number masked, as version 1 of the history file has it. */
  static String maskNumbers(String name) {
    return NameMasks.mergeMasks(NUMBER.matcher(name).replaceAll(NameMasks.MASK));
  }

  private static boolean isStepNumber(String name, MatchResult number) {
    if (number.group().length() > MAX_STEP_DIGITS) {
      return false;
    }
    Matcher prefixMatcher = STEP.matcher(name.substring(0, number.start()));
    return prefixMatcher.find()
        && (prefixMatcher.group(1) == null || !CALENDAR.matcher(prefixMatcher.group(1)).matches());
  }
}
