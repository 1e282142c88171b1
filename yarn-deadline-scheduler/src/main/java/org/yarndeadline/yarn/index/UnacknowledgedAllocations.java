package org.yarndeadline.yarn.index;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * One job's allocations that its AM's request counts do not reflect yet. An AM sends absolute
 * counts, computed before it reads the containers that the same call returns, so each such
 * container is requested again until the next call. Accessed by the RPC threads and the round
 * thread.
 */
final class UnacknowledgedAllocations {
  /**
   * Several Flink heartbeat intervals, the longest of any framework. After this timeout the AM's
   * counts are used uncorrected.
   */
  static final long ACKNOWLEDGEMENT_TIMEOUT_MS = 30_000;

  private Map<SchedulerRequestKey, Integer> surplus = Map.of();
  private Map<SchedulerRequestKey, Integer> lastAcquired = Map.of();
  private final Map<SchedulerRequestKey, Integer> unacquired = new HashMap<>();
  private long lastAllocateMs;

  /**
   * Records an {@code allocate} call. Returns whether any count that a round has read may have
   * changed.
   *
   * @param asks the requests whose counts still include the {@code acquired} containers
   */
  synchronized boolean afterAllocate(
      List<ResourceRequest> asks, List<Container> acquired, long nowMs) {
    boolean hadAcquired = !lastAcquired.isEmpty();
    lastAllocateMs = nowMs;
    unacquired.clear();
    lastAcquired = countByKey(acquired);
    surplus = Map.of();
    if (!acquired.isEmpty() && !asks.isEmpty()) {
      surplus = new HashMap<>();
      for (ResourceRequest ask : asks) {
        if (ResourceRequest.ANY.equals(ask.getResourceName())) {
          SchedulerRequestKey key = SchedulerRequestKey.create(ask);
          surplus.put(key, lastAcquired.getOrDefault(key, 0));
        }
      }
    }
    return hadAcquired;
  }

  synchronized void recordAllocation(SchedulerRequestKey key) {
    unacquired.merge(key, 1, Integer::sum);
  }

  synchronized boolean hasSurplus(long nowMs) {
    return !surplus.isEmpty() && nowMs - lastAllocateMs < ACKNOWLEDGEMENT_TIMEOUT_MS;
  }

  /** Returns the amount by which the {@code *} count of {@code key} is too high. */
  synchronized int getSurplus(SchedulerRequestKey key, long nowMs) {
    return hasSurplus(nowMs) ? surplus.getOrDefault(key, 0) : 0;
  }

  /** Returns the number of allocations that the host counts of {@code key} do not reflect. */
  synchronized int getUnacknowledgedCount(SchedulerRequestKey key) {
    return unacquired.getOrDefault(key, 0) + lastAcquired.getOrDefault(key, 0);
  }

  private static Map<SchedulerRequestKey, Integer> countByKey(List<Container> containers) {
    if (containers.isEmpty()) {
      return Map.of();
    }
    Map<SchedulerRequestKey, Integer> counts = new HashMap<>();
    for (Container container : containers) {
      counts.merge(SchedulerRequestKey.extractFrom(container), 1, Integer::sum);
    }
    return Collections.unmodifiableMap(counts);
  }
}
