package org.yarndeadline.preschedule.order;

import java.util.Comparator;
import java.util.List;
import org.yarndeadline.estimate.Estimate;

/**
 * Priority-constrained expected completion time. The jobs of users with higher priority go first,
 * for as long as that makes no other job miss the time at which its user expects it.
 */
final class EctPolicy implements Policy {
  /**
   * Prevents a burst of node failures, as in a rolling restart, from making admission control
   * reject every job.
   */
  private static final double MAX_RERUN_FACTOR = 2;

  private final DeadlinePolicy deadlinePolicy = new DeadlinePolicy();

  @Override
  public List<Claim> order(Contest contest) {
    double nodeMtbfMs = contest.partition().fleet().nodeLifeMs(contest.nowMs());
    List<Contender> adjustedContenders =
        contest.contenders().stream()
            .map(contender -> adjustForReruns(contender, nodeMtbfMs))
            .toList();
    Comparator<Claim> byUserPriority =
        Comparator.comparingInt(claim -> contest.leaf().settings().priorityOf(claim.job().user()));
    return deadlinePolicy.orderClaims(
        contest.among(adjustedContenders),
        byUserPriority.reversed().thenComparingDouble(Claim::score));
  }

  /**
   * A task of length t that starts again after each failure takes (e^x - 1) / x times as long,
   * where x failures are expected within t. A gang fails with any of its nodes.
   */
  private static Contender adjustForReruns(Contender contender, double nodeMtbfMs) {
    Estimate estimate = contender.estimate();
    double expectedFailures = contender.job().spec().gang() * estimate.taskMs() / nodeMtbfMs;
    return expectedFailures > 0
        ? new Contender(
            contender.job(),
            estimate.times(
                Math.min(MAX_RERUN_FACTOR, Math.expm1(expectedFailures) / expectedFailures)))
        : contender;
  }

  @Override
  public boolean protectsDeadlines() {
    return true;
  }
}
