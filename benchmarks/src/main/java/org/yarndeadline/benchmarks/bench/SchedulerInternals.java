package org.yarndeadline.benchmarks.bench;

import java.util.concurrent.locks.Lock;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.yarndeadline.yarn.index.ClusterIndex;

/** Reads, by reflection, private scheduler fields that the benchmarks need. */
final class SchedulerInternals {
  private SchedulerInternals() {}

  static Lock getReadLock(BenchmarkHarness harness) {
    return (Lock) readField(harness.rm.getScheduler(), "readLock");
  }

  static ClusterIndex getClusterIndex(BenchmarkHarness harness) {
    return (ClusterIndex) readField(readField(harness.rm.getScheduler(), "engine"), "index");
  }

  private static Object readField(Object target, String name) {
    try {
      return FieldUtils.readField(target, name, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
