package org.yarndeadline.benchmarks.workload;

/** The purpose of a job, which determines how it is scored. No scheduler is told. */
public enum JobRole {
  BATCH,
  /** Runs queries at a user's pace. The pauses between them are not part of its turnaround. */
  SESSION,
  /** Ends with a failure, so it has no meaningful finish. */
  FAILED_RUN,
  /** A stream, or a recorded job that had not ended. It only occupies capacity. */
  BACKGROUND;

  public boolean isScored() {
    return this == BATCH || this == SESSION;
  }
}
