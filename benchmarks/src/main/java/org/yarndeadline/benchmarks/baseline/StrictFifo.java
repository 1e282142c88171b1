package org.yarndeadline.benchmarks.baseline;

import java.util.ArrayList;
import java.util.List;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;

/** Orders jobs by submission, without backfill: a job that does not fit blocks all later jobs. */
public final class StrictFifo implements Policy {
  @Override
  public List<Claim> order(Contest contest) {
    List<Claim> order = new ArrayList<>();
    double remainingMb = contest.capacity().idleMb();
    for (Claim claim : new EasyBackfilling().order(contest)) {
      order.add(remainingMb >= 0 ? claim : claim.upTo(0));
      remainingMb -= contest.widthMb(claim.contender());
    }
    return order;
  }
}
