package org.yarndeadline.forecast;

import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.preschedule.order.Claim;

/**
 * An entry in a queue's order.
 *
 * @param job the current state, which may be newer than that in {@code claim}
 */
record QueuedJob(Job job, Claim claim, @Nullable WaitStatus waitStatus) {
  Estimate getEstimate() {
    return claim.estimate();
  }

  boolean canFinish() {
    return !getEstimate().service() && (waitStatus == null || !waitStatus.reason().isPermanent());
  }
}
