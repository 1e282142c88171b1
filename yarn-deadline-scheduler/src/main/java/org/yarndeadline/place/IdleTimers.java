package org.yarndeadline.place;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Tracks how long pending tasks have declined the available resources of each node in a partition.
 * Each task's wait is bounded, but consecutive waits could leave a node idle indefinitely.
 */
final class IdleTimers {
  /** Increases while the node's resources are declined, and decreases otherwise. */
  private final Map<String, Long> idleMsByNodeId = new HashMap<>();

  private Set<String> declinedNodeIds = Set.of();
  private long updatedAtMs;
  private long waitingDisabledUntilMs = Long.MIN_VALUE;

  /**
   * Advances the timers to {@code nowMs}. Returns false for {@code maxWaitMs} after any node's idle
   * time reaches {@code maxWaitMs}.
   */
  boolean updateAndCheckWaitingAllowed(long nowMs, long maxWaitMs) {
    long elapsedMs = nowMs - updatedAtMs;
    updatedAtMs = nowMs;
    declinedNodeIds.forEach(nodeId -> idleMsByNodeId.putIfAbsent(nodeId, 0L));
    idleMsByNodeId.replaceAll((nodeId, nodeIdleMs) ->
        declinedNodeIds.contains(nodeId) ? nodeIdleMs + elapsedMs : nodeIdleMs - elapsedMs);
    idleMsByNodeId.values().removeIf(nodeIdleMs -> nodeIdleMs <= 0);
    if (idleMsByNodeId.values().stream().anyMatch(nodeIdleMs -> nodeIdleMs >= maxWaitMs)) {
      waitingDisabledUntilMs = nowMs + maxWaitMs;
      idleMsByNodeId.clear();
    }
    return nowMs >= waitingDisabledUntilMs;
  }

  /**
   * Retains {@code nodeIds}, which the current round fills with the nodes whose resources it
   * declines.
   */
  void setDeclinedNodeIds(Set<String> nodeIds) {
    declinedNodeIds = nodeIds;
  }
}
