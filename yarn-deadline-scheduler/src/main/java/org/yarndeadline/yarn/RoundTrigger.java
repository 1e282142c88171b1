package org.yarndeadline.yarn;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.model.SchedulerSettings;
import org.yarndeadline.yarn.index.ClusterIndex;

/** Decides when rounds run: on their own thread, or inside heartbeats if they are inline. */
final class RoundTrigger {
  /** Interval at which orders and node reservations are re-evaluated when nothing changes. */
  private static final long IDLE_INTERVAL_MS = 1_000;

  private static final long STOP_TIMEOUT_MS = 10_000;

  private final Round round;
  private final ClusterIndex index;
  private final CapacityScheduler scheduler;
  private final Thread thread = new Thread(this::runRounds, "DeadlineScheduler rounds");
  private volatile boolean threadStarted;
  private volatile boolean stopped;

  private long lastInlineMs = Long.MIN_VALUE / 2;
  private long currentTickMs;
  private int tickHeartbeatCount;

  RoundTrigger(Round round, ClusterIndex index, CapacityScheduler scheduler) {
    this.round = round;
    this.index = index;
    this.scheduler = scheduler;
    thread.setDaemon(true);
  }

  void start() {
    if (!index.getSettings().getSchedulerSettings().inlineRounds()) {
      startThread();
    }
  }

  void stop() throws InterruptedException {
    stopped = true;
    LockSupport.unpark(thread);
    thread.join(STOP_TIMEOUT_MS);
  }

  /**
   * Handles a node heartbeat.
   *
   * @param nodeResumed whether a round had skipped the node because of missed heartbeats
   */
  void onHeartbeat(boolean nodeResumed) {
    if (!index.getSettings().getSchedulerSettings().inlineRounds()) {
      // A refresh may have turned inline rounds off.
      if (!threadStarted) {
        startThread();
      }
    } else if (!stopped) {
      runInline(nodeResumed);
    }
  }

  private synchronized void runInline(boolean nodeResumed) {
    long nowMs = index.getNowMs();
    tickHeartbeatCount = nowMs == currentTickMs ? tickHeartbeatCount + 1 : 1;
    currentTickMs = nowMs;
    // If all nodes send a heartbeat in one clock tick, the last heartbeat also triggers a round.
    boolean allReported = tickHeartbeatCount % Math.max(1, scheduler.getNumClusterNodes()) == 0;
    long elapsedMs = nowMs - lastInlineMs;
    boolean intervalElapsed =
        allReported
            || elapsedMs >= index.getSettings().getSchedulerSettings().roundInterval().toMillis();
    if (nodeResumed || (intervalElapsed && round.isNeeded()) || elapsedMs >= IDLE_INTERVAL_MS) {
      lastInlineMs = nowMs;
      round.run();
    }
  }

  private synchronized void startThread() {
    if (!stopped && !threadStarted) {
      threadStarted = true;
      index.setChangeListener(() -> LockSupport.unpark(thread));
      thread.start();
    }
  }

  private void runRounds() {
    while (!stopped) {
      long startNanos = System.nanoTime();
      SchedulerSettings settings = index.getSettings().getSchedulerSettings();
      if (!settings.inlineRounds()) {
        round.run();
      }
      parkUntil(startNanos + Math.max(1_000_000, settings.roundInterval().toNanos()), () -> false);
      parkUntil(startNanos + IDLE_INTERVAL_MS * 1_000_000, round::isNeeded);
    }
  }

  private void parkUntil(long untilNanos, BooleanSupplier wakeCondition) {
    while (!stopped && !wakeCondition.getAsBoolean() && untilNanos - System.nanoTime() > 0) {
      // Clear the interrupt flag, which would make this a busy loop. Only stop() ends the thread.
      Thread.interrupted();
      LockSupport.parkNanos(untilNanos - System.nanoTime());
    }
  }
}
