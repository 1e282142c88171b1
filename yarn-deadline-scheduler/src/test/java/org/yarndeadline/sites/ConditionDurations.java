package org.yarndeadline.sites;

import java.util.HashMap;
import java.util.Map;

/** Measures, for each key, how long a condition has been true at every consecutive tick. */
final class ConditionDurations<K> {
  private record Interval(int startSeconds, int endSeconds) {}

  private final Map<K, Interval> intervalByKey = new HashMap<>();

  /**
   * Records that the condition of {@code key} is true at {@code nowSeconds}, and returns the
   * seconds since it became true.
   */
  int recordAndGetSeconds(K key, int nowSeconds) {
    Interval last = intervalByKey.get(key);
    int startSeconds =
        last != null && nowSeconds - last.endSeconds() <= SiteRun.TICK_SECONDS
            ? last.startSeconds()
            : nowSeconds;
    intervalByKey.put(key, new Interval(startSeconds, nowSeconds));
    return nowSeconds - startSeconds;
  }
}
