package org.yarndeadline.benchmarks.bench;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.hadoop.yarn.util.Clock;

/**
 * Acquires the scheduler's read lock every millisecond, as a heartbeat would. The maximum wait
 * underestimates the longest write lock hold time by at most that millisecond.
 */
final class LockProbe implements AutoCloseable {
  private static final long PROBE_INTERVAL_NANOS = 1_000_000;

  /** The probe detects a GC only when it is next scheduled and acquires the lock. */
  private static final long GC_DETECTION_DELAY_MS = 10;

  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  private final Lock lock;
  private final Clock clock;
  private final NavigableSet<Long> gcPauseTimesMs = new ConcurrentSkipListSet<>();
  private final Thread thread = new Thread(this::runProbeLoop, "lock probe");
  private volatile boolean closed;
  private volatile double maxWaitMs;
  private volatile double maxWaitExcludingGcMs;

  LockProbe(Lock lock, Clock clock) {
    this.lock = lock;
    this.clock = clock;
    thread.setDaemon(true);
    thread.start();
  }

  double getMaxWaitMs() {
    return maxWaitMs;
  }

  /** Returns the maximum wait, excluding waits that overlapped a GC pause. */
  double getMaxWaitExcludingGcMs() {
    return maxWaitExcludingGcMs;
  }

  /**
   * Returns whether a GC pause occurred between the clock times {@code fromMs} and {@code toMs}.
   */
  boolean hasGcPauseBetween(long fromMs, long toMs) {
    return !gcPauseTimesMs.subSet(fromMs, toMs + GC_DETECTION_DELAY_MS).isEmpty();
  }

  @Override
  public void close() {
    closed = true;
    Uninterruptibles.joinUninterruptibly(thread);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes.
  private void runProbeLoop() {
    long lastGcCount = getGcCount();
    while (!closed) {
      long gcCount = getGcCount();
      if (gcCount != lastGcCount) {
        lastGcCount = gcCount;
        gcPauseTimesMs.add(clock.getTime());
      }
      long startNanos = System.nanoTime();
      double waitedMs;
      lock.lock();
      try {
        waitedMs = (System.nanoTime() - startNanos) / 1e6;
      } finally {
        lock.unlock();
      }
      maxWaitMs = Math.max(maxWaitMs, waitedMs);
      if (getGcCount() == gcCount) {
        maxWaitExcludingGcMs = Math.max(maxWaitExcludingGcMs, waitedMs);
      }
      LockSupport.parkNanos(PROBE_INTERVAL_NANOS);
    }
  }

  private static long getGcCount() {
    return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }
}
