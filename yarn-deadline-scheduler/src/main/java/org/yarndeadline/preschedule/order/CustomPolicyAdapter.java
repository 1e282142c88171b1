package org.yarndeadline.preschedule.order;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.yarndeadline.model.Leaf;

/**
 * Wraps a third-party policy. Jobs that {@code delegate} omits are appended, so that every job has
 * a claim.
 */
record CustomPolicyAdapter(Policy delegate) implements Policy {
  @Override
  public List<Claim> order(Contest contest) {
    List<Claim> order = new ArrayList<>(delegate.order(contest));
    Set<String> orderedJobIds = new HashSet<>();
    order.forEach(claim -> orderedJobIds.add(claim.job().id()));
    for (Contender contender : contest.contenders()) {
      if (!orderedJobIds.contains(contender.job().id())) {
        order.add(Claim.of(contender, Standing.RANKED));
      }
    }
    return order;
  }

  @Override
  public boolean priorityIsStrict(Leaf leaf) {
    return delegate.priorityIsStrict(leaf);
  }

  @Override
  public boolean protectsDeadlines() {
    return delegate.protectsDeadlines();
  }
}
