package org.yarndeadline.history;

/**
 * Access to the scheduler's learned state. Each call blocks until the current round ends, and is
 * short.
 */
public interface HistorySource {
  /** Every run that is closed in the result has been added to the outcome log. */
  HistorySnapshot exportSnapshot();

  /** Merges {@code storedSnapshot}. Entries in memory are newer and take precedence. */
  void restoreSnapshot(HistorySnapshot storedSnapshot);

  /**
   * Adds the jobs that ended under a previous ResourceManager to the outcome log, once. Call it
   * after the history file has been read.
   */
  void recoverOutcomes();

  /** Applies the events received after the last round. Call only after rounds have stopped. */
  void drainPendingEvents();
}
