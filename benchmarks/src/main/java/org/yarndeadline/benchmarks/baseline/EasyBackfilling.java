package org.yarndeadline.benchmarks.baseline;

import java.util.List;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;

/**
 * Orders jobs by submission. The first job that does not fit gets a reservation, and the others
 * backfill.
 */
public final class EasyBackfilling implements Policy {
  @Override
  public List<Claim> order(Contest contest) {
    return contest.contenders().stream()
        .map(contender -> Claim.of(contender, Standing.PROMOTED))
        .toList();
  }
}
