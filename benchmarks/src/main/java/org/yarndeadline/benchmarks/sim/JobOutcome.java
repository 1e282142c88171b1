package org.yarndeadline.benchmarks.sim;

import java.io.Serializable;
import java.util.List;
import org.yarndeadline.benchmarks.workload.Job;

/**
 * The result of a simulated job. Times are seconds from the start of the run.
 *
 * @param application the sequence number of its application ID
 * @param submitSeconds later than the job's submit time only for a stage that waited for its
 *     parents
 * @param amStartSeconds when its first AM container was allocated
 * @param maps totals of its MapReduce maps; zero for other job kinds
 * @param lostContainers containers killed by the scheduler, a node failure or the job's AM
 * @param lostGigabyteSeconds work repeated because the scheduler or a node failure killed a
 *     container
 */
public record JobOutcome(
    Job job,
    int application,
    double submitSeconds,
    double amStartSeconds,
    double finishSeconds,
    MapTotals maps,
    int lostContainers,
    double lostGigabyteSeconds)
    implements Serializable {

  /**
   * Totals over the completed maps.
   *
   * @param turnaroundSeconds the sum of the times from the job's submission to each map's
   *     completion
   * @param blockReadCount the number of maps that read a block
   * @param nodeLocalCount the number of maps that ran on a host with a replica of their block
   */
  public record MapTotals(
      int count, double turnaroundSeconds, int blockReadCount, int nodeLocalCount)
      implements Serializable {
    static final MapTotals NONE = new MapTotals(0, 0, 0, 0);

    public MapTotals plus(MapTotals other) {
      return new MapTotals(
          count + other.count,
          turnaroundSeconds + other.turnaroundSeconds,
          blockReadCount + other.blockReadCount,
          nodeLocalCount + other.nodeLocalCount);
    }

    public static MapTotals sumOutcomes(List<JobOutcome> outcomes) {
      return outcomes.stream().map(JobOutcome::maps).reduce(NONE, MapTotals::plus);
    }
  }

  /** Returns the time from the submission to the finish, less a session's pauses. */
  public double turnaroundSeconds() {
    return finishSeconds - job.submitSeconds() - job.structure().computePauseSeconds();
  }

  public boolean isLate() {
    return latenessSeconds() > 0;
  }

  /**
   * Returns the time from the deadline to the finish, or 0 if the job was on time or had no
   * deadline.
   */
  public double latenessSeconds() {
    Long allowedSeconds = job.allowedSeconds();
    return allowedSeconds == null ? 0 : Math.max(0, turnaroundSeconds() - allowedSeconds);
  }
}
