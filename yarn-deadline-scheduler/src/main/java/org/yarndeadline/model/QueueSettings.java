package org.yarndeadline.model;

import java.time.Duration;
import java.util.Map;

/**
 * The settings that a queue inherits or sets; docs/settings.md describes each.
 *
 * @param lendSlack whether short jobs may be backfilled ahead of on-track jobs that have enough
 *     slack
 * @param preempts whether its jobs may preempt running containers to meet a deadline
 * @param reservesAhead whether capacity is reserved for its deadline jobs before their submission
 * @param userPriorities by user name; higher comes first
 * @param reserveAfter how long the job with the lowest parallelism waits before {@code
 *     largest-area} promotes it
 */
public record QueueSettings(
    String policy,
    boolean lendSlack,
    boolean preempts,
    boolean reservesAhead,
    Map<String, Integer> userPriorities,
    Duration reserveAfter) {
  public int priorityOf(String user) {
    return userPriorities.getOrDefault(user, 0);
  }
}
