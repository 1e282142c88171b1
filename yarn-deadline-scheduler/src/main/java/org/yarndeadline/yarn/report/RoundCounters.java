package org.yarndeadline.yarn.report;

import java.util.concurrent.atomic.AtomicLong;

/** Cumulative counters, safe to read from any thread. */
public final class RoundCounters {
  public final AtomicLong rounds = new AtomicLong();
  public final AtomicLong allocations = new AtomicLong();
  public final AtomicLong rejections = new AtomicLong();
  public final AtomicLong exceptions = new AtomicLong();
  public final AtomicLong greedyFallbacks = new AtomicLong();
  public final AtomicLong fallbackAllocatorRuns = new AtomicLong();

  /** Returns the number of rounds that computed a plan. */
  public long getRoundCount() {
    return rounds.get();
  }

  public long getAllocationCount() {
    return allocations.get();
  }

  /** Returns the number of planned allocations that were not committed. */
  public long getRejectionCount() {
    return rejections.get();
  }

  /** Returns the number of exceptions that were caught and logged. */
  public long getExceptionCount() {
    return exceptions.get();
  }

  /**
   * Returns the number of rounds that used greedy placement because the flow solver failed or could
   * not be loaded.
   */
  public long getGreedyFallbackCount() {
    return greedyFallbacks.get();
  }

  /** Returns the number of failed rounds after which CapacityScheduler's allocator ran. */
  public long getFallbackAllocatorRunCount() {
    return fallbackAllocatorRuns.get();
  }
}
