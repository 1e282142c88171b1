package org.yarndeadline.sites;

import java.util.Optional;

/**
 * Fails if commits are rejected persistently. No state changes between a plan and its commit in
 * these runs, so each rejection means that the planner and CapacityScheduler disagree.
 */
final class RejectedCommitCheck implements InvariantCheck {
  /**
   * A job backs off for at most 10 s after a rejection, so rejections within this interval are
   * attributed to the same allocation.
   */
  private static final int MAX_GAP_SECONDS = 15;

  private static final int MAX_REJECTED_SECONDS = 60;

  private long rejectionCount;
  private int firstRejectionSeconds;
  private int lastRejectionSeconds = -Site.UNBOUNDED_SECONDS;

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {
    int nowSeconds = snapshot.run.getNowSeconds();
    if (snapshot.scheduler.getCounters().getRejectionCount() > rejectionCount) {
      rejectionCount = snapshot.scheduler.getCounters().getRejectionCount();
      firstRejectionSeconds =
          nowSeconds - lastRejectionSeconds > MAX_GAP_SECONDS ? nowSeconds : firstRejectionSeconds;
      lastRejectionSeconds = nowSeconds;
    }
    return lastRejectionSeconds - firstRejectionSeconds > MAX_REJECTED_SECONDS
        ? Optional.of(
            "commits have been rejected since %d s, %d in total"
                .formatted(firstRejectionSeconds, rejectionCount))
        : Optional.empty();
  }
}
