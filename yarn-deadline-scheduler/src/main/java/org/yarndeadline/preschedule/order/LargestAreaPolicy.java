package org.yarndeadline.preschedule.order;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Largest area first, with reservation and backfilling. A job that has waited past its threshold is
 * promoted and may reserve; the others backfill the remaining capacity, largest area first.
 */
final class LargestAreaPolicy implements Policy {
  /** Tuned on rigid jobs: one that needs half of the queue waits an eighth of the threshold. */
  private static final double THRESHOLD_EXPONENT = 3;

  @Override
  public List<Claim> order(Contest contest) {
    List<Claim> promoted = new ArrayList<>();
    List<Claim> backfilling = new ArrayList<>();
    for (Contender contender : contest.contenders()) {
      if (computePromotionTimeMs(contender, contest) <= contest.nowMs()) {
        promoted.add(Claim.of(contender, Standing.PROMOTED));
      } else {
        backfilling.add(Claim.of(contender, Standing.BACKFILLING));
      }
    }
    // Sorted by promotion time, so that a newly promoted job never takes over a reservation.
    promoted.sort(
        Comparator.comparingDouble(claim -> computePromotionTimeMs(claim.contender(), contest)));
    backfilling.sort(
        Comparator.comparingDouble(claim -> -computeAreaMbMs(claim.contender(), contest)));
    promoted.addAll(backfilling);
    return promoted;
  }

  /**
   * A job with higher parallelism is less likely to fit without a reservation, so it is promoted
   * sooner.
   */
  private static double computePromotionTimeMs(Contender contender, Contest contest) {
    double share = Math.min(1, contest.widthMb(contender) / contest.capacity().idleMb());
    long thresholdMs = contest.leaf().settings().reserveAfter().toMillis();
    return contender.job().submittedAtMs() + thresholdMs * Math.pow(1 - share, THRESHOLD_EXPONENT);
  }

  private static double computeAreaMbMs(Contender contender, Contest contest) {
    return contender.job().spec().gang() > 1
        ? contest.widthMb(contender) * contender.estimate().taskMs()
        : contender.estimate().workMbMs();
  }
}
