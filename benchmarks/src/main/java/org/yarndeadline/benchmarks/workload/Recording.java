package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;

/**
 * What happened to a job on a real cluster. Times are seconds since 1970.
 *
 * @param id its application ID, or the empty string
 * @param submitSeconds for a stage with parents, the start of its pipeline's run
 */
public record Recording(String id, int priority, double submitSeconds, double finishSeconds)
    implements Serializable {
  public double getTurnaroundSeconds() {
    return finishSeconds - submitSeconds;
  }

  public Recording withSubmitSeconds(double seconds) {
    return new Recording(id, priority, seconds, finishSeconds);
  }
}
