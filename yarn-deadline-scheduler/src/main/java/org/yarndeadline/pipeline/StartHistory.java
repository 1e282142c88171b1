package org.yarndeadline.pipeline;

import java.util.ArrayList;
import java.util.List;

/**
 * The wall-clock start times of a pipeline's latest runs with a deadline, oldest first. The recent
 * ones are complete, and show the times of day. Of the older ones, one a day shows the days.
 */
public record StartHistory(List<Long> startsMs) {
  static final StartHistory EMPTY = new StartHistory(List.of());

  /** Two days of a run every 15 minutes in business hours. */
  private static final int MAX_CONSECUTIVE_STARTS = 96;

  /** A run on five weekdays has then skipped seven weekends, and a monthly run has three years. */
  private static final int MAX_DAYS = 36;

  /** Starts that are this far apart count as different days. */
  private static final long DAY_GAP_MS = 20 * 3_600_000;

  /** Runs that start together, as in a backfill, count as one. */
  StartHistory withStart(long startMs) {
    if (!startsMs.isEmpty() && startMs - getLastMs() < FixedPeriod.MIN_PERIOD_MS / 2) {
      return this;
    }
    List<Long> retainedMs = new ArrayList<>();
    List<Integer> dayStartIndexes = new ArrayList<>();
    long dayStartMs = Long.MIN_VALUE / 2;
    for (int index = 0; index <= startsMs.size(); index++) {
      long atMs = index < startsMs.size() ? startsMs.get(index) : startMs;
      boolean startsDay = atMs - dayStartMs >= DAY_GAP_MS;
      if (startsDay) {
        dayStartMs = atMs;
        dayStartIndexes.add(retainedMs.size());
      }
      if (startsDay || startsMs.size() - index < MAX_CONSECUTIVE_STARTS) {
        retainedMs.add(atMs);
      }
    }
    int firstIndex = dayStartIndexes.get(Math.max(0, dayStartIndexes.size() - MAX_DAYS));
    return new StartHistory(List.copyOf(retainedMs.subList(firstIndex, retainedMs.size())));
  }

  long getLastMs() {
    return startsMs.get(startsMs.size() - 1);
  }

  /** Returns the latest starts, between which none has been dropped. */
  List<Long> getConsecutiveStartsMs() {
    return getLatestMs(MAX_CONSECUTIVE_STARTS);
  }

  List<Long> getLatestMs(int count) {
    return startsMs.subList(Math.max(0, startsMs.size() - count), startsMs.size());
  }
}
