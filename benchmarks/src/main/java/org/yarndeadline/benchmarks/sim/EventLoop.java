package org.yarndeadline.benchmarks.sim;

import java.util.PriorityQueue;
import org.apache.hadoop.yarn.util.Clock;
import org.yarndeadline.benchmarks.workload.Workload;

/**
 * A discrete-event loop in virtual time. Actions run in time order, and simultaneous actions in
 * insertion order.
 */
final class EventLoop implements Clock {

  private static final long START_MILLIS = Workload.START.toEpochMilli();

  private record Timer(long millis, long sequence, Runnable action) implements Comparable<Timer> {
    @Override
    public int compareTo(Timer other) {
      return millis != other.millis
          ? Long.compare(millis, other.millis)
          : Long.compare(sequence, other.sequence);
    }
  }

  private final PriorityQueue<Timer> timers = new PriorityQueue<>();
  private long millis;
  private long sequence;

  @Override
  public long getTime() {
    return START_MILLIS + millis;
  }

  /** Seconds since the run started. */
  double getElapsedSeconds() {
    return millis / 1000.0;
  }

  void schedule(double seconds, Runnable action) {
    timers.add(new Timer(millis + (long) Math.ceil(seconds * 1000), sequence++, action));
  }

  void schedulePeriodic(double seconds, Runnable action) {
    schedule(
        seconds,
        () -> {
          action.run();
          schedulePeriodic(seconds, action);
        });
  }

  void runNext() {
    Timer next = timers.remove();
    millis = next.millis();
    next.action().run();
  }
}
