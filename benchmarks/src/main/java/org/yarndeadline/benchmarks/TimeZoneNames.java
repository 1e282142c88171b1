package org.yarndeadline.benchmarks;

import java.io.OutputStream;
import java.io.PrintStream;
import org.apache.commons.lang3.time.FastDateFormat;

/**
 * The table of time zone names that Hadoop's Commons Lang builds once, for the ResourceManager's
 * first application. Java 25 prints a warning for each three-letter zone in it, and has no flag to
 * turn that off.
 */
public final class TimeZoneNames {
  private TimeZoneNames() {}

  /**
   * Must be called before any other thread starts, because it temporarily replaces {@code
   * System.err}.
   */
  public static void loadWithoutWarnings() {
    PrintStream err = System.err;
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    try {
      FastDateFormat.getInstance("Z");
    } finally {
      System.setErr(err);
    }
  }
}
