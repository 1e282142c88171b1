package org.yarndeadline.history;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.settings.SettingValues;

/**
 * Loads and saves the history, and saves outcomes, on a dedicated thread, so that a slow or
 * unavailable file system blocks no other thread.
 */
public final class HistoryPersister {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryPersister.class);

  /**
   * Sufficient for a healthy file system, and small compared with the ten seconds that a failover
   * waits.
   */
  private static final long SYNC_TIMEOUT_MS = 3_000;

  private final HistorySource historySource;
  private final OutcomeLog outcomeLog;
  private final LongSupplier wallClockMs;
  private volatile Duration retention = Duration.ZERO;
  private final ScheduledExecutorService executor =
      Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "DeadlineScheduler history");
        thread.setDaemon(true);
        return thread;
      });

  /** Null in a standby, which must not write. */
  private @Nullable Configuration conf;

  private @Nullable HistoryStore store;
  private @Nullable Future<?> periodicSave;

  public HistoryPersister(
      HistorySource historySource, OutcomeLog outcomeLog, LongSupplier wallClockMs) {
    this.historySource = historySource;
    this.outcomeLog = outcomeLog;
    this.wallClockMs = wallClockMs;
  }

  public synchronized void start(Configuration hadoopConf, SettingValues settings)
      throws InterruptedException {
    conf = hadoopConf;
    Future<?> firstSave = scheduleSaves(settings);
    // Inline rounds must not depend on thread scheduling.
    if (firstSave != null && settings.getSchedulerSettings().inlineRounds()) {
      awaitWithTimeout(firstSave);
    }
  }

  /** Applies {@code settings} after a refresh. */
  public synchronized void applySettings(SettingValues settings) {
    Future<?> unused = scheduleSaves(settings);
  }

  /**
   * Performs a final save. A save that exceeds {@code SYNC_TIMEOUT_MS} continues in the background.
   */
  public synchronized void stop() throws InterruptedException {
    HistoryStore lastStore = store;
    store = null;
    conf = null;
    Future<?> finalSave =
        lastStore == null
            ? null
            : executor.submit(() -> {
              historySource.drainPendingEvents();
              save(lastStore, /* recoversOutcomes= */ true);
            });
    executor.shutdown();
    if (finalSave != null) {
      awaitWithTimeout(finalSave);
    }
  }

  /** Returns the first save, or null if nothing is saved. */
  private @Nullable Future<?> scheduleSaves(SettingValues settings) {
    if (periodicSave != null) {
      periodicSave.cancel(/* mayInterruptIfRunning= */ false);
    }
    Configuration hadoopConf = conf;
    HistoryLocation location =
        hadoopConf == null ? null : HistoryLocation.of(settings, hadoopConf).orElse(null);
    retention = settings.getOutcomeRetention();
    if (hadoopConf == null || location == null) {
      store = null;
      outcomeLog.setOutcomeFiles(null);
      return null;
    }
    HistoryStore current =
        store != null && store.location.equals(location)
            ? store
            : new HistoryStore(location, hadoopConf, historySource, outcomeLog);
    store = current;
    outcomeLog.setOutcomeFiles(current::getOutcomeFiles);
    long intervalMs = Math.max(1, settings.getHistorySaveInterval().toMillis());
    periodicSave =
        executor.scheduleWithFixedDelay(
            () -> save(current, /* recoversOutcomes= */ true),
            intervalMs,
            intervalMs,
            TimeUnit.MILLISECONDS);
    // After a failover, the other ResourceManager may still be saving its last outcomes.
    return executor.submit(() -> save(current, !HAUtil.isHAEnabled(hadoopConf)));
  }

  private void save(HistoryStore target, boolean recoversOutcomes) {
    boolean saved = false;
    try {
      Instant expiry = Instant.ofEpochMilli(wallClockMs.getAsLong()).minus(retention);
      saved = target.synchronize(expiry, recoversOutcomes);
    } catch (RuntimeException | Error cause) {
      // An exception would cancel the periodic task.
      LOG.error("Cannot save the history", cause);
    }
    if (!saved) {
      outcomeLog.recordFailedSave();
    }
  }

  private static void awaitWithTimeout(Future<?> future) throws InterruptedException {
    try {
      future.get(SYNC_TIMEOUT_MS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException cause) {
      LOG.warn("History file synchronization failed or timed out; continuing without it", cause);
    }
  }
}
