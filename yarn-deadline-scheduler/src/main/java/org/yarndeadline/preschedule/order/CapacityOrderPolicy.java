package org.yarndeadline.preschedule.order;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.model.Leaf;

/** Uses CapacityScheduler's order. Deadlines are only monitored. */
final class CapacityOrderPolicy implements Policy {
  @Override
  public List<Claim> order(Contest contest) {
    List<Claim> claims = new ArrayList<>();
    for (Contender contender : contest.contenders()) {
      claims.add(Claim.of(contender, Standing.STOCK));
    }
    return sortInCapacityOrder(claims, contest.leaf());
  }

  /** CapacityScheduler's fair ordering policy ignores application priority. */
  @Override
  public boolean priorityIsStrict(Leaf leaf) {
    return !leaf.stockOrder().fair();
  }

  /**
   * Sorts {@code claims} in CapacityScheduler's order. Jobs that are not active yet come last, in
   * submission order.
   */
  static List<Claim> sortInCapacityOrder(List<Claim> claims, Leaf leaf) {
    Map<String, Integer> indexByJobId = new HashMap<>();
    for (String jobId : leaf.stockOrder().jobIds().get()) {
      indexByJobId.put(jobId, indexByJobId.size());
    }
    List<Claim> ordered = new ArrayList<>(claims);
    ordered.sort(
        Comparator.<Claim>comparingInt(
                claim -> indexByJobId.getOrDefault(claim.job().id(), Integer.MAX_VALUE))
            .thenComparingLong(claim -> claim.job().spec().sequence()));
    if (leaf.stockOrder().fair()) {
      ordered.replaceAll(Claim::inPool);
    }
    return ordered;
  }
}
