package org.yarndeadline.pipeline;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.yarndeadline.model.StartSchedule;

/**
 * Starts at a fixed period in the local time of {@code zone}.
 *
 * @param phaseMs the local time of one start
 */
record FixedPeriod(long periodMs, long phaseMs, ZoneId zone) implements StartSchedule {
  /** Periods are multiples of this, as schedules nearly always are. */
  static final long MIN_PERIOD_MS = 300_000;

  private static final long HOUR_MS = 3_600_000;
  private static final long DAY_MS = 24 * HOUR_MS;

  /**
   * Returns each gap between {@code startsMs} as a period, with each start as its phase: a missing
   * or late run makes some of them wrong.
   */
  static List<FixedPeriod> listCandidates(List<Long> startsMs, ZoneId zone) {
    return IntStream.range(1, startsMs.size())
        .mapToObj(index -> roundPeriodMs(startsMs.get(index) - startsMs.get(index - 1)))
        .filter(periodMs -> periodMs > 0)
        .distinct()
        .sorted(Comparator.reverseOrder())
        .flatMap(periodMs -> startsMs.stream().map(startMs -> of(periodMs, startMs, zone)))
        .toList();
  }

  private static FixedPeriod of(long periodMs, long startMs, ZoneId siteZone) {
    // Short periods continue through the repeated hour when the clocks go back.
    ZoneId zone = periodMs > HOUR_MS ? siteZone : ZoneOffset.UTC;
    return new FixedPeriod(periodMs, toLocalMs(startMs, zone), zone);
  }

  @Override
  public OptionalLong findNextStartMs(long afterMs) {
    long periodIndex = Math.floorDiv(toLocalMs(afterMs, zone) - phaseMs, periodMs);
    long startMs;
    do {
      startMs =
          LocalDateTime.ofInstant(
                  Instant.ofEpochMilli(phaseMs + periodIndex++ * periodMs), ZoneOffset.UTC)
              .atZone(zone)
              .toInstant()
              .toEpochMilli();
    } while (startMs <= afterMs);
    return OptionalLong.of(startMs);
  }

  /** Rounds {@code gapMs} to days, hours or five minutes, depending on its magnitude. */
  private static long roundPeriodMs(long gapMs) {
    long unitMs =
        gapMs > DAY_MS - 2 * HOUR_MS ? DAY_MS : gapMs > 3 * HOUR_MS ? HOUR_MS : MIN_PERIOD_MS;
    return (gapMs + unitMs / 2) / unitMs * unitMs;
  }

  private static long toLocalMs(long atMs, ZoneId zone) {
    return atMs + 1000L * zone.getRules().getOffset(Instant.ofEpochMilli(atMs)).getTotalSeconds();
  }
}
