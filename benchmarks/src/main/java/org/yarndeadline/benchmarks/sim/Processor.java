package org.yarndeadline.benchmarks.sim;

import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * A machine's cores, with processor sharing. Each computation uses one core, and all slow down
 * equally when demand exceeds the core count.
 */
final class Processor {
  /** A computation with less than this remaining is complete; absorbs rounding errors. */
  private static final double TOLERANCE_SECONDS = 1e-6;

  /** A computation in progress. */
  final class Computation {
    private final double seconds;
    private final double finishServiceSeconds;
    private final Runnable onDone;

    private Computation(double seconds, Runnable onDone) {
      this.seconds = seconds;
      this.finishServiceSeconds = serviceSeconds + seconds;
      this.onDone = onDone;
    }

    /** Returns the completed fraction. */
    double getProgress() {
      updateServiceTime();
      return seconds == 0 ? 1 : Math.min(1, 1 - (finishServiceSeconds - serviceSeconds) / seconds);
    }

    boolean isRunning() {
      return running.contains(this);
    }

    void cancel() {
      updateServiceTime();
      if (running.remove(this)) {
        scheduleNextCompletion();
      }
    }
  }

  private final EventLoop loop;
  private final int cores;
  private final double speed;
  private final PriorityQueue<Computation> running =
      new PriorityQueue<>(
          Comparator.comparingDouble(computation -> computation.finishServiceSeconds));
  private double externalCores;
  private long timerGeneration;

  /** The cumulative service time of a computation that had been running since the start. */
  private double serviceSeconds;

  private double lastUpdateSeconds;

  Processor(EventLoop loop, int cores, double speed) {
    this.loop = loop;
    this.cores = cores;
    this.speed = speed;
  }

  /** Starts a computation that takes {@code seconds} at speed 1. */
  Computation startComputation(double seconds, Runnable onDone) {
    updateServiceTime();
    var computation = new Computation(seconds, onDone);
    running.add(computation);
    scheduleNextCompletion();
    return computation;
  }

  /** Sets the CPU demand of processes outside YARN to {@code demandCores}. */
  void setExternalCores(double demandCores) {
    updateServiceTime();
    externalCores = demandCores;
    scheduleNextCompletion();
  }

  /** Returns the seconds of work that each computation completes per second. */
  double getServiceRate() {
    return speed * getCoreShare();
  }

  double getBusyCores() {
    return (running.size() + externalCores) * getCoreShare();
  }

  double getYarnBusyCores() {
    return running.size() * getCoreShare();
  }

  private double getCoreShare() {
    return cores / Math.max(cores, running.size() + externalCores);
  }

  private void updateServiceTime() {
    serviceSeconds += (loop.getElapsedSeconds() - lastUpdateSeconds) * getServiceRate();
    lastUpdateSeconds = loop.getElapsedSeconds();
  }

  private void scheduleNextCompletion() {
    long generation = ++timerGeneration;
    Computation next = running.peek();
    if (next != null) {
      loop.schedule(
          Math.max(0, next.finishServiceSeconds - serviceSeconds - TOLERANCE_SECONDS)
              / getServiceRate(),
          () -> {
            if (timerGeneration == generation) {
              next.cancel();
              next.onDone.run();
            }
          });
    }
  }
}
