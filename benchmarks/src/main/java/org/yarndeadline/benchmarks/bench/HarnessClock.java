package org.yarndeadline.benchmarks.bench;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.util.Clock;

/** A virtual clock that advances in discrete ticks until {@link #switchToRealTime} is called. */
final class HarnessClock implements Clock {
  private volatile long tickMillis = System.currentTimeMillis();
  private volatile long offsetMillis;
  private volatile boolean realTime;

  @Override
  public long getTime() {
    return realTime ? System.currentTimeMillis() + offsetMillis : tickMillis;
  }

  void switchToRealTime() {
    offsetMillis = tickMillis - System.currentTimeMillis();
    realTime = true;
  }

  /** Advances by {@code millis}. In real-time mode, blocks until the time of that tick. */
  void advance(long millis) {
    long nextTickMillis = tickMillis + millis;
    tickMillis = nextTickMillis;
    while (getTime() < nextTickMillis) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(nextTickMillis - getTime()));
    }
  }
}
