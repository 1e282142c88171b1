package org.yarndeadline.preschedule.order;

import java.util.List;
import org.yarndeadline.model.Leaf;

/**
 * Orders the jobs of one leaf queue. Limits, gangs, node reservations and placement are handled
 * elsewhere. Called every few seconds for each queue, from one thread; docs/policies.md has an
 * example.
 */
public interface Policy {
  /** Returns at least one claim for each contender, in allocation order. */
  List<Claim> order(Contest contest);

  /**
   * If true, each {@link Contest} contains jobs of one application priority, and higher priorities
   * are served first.
   */
  default boolean priorityIsStrict(Leaf leaf) {
    return true;
  }

  /**
   * If true, capacity is reserved for the deadline of each claim that is {@link Standing#RANKED},
   * and the order is changed as far as those reservations require. {@link #order} must then return
   * exactly one claim for each contender.
   */
  default boolean protectsDeadlines() {
    return false;
  }
}
