package org.yarndeadline.estimate;

import java.util.regex.Pattern;

/**
 * Replaces the parts of a name that change from run to run with {@link #MASK}. Names must be in
 * lower case. Masking a masked name changes nothing.
 */
public final class NameMasks {
  public static final String MASK = "#";

  /** Bounds the cost of matching. YARN does not limit a name, and Hive's can be a whole query. */
  private static final int MAX_INPUT_LENGTH = 2_000;

  private static final String WORD_START = "(?<![a-z0-9])";
  private static final String WORD_END = "(?![a-z0-9])";
  private static final String SEPARATOR = "[-_/.:,+ ]{0,2}+";

  private static final String MONTH =
      "(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
          + "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])";

  private static final String WEEKDAY =
      "(?<![a-z])(?:(?:mon|fri|sun)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?"
          + "|sat(?:urday)?)(?![a-z])";

  /** The letters that follow a number within a date or a time. */
  private static final String DATE_SUFFIX =
      "(?:st|nd|rd|th|t|z|[ap]m|utc|gmt|bst|[ce]es?t|[ecmp][sd]t)(?![a-z])";

  /** UUIDs, hashes, and random suffixes, in which letters and digits alternate repeatedly. */
  private static final Pattern ID =
      Pattern.compile(
          WORD_START
              + "(?:(?:[0-9a-f]{8}|#)(?:[-_](?:[0-9a-f]{4}|#)){3}[-_](?:[0-9a-f]{12}|#)"
              + "|(?=[a-f]*+\\d)[0-9a-f]{7,}+"
              + "|[a-z]*+(?:\\d++[a-z]++){2,}+\\d*+)"
              + WORD_END);

  /** The part of a date or an epoch that identifies it. {@link #DATE} extends it. */
  private static final Pattern DATE_CORE =
      Pattern.compile(
          "(?<!\\d)(?:\\d{6,}+|20\\d\\d(?=[-_/.]w?\\d)(?:-w\\d++)?"
              + "|\\d\\d?([-_/.])\\d\\d?\\1(?:20)?\\d\\d(?!\\d)|\\d\\d?:\\d\\d"
              + ("|\\d\\d?(?:st|nd|rd|th)?" + SEPARATOR + MONTH + ")")
              + ("|" + MONTH + SEPARATOR + "\\d++")
              + "|(?<=(?:year|month|day|hour)=)\\d++");

  /** A mask, with the adjacent masks, numbers and words of the same date. */
  private static final Pattern DATE =
      Pattern.compile(
          "(?:(?:%1$s|%2$s)%3$s){0,2}#(?:%3$s(?:#|\\d++|%1$s|%2$s|%4$s))*+"
              .formatted(WEEKDAY, MONTH, SEPARATOR, DATE_SUFFIX));

  private NameMasks() {}

  /** Masks dates, times, epochs and ids. Other short numbers, as in {@code load-2}, remain. */
  public static String maskRunValues(String name) {
    String withoutIds =
        ID.matcher(name.substring(0, Math.min(name.length(), MAX_INPUT_LENGTH))).replaceAll(MASK);
    return mergeMasks(DATE_CORE.matcher(withoutIds).replaceAll(MASK));
  }

  /** Reduces each date to one mask, so that its length and spelling do not matter. */
  static String mergeMasks(String name) {
    return name.contains(MASK) ? DATE.matcher(name).replaceAll(MASK) : name;
  }
}
