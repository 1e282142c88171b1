package org.yarndeadline.sites;

import java.util.Optional;

/** Checks one invariant during a run on DeadlineScheduler. */
interface InvariantCheck {
  /**
   * Called after each tick. Returns a description of the violation, or empty if the invariant
   * holds.
   */
  Optional<String> findViolation(TickSnapshot snapshot);
}
