package org.yarndeadline.deadline;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One application tag, without the quotes and brackets that a shell, a properties file or a printed
 * list has left around it. Those need not balance, since a framework splits the list at its commas.
 *
 * @param text the tag as it was submitted
 * @param key empty if the tag has none
 */
record Tag(String text, String key, String value) {
  private static final String QUOTE = "[\\s\"'`\\\\]";
  private static final Pattern KEYED =
      Pattern.compile(
          "[\\s\"'`\\\\\\[({]*+([a-z][\\w.-]*+)" + QUOTE + "*+[=:](.*)", Pattern.DOTALL);
  private static final Pattern QUOTES =
      Pattern.compile("^" + QUOTE + "++|" + QUOTE + "++[\\])}]*+" + QUOTE + "*+$");
  private static final Pattern CLOSING_BRACKETS = Pattern.compile("[\\])}]++$");

  static Tag of(String text) {
    String lowerCase = text.toLowerCase(Locale.ROOT);
    Matcher matcher = KEYED.matcher(lowerCase);
    return matcher.matches()
        ? new Tag(text, matcher.group(1), stripQuotes(matcher.group(2)))
        : new Tag(text, "", stripQuotes(lowerCase));
  }

  /**
   * Returns the value without trailing brackets. Not for names, in which a trailing bracket may be
   * intended.
   */
  String stripClosingBrackets() {
    return CLOSING_BRACKETS.matcher(value).replaceFirst("");
  }

  /** In lower case, with no quotes, and with {@code =} after its key. */
  String toNormalizedText() {
    return key.isEmpty() ? value : key + "=" + value;
  }

  /** Returns the submitted text in quotes, for messages. */
  String toQuotedText() {
    return "'" + text + "'";
  }

  private static String stripQuotes(String text) {
    return QUOTES.matcher(text).replaceAll("");
  }
}
