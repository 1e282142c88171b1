package org.yarndeadline.preschedule.order;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;

/**
 * The default policy. Orders jobs by remaining work weighted by urgency; the schedule overrides
 * that order where a deadline requires it.
 */
final class DeadlinePolicy implements Policy {
  /** A job with no slack is ordered like one a sixth of its size. Tuned on the MapReduce suite. */
  private static final double MAX_WEIGHT = 6;

  /** The urgency of a job whose deadline has passed. */
  private static final double LATE_URGENCY = 0.3;

  /** Weight doubles for a job that has been in the queue this long. */
  private static final double AGING_PERIOD_MS = 3_600_000;

  /** Only one job in forty needs less than its estimate offset by this many standard deviations. */
  private static final double LOWER_BOUND_DEVIATIONS = -2;

  @Override
  public List<Claim> order(Contest contest) {
    return orderClaims(contest, Comparator.comparingDouble(Claim::score));
  }

  @Override
  public boolean protectsDeadlines() {
    return true;
  }

  List<Claim> orderClaims(Contest contest, Comparator<Claim> comparator) {
    List<Claim> order = new ArrayList<>(contest.contenders().size());
    List<Claim> services = new ArrayList<>();
    for (Contender contender : contest.contenders()) {
      if (contender.estimate().service()) {
        services.add(Claim.of(contender, Standing.SERVICE).inPool());
      } else {
        order.add(createClaim(contender, contest));
      }
    }
    order.sort(comparator);
    if (contest.leaf().stockOrder().explicit()) {
      applyCapacityOrderWithoutDeadline(order, contest.leaf());
    }
    order.addAll(services);
    return order;
  }

  private static Claim createClaim(Contender contender, Contest contest) {
    Job job = contender.job();
    double agingFactor = 1 + Math.max(0, contest.nowMs() - job.submittedAtMs()) / AGING_PERIOD_MS;
    if (job.deadlineMs().isEmpty() || isInfeasible(contender, contest.capacity())) {
      Standing standing = job.deadlineMs().isEmpty() ? Standing.NO_DEADLINE : Standing.HOPELESS;
      return Claim.of(contender, standing).withUrgency(agingFactor, Double.POSITIVE_INFINITY);
    }
    double allowedMs = (double) (job.deadlineMs().getAsLong() - contest.nowMs());
    double neededMs = contender.estimate().timeLeftMs(contest.capacity().shareMb());
    double urgency = allowedMs <= 0 ? LATE_URGENCY : Math.min(1, neededMs / allowedMs);
    return Claim.of(contender, Standing.RANKED)
        .withUrgency(agingFactor * (1 + (MAX_WEIGHT - 1) * urgency), allowedMs - neededMs);
  }

  /**
   * Returns whether the deadline could never have been met. Only a measured estimate, or a deadline
   * no later than submission, establishes that.
   */
  private static boolean isInfeasible(Contender contender, Capacity capacity) {
    Estimate estimate = contender.estimate();
    Job job = contender.job();
    double allowedMs = (double) (job.deadlineMs().getAsLong() - job.submittedAtMs());
    if (allowedMs <= 0) {
      return true;
    }
    double totalWorkMs = (estimate.servedMbMs() + estimate.workMbMs()) / capacity.idleMb();
    double standaloneMs =
        estimate.factorAt(LOWER_BOUND_DEVIATIONS) * Math.max(totalWorkMs, estimate.taskMs());
    return estimate.basis().isMeasured() && standaloneMs > allowedMs;
  }

  /** Reorders the jobs without a deadline among themselves into CapacityScheduler's order. */
  private static void applyCapacityOrderWithoutDeadline(List<Claim> claims, Leaf leaf) {
    Predicate<Claim> hasNoDeadline = claim -> claim.standing() == Standing.NO_DEADLINE;
    Iterator<Claim> capacityOrder =
        CapacityOrderPolicy.sortInCapacityOrder(
                claims.stream().filter(hasNoDeadline).toList(), leaf)
            .iterator();
    claims.replaceAll(claim -> hasNoDeadline.test(claim) ? capacityOrder.next() : claim);
  }
}
