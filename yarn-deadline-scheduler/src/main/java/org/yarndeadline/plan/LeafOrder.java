package org.yarndeadline.plan;

import java.util.List;
import org.yarndeadline.preschedule.order.Claim;

/**
 * A leaf queue's claims, in allocation order.
 *
 * @param revision the revision of the leaf queue from which the order was computed
 */
public record LeafOrder(List<Claim> claims, long revision, long createdAtMs) {
  /** Cheaper than comparing the claims, for two orders of one leaf. */
  public boolean isSameAs(LeafOrder other) {
    return revision == other.revision && createdAtMs == other.createdAtMs;
  }
}
