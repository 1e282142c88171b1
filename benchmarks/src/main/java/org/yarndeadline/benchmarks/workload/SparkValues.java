package org.yarndeadline.benchmarks.workload;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.yarndeadline.benchmarks.InputException;

/** Parses the values of Spark's settings. Each error names the {@code key}. */
public final class SparkValues {
  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,15})\\s*([a-z]*)");

  private static final Map<String, Double> SECONDS_BY_UNIT =
      Map.of(
          "", 1.0, "us", 1e-6, "ms", 1e-3, "s", 1.0, "m", 60.0, "min", 60.0, "h", 3600.0, "d",
          86_400.0);

  private static final String SIZE_UNITS = "bkmgtp";

  private SparkValues() {}

  /** Parses a time such as {@code 5s}. With no unit it is in seconds. */
  public static double parseSeconds(String key, String text) {
    Matcher quantity = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    Double unitSeconds = quantity.matches() ? SECONDS_BY_UNIT.get(quantity.group(2)) : null;
    if (unitSeconds == null) {
      throw new InputException(key + " is '" + text + "', not a time such as 5s");
    }
    return Long.parseLong(quantity.group(1)) * unitSeconds;
  }

  /** Parses a size such as {@code 4g}. With no unit it is in {@code defaultUnit}, such as 'm'. */
  public static double parseMegabytes(String key, String text, char defaultUnit) {
    Matcher quantity = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!quantity.matches() || !quantity.group(2).matches("[kmgtp]?b?")) {
      throw new InputException(key + " is '" + text + "', not a size such as 4g");
    }
    char unit = quantity.group(2).isEmpty() ? defaultUnit : quantity.group(2).charAt(0);
    return Long.parseLong(quantity.group(1))
        * Math.pow(1024, SIZE_UNITS.indexOf(unit) - SIZE_UNITS.indexOf('m'));
  }

  public static int parseCount(String key, String text, int min) {
    int count = NumberUtils.toInt(text.strip(), Integer.MIN_VALUE);
    if (count < min) {
      throw new InputException(key + " is '" + text + "', not a whole number of at least " + min);
    }
    return count;
  }
}
