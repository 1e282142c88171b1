package org.yarndeadline.pipeline;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yarndeadline.model.StartSchedule;

/**
 * The schedule by which runs start.
 *
 * @param toleranceMs the maximum offset of a start from its scheduled time
 * @param maxEarlyMs a start that is early by up to this much is still the scheduled run
 */
record Recurrence(StartSchedule schedule, long toleranceMs, long maxEarlyMs) {
  /**
   * A learned schedule is judged by this many of the latest starts. At least {@code
   * MIN_ALIGNED_STARTS} of them must be at its times.
   */
  private static final int RECENT_START_COUNT = 5;

  private static final int MIN_ALIGNED_STARTS = 3;

  /** The tolerance is this fraction of the time between runs, clamped to the bounds below. */
  private static final double TOLERANCE_FRACTION = 0.03;

  private static final long MIN_TOLERANCE_MS = 20_000;
  private static final long MAX_TOLERANCE_MS = 900_000;

  /** A learned time is a median, so a start can be early by this many tolerances. */
  private static final int EARLY_START_TOLERANCES = 4;

  /** After more than this many consecutive missed runs, no further run is expected. */
  private static final int MAX_MISSED_RUNS = PipelineDag.MAX_FAILURES - 1;

  /** A scheduled start, and the number of scheduled starts in a row that were missed before it. */
  record Start(long atMs, int missedRunCount) {}

  /** Returns the recurrence of a declared {@code schedule}, by its gaps after {@code fromMs}. */
  static Recurrence of(StartSchedule schedule, long fromMs) {
    long firstMs = schedule.findNextStartMs(fromMs).orElse(fromMs);
    return new Recurrence(
        schedule,
        computeToleranceMs(schedule.findNextStartMs(firstMs).orElse(firstMs) - firstMs),
        MIN_TOLERANCE_MS);
  }

  private static Recurrence ofLearned(StartSchedule schedule, long toleranceMs) {
    return new Recurrence(schedule, toleranceMs, EARLY_START_TOLERANCES * toleranceMs);
  }

  /**
   * Returns the schedule that best explains the latest {@code starts}. Of equally good ones, it
   * prefers a calendar, which knows the nights and weekends, and then {@code siteZone} to UTC.
   */
  static Optional<Recurrence> learn(StartHistory starts, ZoneId siteZone) {
    List<Long> recentMs = starts.getLatestMs(RECENT_START_COUNT);
    if (recentMs.size() < MIN_ALIGNED_STARTS) {
      return Optional.empty();
    }
    long[] gapsMs =
        IntStream.range(1, recentMs.size())
            .mapToLong(index -> recentMs.get(index) - recentMs.get(index - 1))
            .sorted()
            .toArray();
    long toleranceMs = computeToleranceMs(gapsMs[(gapsMs.length - 1) / 2]);
    List<ZoneId> zones = Stream.of(siteZone.normalized(), ZoneOffset.UTC).distinct().toList();
    List<Recurrence> candidates = new ArrayList<>();
    for (ZoneId zone : zones) {
      LearnedCalendar.learn(starts, toleranceMs, zone)
          .ifPresent(calendar -> candidates.add(ofLearned(calendar, toleranceMs)));
    }
    for (ZoneId zone : zones) {
      for (FixedPeriod period : FixedPeriod.listCandidates(recentMs, zone)) {
        candidates.add(ofLearned(period, computeToleranceMs(period.periodMs())));
      }
    }
    Recurrence best = null;
    double bestScore = 0;
    for (int index = 0; index < candidates.size() && bestScore < recentMs.size(); index++) {
      double score = candidates.get(index).computeScore(recentMs);
      if (score > bestScore) {
        best = candidates.get(index);
        bestScore = score;
      }
    }
    return Optional.ofNullable(best);
  }

  /**
   * Returns the first scheduled start that is in the future or overdue by at most twice the
   * tolerance; empty after too many missed runs.
   */
  Optional<Start> findNextStart(long lastStartMs, long nowMs) {
    OptionalLong startMs = schedule.findNextStartMs(lastStartMs + maxEarlyMs);
    for (int missedCount = 0;
        missedCount <= MAX_MISSED_RUNS && startMs.isPresent();
        missedCount++) {
      Start start = new Start(startMs.getAsLong(), missedCount);
      if (getExpiryMs(start) >= nowMs) {
        return Optional.of(start);
      }
      startMs = schedule.findNextStartMs(start.atMs());
    }
    return Optional.empty();
  }

  /** Returns the time after which {@code start} counts as missed. */
  long getExpiryMs(Start start) {
    return start.atMs() + 2 * toleranceMs;
  }

  /**
   * Returns the number of {@code startsMs} that are at scheduled times, less a fraction for each
   * scheduled time without a start. Returns 0 if there are too few of the former, or too many of
   * the latter.
   */
  private double computeScore(List<Long> startsMs) {
    long endMs = startsMs.get(startsMs.size() - 1) + toleranceMs;
    int maxScheduledCount = startsMs.size() + MAX_MISSED_RUNS;
    int scheduledCount = 0;
    int alignedCount = 0;
    OptionalLong nextMs = schedule.findNextStartMs(startsMs.get(0) - toleranceMs - 1);
    while (nextMs.orElse(Long.MAX_VALUE) <= endMs && ++scheduledCount <= maxScheduledCount) {
      long scheduledMs = nextMs.getAsLong();
      for (long startMs : startsMs) {
        if (Math.abs(startMs - scheduledMs) <= toleranceMs) {
          alignedCount++;
          break;
        }
      }
      nextMs = schedule.findNextStartMs(scheduledMs);
    }
    // Three of five starts often fit some period by chance, but then few gaps are near that period.
    boolean mayBeChance = startsMs.size() - alignedCount > 1 && !hasRegularGaps(startsMs);
    return alignedCount < MIN_ALIGNED_STARTS || scheduledCount > maxScheduledCount || mayBeChance
        ? 0
        : alignedCount - (double) (scheduledCount - alignedCount) / maxScheduledCount;
  }

  /** Returns whether every gap but one is within a quarter of the schedule's own. */
  private boolean hasRegularGaps(List<Long> startsMs) {
    long firstMs = schedule.findNextStartMs(startsMs.get(0)).orElse(0);
    long periodMs = schedule.findNextStartMs(firstMs).orElse(firstMs) - firstMs;
    return IntStream.range(1, startsMs.size())
            .filter(index ->
                Math.abs(startsMs.get(index) - startsMs.get(index - 1) - periodMs) > periodMs / 4)
            .count()
        <= 1;
  }

  private static long computeToleranceMs(long gapMs) {
    return Math.max(
        MIN_TOLERANCE_MS, Math.min(MAX_TOLERANCE_MS, (long) (TOLERANCE_FRACTION * gapMs)));
  }
}
