package org.yarndeadline.sites;

import java.util.List;

/** A job's allocation count and completion state at one point in a run. */
record JobProgress(int allocationCount, boolean ended) {
  static List<JobProgress> collectAll(SiteRun run) {
    return run.getJobs().stream()
        .map(job -> new JobProgress(job.getAllocationCount(), job.hasEnded()))
        .toList();
  }
}
