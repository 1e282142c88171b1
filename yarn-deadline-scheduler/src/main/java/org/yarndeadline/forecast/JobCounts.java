package org.yarndeadline.forecast;

import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;

/** Job counts by deadline status. */
public final class JobCounts {
  private final Map<DeadlineStatus, Integer> countsByStatus = new EnumMap<>(DeadlineStatus.class);
  private int permanentlyBlockedCount;

  /** Returns the counts by queue path, for the queues that contain any of {@code jobs}. */
  public static Map<String, JobCounts> countByQueue(Collection<JobForecast> jobs) {
    Map<String, JobCounts> counts = new HashMap<>();
    for (JobForecast job : jobs) {
      counts.computeIfAbsent(job.queue(), path -> new JobCounts()).add(job);
    }
    return counts;
  }

  public void add(JobForecast job) {
    countsByStatus.merge(job.deadlineStatus(), 1, Integer::sum);
    permanentlyBlockedCount +=
        job.waitStatus() != null && job.waitStatus().reason().isPermanent() ? 1 : 0;
  }

  public int getCount(DeadlineStatus status) {
    return countsByStatus.getOrDefault(status, 0);
  }

  /** Returns the number of jobs that no other job's completion can unblock. */
  public int getPermanentlyBlockedCount() {
    return permanentlyBlockedCount;
  }
}
