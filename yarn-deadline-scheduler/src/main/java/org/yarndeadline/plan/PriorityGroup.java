package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Contest;

/**
 * The jobs of one leaf queue, priority and partition.
 *
 * @param claims in the order of the queue's policy
 * @param protectsDeadlines whether the schedule may change that order
 */
record PriorityGroup(
    Contest contest, QueueLimits limits, List<Claim> claims, boolean protectsDeadlines) {

  /** Returns each job's first claim on all of its requests, or else its first claim. */
  List<Claim> getMainClaims() {
    Map<String, Claim> claimsByJobId = new LinkedHashMap<>(2 * claims.size());
    for (Claim claim : claims) {
      if (Double.isInfinite(claim.upToMb())) {
        claimsByJobId.putIfAbsent(claim.job().id(), claim);
      }
    }
    if (claimsByJobId.size() < contest.contenders().size()) {
      claims.forEach(claim -> claimsByJobId.putIfAbsent(claim.job().id(), claim));
    }
    List<Claim> order = new ArrayList<>(claimsByJobId.values());
    // Of pooled jobs, which share equally, the one with the least work finishes first.
    for (int start = 0, end = 0; !protectsDeadlines && start < order.size(); start = ++end) {
      while (end < order.size() && order.get(end).pooled()) {
        end++;
      }
      order.subList(start, end).sort(Comparator.comparingDouble(Claim::score));
    }
    return order;
  }

  /** Returns for how long these jobs leave nothing to those of lower priority. */
  double getBusyMs() {
    double workMbMs = 0;
    double parallelismMb = 0;
    for (Contender contender : contest.contenders()) {
      workMbMs += contender.estimate().service() ? 0 : contender.estimate().workMbMs();
      parallelismMb += contender.estimate().widthMb();
    }
    double capacityMb = contest.capacity().reachMb();
    return parallelismMb < capacityMb ? 0 : workMbMs / capacityMb;
  }
}
