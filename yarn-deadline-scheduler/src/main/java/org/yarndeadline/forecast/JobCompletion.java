package org.yarndeadline.forecast;

import java.util.OptionalLong;
import org.yarndeadline.deadline.Deadline;

/**
 * The completion record of a job.
 *
 * @param workEndMs {@code finishedAtMs}, or the start of the idle period in which it ended
 * @param status YARN's final status
 * @param missedAtMs a deadline that had already passed when it was changed or cleared, and still
 *     counts as missed
 */
public record JobCompletion(
    JobDetails details,
    String queue,
    long finishedAtMs,
    long workEndMs,
    String status,
    OptionalLong missedAtMs) {
  /** The final deadline status. */
  public enum Result {
    MET,
    LATE,
    NO_DEADLINE,
    /** The job had a deadline, and failed or was killed. */
    FAILED
  }

  public static Result computeResult(
      OptionalLong deadlineMs, long finishedAtMs, boolean succeeded) {
    if (deadlineMs.isEmpty()) {
      return Result.NO_DEADLINE;
    }
    if (!succeeded) {
      return Result.FAILED;
    }
    return finishedAtMs > deadlineMs.getAsLong() ? Result.LATE : Result.MET;
  }

  public Result getResult() {
    return computeResult(getEffectiveDeadlineMs(), workEndMs, isSuccessful());
  }

  public boolean isSuccessful() {
    return status.equals("SUCCEEDED");
  }

  /** Returns the time from the deadline to the finish; never negative. */
  public long getLatenessMs() {
    return Math.max(0, workEndMs - getEffectiveDeadlineMs().orElse(workEndMs));
  }

  private OptionalLong getEffectiveDeadlineMs() {
    Deadline deadline = details.deadline();
    return missedAtMs.isPresent() || deadline == null
        ? missedAtMs
        : OptionalLong.of(deadline.atMs());
  }
}
