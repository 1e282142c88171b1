package org.yarndeadline.benchmarks.bench;

/**
 * A harness's counters, either cumulative or for an interval.
 *
 * @param schedulerNanos CPU time in the scheduler's event handling and in all its own threads
 * @param allocateNanos CPU time in the AMs' calls to {@code allocate}
 * @param usedCount containers that ran a task
 * @param nodeLocalCount used containers on a host with the task's data
 * @param releasedCount containers that an AM released because it had no task for them
 */
record HarnessCounters(
    long elapsedMillis,
    long schedulerNanos,
    long allocateNanos,
    long usedCount,
    long nodeLocalCount,
    long releasedCount) {
  HarnessCounters minus(HarnessCounters earlier) {
    return new HarnessCounters(
        elapsedMillis - earlier.elapsedMillis,
        schedulerNanos - earlier.schedulerNanos,
        allocateNanos - earlier.allocateNanos,
        usedCount - earlier.usedCount,
        nodeLocalCount - earlier.nodeLocalCount,
        releasedCount - earlier.releasedCount);
  }

  double getSchedulerMicrosPerContainer() {
    return schedulerNanos / 1e3 / usedCount;
  }

  double getAllocateMicrosPerContainer() {
    return allocateNanos / 1e3 / usedCount;
  }

  double getNodeLocalPercent() {
    return 100.0 * nodeLocalCount / usedCount;
  }

  double getContainersPerSecond() {
    return 1e3 * usedCount / elapsedMillis;
  }

  double getCpuPercent() {
    return schedulerNanos / 1e4 / elapsedMillis;
  }
}
