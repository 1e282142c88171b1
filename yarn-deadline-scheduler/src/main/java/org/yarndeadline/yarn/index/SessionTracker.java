package org.yarndeadline.yarn.index;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.estimate.WorkerActivity;
import org.yarndeadline.model.Framework;

/**
 * Detects the idle periods of one job with long-lived containers, so that each unit of work in a
 * session has its own deadline and estimate. Times are wall-clock times.
 */
final class SessionTracker {
  /** A batch job exits within this time once its workers, or its Tez DAG, have ended. */
  private static final long SHUTDOWN_MS = 15_000;

  /** A Spark driver may compute alone for some time, besides its executors' 60 s idle timeout. */
  private static final long EXECUTORS_IDLE_MS = 120_000;

  /** The timeout for a job whose previous runs show that it is a batch job. */
  private static final long RECURRING_IDLE_MS = 1_800_000;

  /** Stragglers rarely last more than this multiple of all the work before them. */
  private static final int MAX_STRAGGLER_RATIO = 2;

  /** Progress and the passing of time raise no event, so a job without requests is polled. */
  private static final long POLL_INTERVAL_MS = 5_000;

  private static final long NOT_QUIET = Long.MAX_VALUE;

  private final JobDeadlineResolver terms;

  /** Since when the job has shown no sign of work. It is idle once that has lasted long enough. */
  private long quietSinceMs = NOT_QUIET;

  private long startedCount;
  private int peakRunningCount;
  private boolean reportedProgress;
  private int resumeCount;
  private @Nullable Deadline lastDeadline;

  SessionTracker(JobDeadlineResolver terms) {
    this.terms = terms;
  }

  /**
   * Updates the job's idle state, and with it its deadline.
   *
   * @param waiting whether the job has pending requests, or its AM has not started
   * @return whether a new unit of work begins, to which the usage so far does not belong
   */
  boolean update(WorkerActivity activity, boolean waiting, long wallMs) {
    boolean hadWorkers = startedCount > 0;
    boolean quiet = !waiting && activity.startedCount() == startedCount && isQuiet(activity);
    startedCount = activity.startedCount();
    peakRunningCount = Math.max(peakRunningCount, activity.runningCount());
    reportedProgress |= activity.progress() > 0;
    quietSinceMs = quiet ? Math.min(quietSinceMs, wallMs) : NOT_QUIET;
    boolean resumes = !quiet && terms.isIdle();
    if (resumes) {
      resumeCount++;
      peakRunningCount = activity.runningCount();
      // The driver of a batch job can also take minutes to request its first executor.
      terms.markActive(wallMs, /* newPeriod= */ hadWorkers || isSessionLikely());
    } else if (quiet && !terms.isIdle() && hasIdleTimeoutElapsed(activity, wallMs)) {
      terms.markIdle(quietSinceMs);
    }
    Deadline deadline = terms.getDeadline();
    boolean deadlineSet =
        deadline != null
            && deadline.source() == Deadline.Source.CHANGED
            && !deadline.equals(lastDeadline);
    lastDeadline = deadline;
    boolean restartsOnResume =
        hadWorkers && !terms.hasFixedDeadline() && (isDeclaredOrTez() || resumeCount > 1);
    return (resumes && restartsOnResume) || (deadlineSet && (terms.isSession() || terms.isIdle()));
  }

  /** Returns the time until a job without requests must be read again, if its deadline needs it. */
  OptionalLong findPollDelayMs(long wallMs) {
    if (!terms.hasDeadlinePerActivePeriod()) {
      return OptionalLong.empty();
    }
    long untilDeadlineMs = lastDeadline == null ? 0 : lastDeadline.atMs() - wallMs;
    return OptionalLong.of(
        untilDeadlineMs > 0 ? Math.min(POLL_INTERVAL_MS, untilDeadlineMs) : POLL_INTERVAL_MS);
  }

  private boolean isQuiet(WorkerActivity activity) {
    if (activity.runningCount() == 0) {
      return true;
    }
    if (isTez()) {
      // Progress is that of the current DAG, and is reset when a session has none.
      return activity.progress() >= 1
          || (activity.progress() == 0 && (reportedProgress || terms.isSession()));
    }
    // Spark retains its minimum of executors, and those with cached or shuffle data.
    return terms.isSessionFromStart()
        || terms.isIdle()
        || 2 * activity.runningCount() <= peakRunningCount
        || (terms.isSession() && peakRunningCount <= 1);
  }

  private boolean hasIdleTimeoutElapsed(WorkerActivity activity, long wallMs) {
    long quietMs = wallMs - quietSinceMs;
    boolean expiredWhileQuiet =
        lastDeadline != null
            && lastDeadline.atMs() >= quietSinceMs
            && lastDeadline.atMs() <= wallMs;
    if (isSessionLikely()) {
      return expiredWhileQuiet || quietMs >= (isTez() ? SHUTDOWN_MS : EXECUTORS_IDLE_MS);
    }
    if (expiredWhileQuiet && activity.runningCount() == 0 && !activity.recurring()) {
      return quietMs >= SHUTDOWN_MS;
    }
    long stragglerMs =
        activity.runningCount() == 0
            ? 0
            : MAX_STRAGGLER_RATIO * (quietSinceMs - terms.getWorkStartMs());
    return quietMs
        >= Math.max(stragglerMs, activity.recurring() ? RECURRING_IDLE_MS : EXECUTORS_IDLE_MS);
  }

  private boolean isSessionLikely() {
    return isTez() || terms.isSession();
  }

  private boolean isDeclaredOrTez() {
    return isTez() || terms.isSessionFromStart();
  }

  private boolean isTez() {
    return terms.getSpec().framework() == Framework.TEZ;
  }
}
