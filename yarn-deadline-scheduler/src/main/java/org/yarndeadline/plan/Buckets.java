package org.yarndeadline.plan;

import java.util.Arrays;

/**
 * The time intervals of a timeline, whose lengths grow geometrically. An amount is constant within
 * a bucket.
 */
public final class Buckets {
  public static final int COUNT = 128;

  /**
   * Two heartbeats. With each bucket 10% longer than the previous one, the buckets cover about six
   * weeks.
   */
  private static final double FIRST_LENGTH_MS = 2_000;

  private static final double GROWTH_FACTOR = 1.1;
  private static final double[] STARTS_MS = new double[COUNT + 1];

  static {
    for (int bucket = 0; bucket < COUNT; bucket++) {
      STARTS_MS[bucket + 1] = STARTS_MS[bucket] + FIRST_LENGTH_MS * Math.pow(GROWTH_FACTOR, bucket);
    }
  }

  private Buckets() {}

  /**
   * Returns the start time of {@code bucket}; for {@link #COUNT}, the end time of the last bucket.
   */
  public static double getStartMs(int bucket) {
    return STARTS_MS[bucket];
  }

  static double getLengthMs(int bucket) {
    return STARTS_MS[bucket + 1] - STARTS_MS[bucket];
  }

  /** Returns the number of buckets that start before {@code timeMs}. */
  public static int countStartingBefore(double timeMs) {
    int index = Arrays.binarySearch(STARTS_MS, 0, COUNT, timeMs);
    return index >= 0 ? index : -index - 1;
  }

  /**
   * Returns the length of the part of {@code bucket} between {@code fromMs} and {@code untilMs}.
   */
  static double getOverlapMs(int bucket, double fromMs, double untilMs) {
    return Math.max(
        0, Math.min(untilMs, STARTS_MS[bucket + 1]) - Math.max(fromMs, STARTS_MS[bucket]));
  }
}
