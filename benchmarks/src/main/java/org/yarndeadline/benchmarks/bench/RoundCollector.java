package org.yarndeadline.benchmarks.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.yarn.report.RoundLog;

/**
 * Collects the rounds that a harness's scheduler runs after construction. Only the deadline
 * scheduler has rounds.
 */
final class RoundCollector {
  private final BenchmarkHarness harness;
  private final Set<RoundLog.Entry> preexisting;
  private final Set<RoundLog.Entry> collected = new LinkedHashSet<>();

  RoundCollector(BenchmarkHarness harness) {
    this.harness = harness;
    preexisting = new HashSet<>(getRecentRounds());
  }

  /**
   * The scheduler retains only its most recent rounds, so this must be called every few seconds.
   */
  void collectNewRounds() {
    List<RoundLog.Entry> newRounds = new ArrayList<>(getRecentRounds());
    Collections.reverse(newRounds);
    newRounds.removeAll(preexisting);
    collected.addAll(newRounds);
  }

  /** Returns the collected rounds, oldest first. */
  List<RoundLog.Entry> getRounds() {
    return List.copyOf(collected);
  }

  private List<RoundLog.Entry> getRecentRounds() {
    return harness.rm.getScheduler() instanceof DeadlineScheduler deadlineScheduler
        ? deadlineScheduler.getReporter().getRoundLog().getRecentEntries()
        : List.of();
  }
}
