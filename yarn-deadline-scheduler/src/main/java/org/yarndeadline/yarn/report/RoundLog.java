package org.yarndeadline.yarn.report;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.AllocationPlan;

/**
 * The most recent rounds that computed a plan, and the total time of all rounds. Only the round
 * thread writes.
 */
public final class RoundLog {
  /**
   * One round.
   *
   * @param nanos the time from reading the index to the last commit
   * @param planNanos the part of {@code nanos} before the first commit
   * @param solveNanos the part of {@code planNanos} spent building and solving flow networks
   * @param allocationCount the planned allocations, some of which commit may reject
   */
  public record Entry(
      long atMs,
      long nanos,
      long planNanos,
      long solveNanos,
      int jobCount,
      int allocationCount,
      int reservationCount) {}

  /** Twenty seconds of a busy cluster, at the default interval. */
  private static final int MAX_ENTRIES = 100;

  private final Deque<Entry> entries = new ArrayDeque<>();
  private long planningNanos;
  private long solvingNanos;
  private long totalRoundNanos;
  private long totalSolveNanos;

  /** Wraps {@code solver} so that its time is added to the current round. */
  public Solver withTiming(Solver solver) {
    return (problem, costs) -> {
      long startNanos = System.nanoTime();
      try {
        return solver.solve(problem, costs);
      } finally {
        solvingNanos += System.nanoTime() - startNanos;
      }
    };
  }

  /** Records that the current round took {@code nanos} to compute its plan. */
  public void recordPlanningTime(long nanos) {
    planningNanos = nanos;
  }

  synchronized void addEntry(long atMs, long nanos, int jobCount, AllocationPlan plan) {
    if (entries.size() == MAX_ENTRIES) {
      entries.removeLast();
    }
    entries.addFirst(
        new Entry(
            atMs,
            nanos,
            planningNanos,
            solvingNanos,
            jobCount,
            plan.allocations().size(),
            plan.nodeReservations().size()));
    totalRoundNanos += nanos;
    totalSolveNanos += solvingNanos;
    solvingNanos = 0;
  }

  /** Newest first. */
  public synchronized List<Entry> getRecentEntries() {
    return List.copyOf(entries);
  }

  synchronized long getTotalRoundNanos() {
    return totalRoundNanos;
  }

  synchronized long getTotalSolveNanos() {
    return totalSolveNanos;
  }
}
