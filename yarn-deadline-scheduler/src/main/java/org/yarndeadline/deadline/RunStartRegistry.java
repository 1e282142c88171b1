package org.yarndeadline.deadline;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The first submission time of each recent pipeline run. Thread-safe. */
public final class RunStartRegistry {
  /**
   * Four runs for each of 5,000 pipelines, in about 10 MB. The least recently used run is evicted.
   */
  static final int MAX_RUNS = 20_000;

  /** Users cannot join each other's runs. */
  public record Key(String user, String pipeline, String run) {}

  private final Map<Key, AtomicLong> startMsByRun = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * Registers a submission and returns the run's start time. All stages of the run share the
   * returned value, because an earlier submission may be registered later.
   */
  public synchronized AtomicLong registerSubmission(Key run, long submittedAtMs) {
    AtomicLong startMs = startMsByRun.computeIfAbsent(run, unused -> new AtomicLong(submittedAtMs));
    startMs.accumulateAndGet(submittedAtMs, Math::min);
    if (startMsByRun.size() > MAX_RUNS) {
      startMsByRun.remove(startMsByRun.keySet().iterator().next());
    }
    return startMs;
  }

  /** Returns the start times of the runs that pass {@code filter}. */
  public synchronized Map<Key, Long> exportStarts(Predicate<Key> filter) {
    Map<Key, Long> startsMs = new HashMap<>();
    startMsByRun.forEach((run, startMs) -> {
      if (filter.test(run)) {
        startsMs.put(run, startMs.get());
      }
    });
    return startsMs;
  }
}
