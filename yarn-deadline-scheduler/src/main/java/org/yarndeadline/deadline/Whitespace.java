package org.yarndeadline.deadline;

import java.util.regex.Pattern;

/** Normalizes text that was copied from a web page or a document. */
public final class Whitespace {
  private static final Pattern SPACES = Pattern.compile("\\p{Z}");

  /** Zero-width spaces, byte order marks, soft hyphens and direction marks. */
  private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");

  private Whitespace() {}

  /** Replaces each Unicode space with a plain one, removes invisible characters, and strips. */
  public static String normalize(String text) {
    boolean ascii = text.chars().allMatch(character -> character < 0x80);
    return (ascii ? text : SPACES.matcher(INVISIBLE.matcher(text).replaceAll("")).replaceAll(" "))
        .strip();
  }
}
