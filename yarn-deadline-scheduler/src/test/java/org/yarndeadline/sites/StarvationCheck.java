package org.yarndeadline.sites;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fails if a job that finishes on CapacityScheduler has no worker and is allocated none, while it
 * is eligible and other jobs receive allocations. A job is eligible while its user is within the
 * user limit and its request would fit after all finite containers have ended.
 */
final class StarvationCheck implements InvariantCheck {
  /**
   * The starvation threshold of 5 minutes, after which the job is ranked first, plus twice the
   * maximum duration of a finite container.
   */
  private static final int MAX_STARVED_SECONDS = 300 + 2 * 200;

  /**
   * Other jobs must have been allocated this multiple of the request's size, so that backfill is
   * not a violation.
   */
  private static final int MIN_BYPASS_FACTOR = 4;

  private static final class StarvationState {
    final int allocationCount;
    int seconds;
    long bypassedMb;

    StarvationState(int allocationCount) {
      this.allocationCount = allocationCount;
    }
  }

  private final List<JobProgress> baselineProgress;
  private final Map<SiteJob, StarvationState> starvationByJob = new HashMap<>();
  private final Map<SiteJob, Long> allocatedMbByJob = new HashMap<>();

  StarvationCheck(List<JobProgress> baselineProgress) {
    this.baselineProgress = baselineProgress;
  }

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {
    Map<SiteJob, Long> newlyAllocatedMbByJob = new HashMap<>();
    for (SiteJob job : snapshot.run.getLiveJobs()) {
      long newlyAllocatedMb = job.getAllocatedMb() - allocatedMbByJob.getOrDefault(job, 0L);
      if (newlyAllocatedMb > 0) {
        newlyAllocatedMbByJob.put(job, newlyAllocatedMb);
        allocatedMbByJob.put(job, job.getAllocatedMb());
      }
    }
    for (WaitingRequest request : snapshot.requests) {
      SiteJob job = request.job;
      if (job.getWorkerCount() > 0
          || !baselineProgress.get(job.getNumber() - 1).ended()
          || !request.isActive()
          || !request.isWithinUserLimit()
          || !request.fitsAfterFiniteContainersEnd()) {
        continue;
      }
      StarvationState state =
          starvationByJob.compute(
              job,
              (_, last) ->
                  last == null || last.allocationCount != job.getAllocationCount()
                      ? new StarvationState(job.getAllocationCount())
                      : last);
      state.seconds += SiteRun.TICK_SECONDS;
      newlyAllocatedMbByJob.forEach(
          (other, mb) -> state.bypassedMb += bypassesRequest(other, request) ? mb : 0);
      if (state.seconds > MAX_STARVED_SECONDS
          && state.bypassedMb
              > request.size.getMemorySize() * request.minContainerCount * MIN_BYPASS_FACTOR) {
        return Optional.of(
            "job %d had no allocation for %d s, while lower-ranked jobs were allocated %d MB"
                .formatted(job.getNumber(), state.seconds, state.bypassedMb));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns whether an allocation to {@code other} bypasses {@code request}. An older job in the
   * same queue may be starved too, and then has precedence.
   */
  private static boolean bypassesRequest(SiteJob other, WaitingRequest request) {
    SiteJob job = request.job;
    return other.spec.label().equals(request.partition)
        && (other.spec.queue().equals(job.spec.queue())
            ? other.getNumber() > job.getNumber() || other.getWorkerCount() > 1
            : request.isWithinGuarantee());
  }
}
