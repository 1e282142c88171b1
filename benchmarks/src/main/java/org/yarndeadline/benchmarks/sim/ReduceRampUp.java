package org.yarndeadline.benchmarks.sim;

import org.yarndeadline.benchmarks.workload.JobStructure;

/** Computes a MapReduce AM's reduce count while maps remain, with Hadoop's default settings. */
final class ReduceRampUp {
  /** {@code mapreduce.job.reduce.slowstart.completedmaps}. */
  private static final double SLOW_START = 0.05;

  /** {@code yarn.app.mapreduce.am.job.reduce.rampup.limit}, and its preemption limit too. */
  private static final double MAX_REDUCE_FRACTION = 0.5;

  private ReduceRampUp() {}

  /**
   * Returns the number of reduces that should be running or requested.
   *
   * @param resourceLimitMb the job's headroom plus the memory allocated to its tasks
   */
  static int computeTargetCount(
      JobStructure jobStructure,
      int doneMaps,
      int runningMaps,
      int waitingMaps,
      long resourceLimitMb) {
    double completedFraction = (double) doneMaps / jobStructure.getMapStage().getTaskCount();
    if (completedFraction < SLOW_START) {
      return 0;
    }
    if (waitingMaps == 0) {
      return jobStructure.getReduceStage().getTaskCount();
    }
    long mapDemandMb = (long) (runningMaps + waitingMaps) * jobStructure.getMapStage().memoryMb();
    double reduceLimitMb =
        Math.max(
            resourceLimitMb * Math.min(completedFraction, MAX_REDUCE_FRACTION),
            (double) (resourceLimitMb - mapDemandMb));
    return (int) (reduceLimitMb / jobStructure.getReduceStage().memoryMb());
  }

  /** Returns the number of its own reduces that an AM preempts for maps that cannot start. */
  static int computePreemptionCount(
      JobStructure jobStructure, int waitingMaps, long resourceLimitMb) {
    double reduceMb = jobStructure.getReduceStage().memoryMb();
    double reducesPerMap = jobStructure.getMapStage().memoryMb() / reduceMb;
    double limit = Math.max(reducesPerMap, resourceLimitMb * MAX_REDUCE_FRACTION / reduceMb);
    return (int) Math.ceil(Math.min(limit, reducesPerMap * waitingMaps));
  }
}
