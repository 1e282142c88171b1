package org.yarndeadline.sites;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.preschedule.order.Standing;

/**
 * Fails if a queue's aged jobs without a protected deadline receive far less than their documented
 * minimum share, while one that finishes on CapacityScheduler waits for containers that would fit
 * in that share.
 */
final class MinimumShareCheck implements InvariantCheck {
  private static final int AGING_THRESHOLD_SECONDS = 600;
  private static final double MINIMUM_SHARE = 0.1;

  /**
   * The fraction of the share that must be reached. Container granularity and the wait for
   * resources to be released reduce the actual share.
   */
  private static final double TOLERANCE = 0.5;

  private static final int WINDOW_SECONDS = 400;

  private static final class Window {
    int seconds;
    double guaranteedMb;
    double allocatedMb;
  }

  private final List<JobProgress> baselineProgress;
  private final Map<String, Window> windowByQueue = new HashMap<>();

  MinimumShareCheck(List<JobProgress> baselineProgress) {
    this.baselineProgress = baselineProgress;
  }

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {
    Set<String> visitedQueues = new HashSet<>();
    for (WaitingRequest request : snapshot.requests) {
      SiteJob job = request.job;
      if (job.spec.hasDeadline()
          || !isAged(job, snapshot)
          || !request.partition.isEmpty()
          || !baselineProgress.get(job.getNumber() - 1).ended()) {
        continue;
      }
      double guaranteedMb = MINIMUM_SHARE * computeTurnoverMb(request, snapshot);
      if (request.minContainerCount * request.size.getMemorySize() > guaranteedMb
          || !request.isActive()
          || !request.isWithinUserLimit()
          || !request.fitsAfterFiniteContainersEnd()
          || !visitedQueues.add(job.spec.queue())) {
        continue;
      }
      Window window = windowByQueue.computeIfAbsent(job.spec.queue(), _ -> new Window());
      window.seconds += SiteRun.TICK_SECONDS;
      window.guaranteedMb += guaranteedMb;
      window.allocatedMb += sumAgedJobsAllocatedMb(job.spec.queue(), snapshot);
      if (window.seconds >= WINDOW_SECONDS) {
        windowByQueue.remove(job.spec.queue());
        if (window.allocatedMb < TOLERANCE * window.guaranteedMb) {
          return Optional.of(
              "job %d and the other aged jobs of its queue had %.0f%% of their minimum share for %d s"
                  .formatted(
                      job.getNumber(),
                      100 * window.allocatedMb / window.guaranteedMb,
                      window.seconds));
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the part of the queue's guarantee that is used by tasks, and so can be reallocated. */
  private static double computeTurnoverMb(WaitingRequest request, TickSnapshot snapshot) {
    long mb = 0;
    for (SiteJob job : snapshot.run.getLiveJobs()) {
      if (job.spec.queue().equals(request.job.spec.queue()) && job.spec.kind() == Site.Kind.TASKS) {
        mb += computeWorkersMb(job);
      }
    }
    return Math.min(mb, request.leaf.getEffectiveCapacity("").getMemorySize());
  }

  private static long sumAgedJobsAllocatedMb(String queue, TickSnapshot snapshot) {
    long mb = 0;
    for (SiteJob job : snapshot.run.getLiveJobs()) {
      if (job.spec.queue().equals(queue) && isAged(job, snapshot)) {
        JobForecast jobForecast = snapshot.getJobForecast(job);
        mb +=
            jobForecast != null && jobForecast.standing() == Standing.ON_TRACK
                ? 0
                : computeWorkersMb(job);
      }
    }
    return mb;
  }

  private static long computeWorkersMb(SiteJob job) {
    return job.getWorkerCount() == 0
        ? 0
        : job.getAttempt().getCurrentConsumption().getMemorySize() - job.spec.amGb() * 1024L;
  }

  private static boolean isAged(SiteJob job, TickSnapshot snapshot) {
    return snapshot.run.getNowSeconds() - job.spec.submitSeconds() > AGING_THRESHOLD_SECONDS;
  }
}
