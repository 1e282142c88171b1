package org.yarndeadline.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/**
 * All schedulers' results on one scenario.
 *
 * @param schedulers the runs that count as independent evidence
 * @param repetitions the runs of further seeds on the same jobs
 * @param recordedMissCount the deadlines that the real cluster missed; null unless the jobs are
 *     replayed with their own deadlines
 */
public record ScenarioRuns(
    String title,
    List<SchedulerRuns> schedulers,
    List<Run> repetitions,
    @Nullable Integer recordedMissCount) {
  Optional<SchedulerRuns> findRuns(SchedulerUnderTest scheduler) {
    return schedulers.stream()
        .filter(runs -> runs.scheduler().equals(scheduler.toString()))
        .findFirst();
  }

  /** Returns the peer with the fewest misses among those that preempt, or those that do not. */
  Optional<SchedulerRuns> findBestPeer(boolean preempts) {
    return schedulers.stream()
        .filter(runs -> PeerComparison.isPeer(runs.scheduler(), preempts))
        .min(Comparator.comparingInt(SchedulerRuns::getMissedCount));
  }
}
