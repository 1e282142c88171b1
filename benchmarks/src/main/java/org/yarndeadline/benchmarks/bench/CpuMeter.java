package org.yarndeadline.benchmarks.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/** Accumulates the CPU time that the calling thread spends in selected actions. */
final class CpuMeter {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private long totalNanos;

  /** Runs {@code action} and returns its CPU time in nanoseconds. */
  static long measureNanos(Runnable action) {
    long startNanos = THREADS.getCurrentThreadCpuTime();
    action.run();
    return THREADS.getCurrentThreadCpuTime() - startNanos;
  }

  /**
   * Returns the total CPU time of all live threads except the caller's. Excludes the JVM's JIT
   * compiler and GC threads.
   */
  static long getOtherThreadsNanos() {
    return Arrays.stream(THREADS.getAllThreadIds())
        .filter(id -> id != Thread.currentThread().threadId())
        .map(id -> Math.max(0, THREADS.getThreadCpuTime(id)))
        .sum();
  }

  void runMeasured(Runnable action) {
    totalNanos += measureNanos(action);
  }

  long getTotalNanos() {
    return totalNanos;
  }
}
