package org.yarndeadline.preschedule.order;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Resources;

/**
 * Resource-matching maximum set. Selects the most urgent jobs that fit the queue's share first;
 * then, from the others, the largest set of jobs that fits the remaining share.
 */
final class UrgencyPolicy implements Policy {
  /**
   * A demand for the whole queue adds 2 to the urgency, as much as two other terms at their full
   * value.
   */
  private static final double SHARE_WEIGHT = 2;

  /** A wait of ten minutes, or being bypassed twenty times, adds 1 to the urgency. */
  private static final double WAIT_SCALE_MS = 600_000;

  private static final double BYPASS_COUNT_SCALE = 20;

  /** A job with at least this urgency is urgent. */
  private static final double URGENCY_THRESHOLD = 1;

  private record Entry(Claim claim, Resources demand, double urgency) {}

  @Override
  public List<Claim> order(Contest contest) {
    Resources total = contest.partition().total();
    double totalMb = Math.max(1, total.weightMb(contest.cluster()));
    Resources share = total.times(contest.capacity().shareMb() / totalMb);

    List<Claim> order = new ArrayList<>();
    List<Entry> unselected = new ArrayList<>();
    Resources remaining = share;
    for (Entry entry : rankByUrgency(contest, share)) {
      if (entry.urgency() >= URGENCY_THRESHOLD && entry.demand().fitsIn(remaining)) {
        order.add(entry.claim());
        remaining = remaining.minus(entry.demand());
      } else {
        unselected.add(entry);
      }
    }
    BitSet matched = MaximumSet.of(unselected.stream().map(Entry::demand).toList(), remaining);
    matched.stream().forEach(index -> order.add(unselected.get(index).claim()));
    // Demands are peak values, so unmatched jobs use the resources that the others leave idle.
    matched.flip(0, unselected.size());
    matched.stream().forEach(index -> order.add(unselected.get(index).claim()));
    return order;
  }

  private static List<Entry> rankByUrgency(Contest contest, Resources share) {
    List<Entry> entries = new ArrayList<>();
    int laterJobsServed = 0;
    for (int index = contest.contenders().size() - 1; index >= 0; index--) {
      Contender contender = contest.contenders().get(index);
      Estimate estimate = contender.estimate();
      Resources demand = contest.widthOf(contender).cappedAt(share);
      double completion =
          estimate.service()
              ? 0
              : estimate.servedMbMs() / (estimate.servedMbMs() + estimate.workMbMs());
      long sinceMs =
          estimate.service() ? contender.job().waitingSinceMs() : contender.job().submittedAtMs();
      double urgency =
          SHARE_WEIGHT * demand.shareOf(share)
              + completion
              + (contest.nowMs() - sinceMs) / WAIT_SCALE_MS
              + (estimate.runningWorkers() == 0 ? laterJobsServed / BYPASS_COUNT_SCALE : 0)
              + contest.leaf().settings().priorityOf(contender.job().user());
      entries.add(new Entry(Claim.of(contender, Standing.RANKED), demand, urgency));
      laterJobsServed += estimate.runningWorkers() > 0 ? 1 : 0;
    }
    entries.sort(
        Comparator.<Entry>comparingDouble(entry -> -entry.urgency())
            .thenComparingLong(entry -> entry.claim().job().spec().sequence()));
    return entries;
  }
}
