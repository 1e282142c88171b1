package org.yarndeadline.yarn.commit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yarndeadline.model.ContainerAllocation;

/**
 * Excludes jobs whose allocations CapacityScheduler rejects from the next rounds, so that other
 * jobs get the resources. A rejection carries no reason, so the backoff doubles until the job has a
 * round without one.
 */
public final class Backoffs {
  /** About one round. */
  private static final long INITIAL_BACKOFF_MS = 200;

  /** Bounds how long a job waits after the cause of the rejections is resolved. */
  private static final long MAX_BACKOFF_MS = 10_000;

  private record Backoff(long delayMs, long untilMs) {}

  private final Map<String, Backoff> backoffsByJobId = new HashMap<>();

  /** Returns the ids of the jobs excluded from a round at {@code nowMs}. */
  public Set<String> getBackedOffJobIds(long nowMs) {
    Set<String> jobIds = new HashSet<>();
    backoffsByJobId.forEach((jobId, backoff) -> {
      if (nowMs <= backoff.untilMs()) {
        jobIds.add(jobId);
      }
    });
    return jobIds;
  }

  /**
   * Starts or doubles the backoff of each job in {@code rejectedJobIds}, and clears it for the
   * other jobs in {@code plannedAllocations}.
   */
  public void updateBackoffs(
      Set<String> rejectedJobIds, List<ContainerAllocation> plannedAllocations, long nowMs) {
    for (int index = 0; index < plannedAllocations.size() && !backoffsByJobId.isEmpty(); index++) {
      String jobId = plannedAllocations.get(index).job().id();
      if (!rejectedJobIds.contains(jobId)) {
        removeBackoff(jobId);
      }
    }
    for (String jobId : rejectedJobIds) {
      Backoff previous = backoffsByJobId.get(jobId);
      long delayMs =
          previous == null ? INITIAL_BACKOFF_MS : Math.min(MAX_BACKOFF_MS, 2 * previous.delayMs());
      backoffsByJobId.put(jobId, new Backoff(delayMs, nowMs + delayMs));
    }
  }

  public void removeBackoff(String jobId) {
    backoffsByJobId.remove(jobId);
  }
}
