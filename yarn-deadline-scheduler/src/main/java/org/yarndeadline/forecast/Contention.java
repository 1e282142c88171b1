package org.yarndeadline.forecast;

import org.yarndeadline.estimate.Estimate;

/**
 * How the other jobs use the partition in which a job or a run needs resources.
 *
 * @param load 0 while they use at most half of it, rising to 1 when they use all of it
 * @param executorShare the part of their usage that is in executors, which end with their jobs
 * @param executorSpread the mean spread of those jobs' estimates, weighted by their executors
 */
record Contention(double load, double executorShare, double executorSpread) {
  static final Contention NONE = new Contention(0, 0, 0);

  /**
   * A job at an AM limit waits for another job to end, as if that had executors of unknown
   * duration.
   */
  static final Contention ACTIVATION = new Contention(0, 1, Estimate.UNKNOWN.spread());
}
