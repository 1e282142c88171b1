package org.yarndeadline.yarn.index;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The scheduler's clock with steps removed. When the wall clock is set, ages, wait times and task
 * durations stay continuous, and wall-clock instants such as deadlines shift by the size of the
 * step.
 */
final class MonotonicClock {
  private static final Logger LOG = LoggerFactory.getLogger(MonotonicClock.class);

  /** A smaller forward step is about one task duration, an error that the estimates tolerate. */
  private static final long MIN_FORWARD_STEP_MS = 20_000;

  private final LongSupplier clock;
  private boolean realTime;
  private long lastMs = Long.MIN_VALUE;
  private long lastNanos;
  private long offsetMs;

  MonotonicClock(LongSupplier clock) {
    this.clock = clock;
  }

  /**
   * Forward steps are detected only in real time, because a simulated clock jumps forward normally.
   */
  synchronized void setRealTime(boolean value) {
    realTime = value;
  }

  synchronized long getNowMs() {
    long nowMs = clock.getAsLong() + offsetMs;
    long nanos = System.nanoTime();
    if (nowMs < lastMs) {
      nowMs = compensateStep(nowMs, lastMs);
    } else if (realTime && lastMs != Long.MIN_VALUE) {
      long expectedMs = lastMs + TimeUnit.NANOSECONDS.toMillis(nanos - lastNanos);
      if (nowMs - expectedMs >= MIN_FORWARD_STEP_MS) {
        nowMs = compensateStep(nowMs, expectedMs);
      }
    }
    lastMs = nowMs;
    lastNanos = nanos;
    return nowMs;
  }

  /** Returns the offset to add to a wall-clock time. It is negative after a forward step. */
  synchronized long getOffsetMs() {
    return offsetMs;
  }

  private long compensateStep(long observedMs, long expectedMs) {
    if (Math.abs(observedMs - expectedMs) >= MIN_FORWARD_STEP_MS) {
      LOG.warn(
          "The wall clock stepped by {} ms. Deadlines keep their instants.",
          observedMs - expectedMs);
    }
    offsetMs += expectedMs - observedMs;
    return expectedMs;
  }
}
