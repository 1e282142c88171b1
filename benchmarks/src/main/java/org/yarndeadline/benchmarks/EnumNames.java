package org.yarndeadline.benchmarks;

import java.util.Locale;

/** Formats enum constants for the command line and reports. */
public final class EnumNames {
  private EnumNames() {}

  /** Converts, for example, {@code CAPACITY_FAIR} to {@code capacity-fair}. */
  public static String toKebabCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
