package org.yarndeadline.deadline;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A pattern in which {@code *} matches any text. Each segment between wildcards is matched at its
 * first occurrence, so matching never backtracks and reads the input once.
 */
public final class Glob {
  /** The middle of a longer input is elided, which bounds the cost of a match. */
  private static final int MAX_TEXT_LENGTH = 400;

  /** Replaces the elided middle. XML cannot contain this character, so no pattern does. */
  private static final char ELISION_MARKER = '\0';

  private final String text;
  private final String prefix;
  private final String suffix;
  private final boolean literal;
  private final List<Segment> middleSegments;

  /** Creates a pattern from {@code text}, which must be lower case. */
  Glob(String text) {
    this.text = text;
    String[] parts = text.split("\\*", -1);
    literal = parts.length == 1;
    prefix = parts[0];
    suffix = parts[parts.length - 1];
    middleSegments = Stream.of(parts).limit(parts.length - 1L).skip(1).map(Segment::new).toList();
  }

  /** Strips, truncates and lower-cases {@code text} for {@link #matches}. */
  static String normalizeInput(String text) {
    String stripped = Whitespace.normalize(text);
    int half = MAX_TEXT_LENGTH / 2;
    String truncated =
        stripped.length() <= MAX_TEXT_LENGTH
            ? stripped
            : stripped.substring(0, half)
                + ELISION_MARKER
                + stripped.substring(stripped.length() - half);
    return truncated.toLowerCase(Locale.ROOT);
  }

  boolean matches(String input) {
    if (literal) {
      return input.equals(text);
    }
    if (!input.startsWith(prefix) || !input.endsWith(suffix)) {
      return false;
    }
    int index = prefix.length();
    for (int segmentIndex = 0; segmentIndex < middleSegments.size() && index >= 0; segmentIndex++) {
      index = middleSegments.get(segmentIndex).findMatchEnd(input, index);
    }
    return index >= 0 && index <= input.length() - suffix.length();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Glob glob && text.equals(glob.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** The literal text between two wildcards. */
  private static final class Segment {
    /** The JVM compares this many characters at once. Beyond that its search can be quadratic. */
    private static final int MAX_PREFIX_LENGTH = 16;

    private final String searchPrefix;
    private final char[] chars;

    /**
     * The Knuth-Morris-Pratt failure table: by matched length, the length that still matches after
     * a mismatch.
     */
    private final int[] failureTable;

    Segment(String text) {
      searchPrefix = text.substring(0, Math.min(MAX_PREFIX_LENGTH, text.length()));
      chars = text.toCharArray();
      failureTable = new int[chars.length + 1];
      for (int length = 1; length < chars.length; length++) {
        failureTable[length + 1] = extendMatch(failureTable[length], chars[length]);
      }
    }

    /** Returns the end index of the first occurrence at or after {@code fromIndex}, or -1. */
    int findMatchEnd(String input, int fromIndex) {
      int index = input.indexOf(searchPrefix, fromIndex);
      if (index < 0) {
        return -1;
      }
      int matched = searchPrefix.length();
      index += matched;
      while (matched < chars.length && chars.length - matched <= input.length() - index) {
        matched = extendMatch(matched, input.charAt(index++));
      }
      return matched == chars.length ? index : -1;
    }

    private int extendMatch(int matched, char nextChar) {
      int length = matched;
      while (length > 0 && chars[length] != nextChar) {
        length = failureTable[length];
      }
      return chars[length] == nextChar ? length + 1 : 0;
    }
  }
}
