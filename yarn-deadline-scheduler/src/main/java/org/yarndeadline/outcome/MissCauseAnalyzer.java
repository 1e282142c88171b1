package org.yarndeadline.outcome;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.forecast.WaitReason;

/** Determines the cause of a missed deadline from the job's wait times and runtime. */
final class MissCauseAnalyzer {
  static final String FAILED = "failed";
  static final String RAN_LONGER = "ran_longer";
  static final String SUBMITTED_TOO_LATE = "submitted_too_late";
  static final String UNKNOWN = "unknown";

  /** The runtimes of one job normally vary by about this factor. */
  private static final double RUNTIME_OUTLIER_FACTOR = 1.25;

  /** A victim's default grace period, plus the start-up time of the container that replaces it. */
  private static final long PREEMPTION_DELAY_MS = 25_000;

  private final WaitTimeAccumulator waitTimes;
  private final List<DelayAnalysis.WaitTime> waits;
  private final List<DelayAnalysis.BlockingJob> blockingJobs;
  private final long lostMs;
  private final long neededMs;
  private final long allowedMs;
  private final long latenessMs;
  private final @Nullable Long historicalRuntimeMs;

  private MissCauseAnalyzer(WaitTimeAccumulator waitTimes, long elapsedMs, long latenessMs) {
    this.waitTimes = waitTimes;
    this.latenessMs = latenessMs;
    waits = waitTimes.listWaitTimes();
    blockingJobs = waitTimes.listBlockingJobs();
    lostMs = Math.min(elapsedMs, waits.stream().mapToLong(DelayAnalysis.WaitTime::lostMs).sum());
    neededMs = elapsedMs - lostMs;
    allowedMs = elapsedMs - latenessMs;
    historicalRuntimeMs = waitTimes.getHistoricalRuntimeMs();
  }

  static DelayAnalysis analyze(
      JobCompletion.Result result, WaitTimeAccumulator waitTimes, long elapsedMs, long latenessMs) {
    return new MissCauseAnalyzer(waitTimes, Math.max(0, elapsedMs), latenessMs)
        .buildAnalysis(result);
  }

  private DelayAnalysis buildAnalysis(JobCompletion.Result result) {
    boolean late = result == JobCompletion.Result.LATE;
    String cause =
        late ? findLatenessCause() : result == JobCompletion.Result.FAILED ? FAILED : null;
    Boolean preventableByPreemption =
        (late && !waitTimes.wasPreemptionEnabled())
            ? waitTimes.getPreemptibleMs() - PREEMPTION_DELAY_MS >= latenessMs
            : null;
    return new DelayAnalysis(
        cause,
        cause == null ? null : describeCause(cause, preventableByPreemption),
        lostMs,
        historicalRuntimeMs,
        hasRunLonger(),
        SUBMITTED_TOO_LATE.equals(cause),
        preventableByPreemption,
        waits,
        blockingJobs);
  }

  private boolean hasRunLonger() {
    return historicalRuntimeMs != null && neededMs > RUNTIME_OUTLIER_FACTOR * historicalRuntimeMs;
  }

  private String findLatenessCause() {
    if (lostMs >= latenessMs) {
      boolean runtimeDominates =
          historicalRuntimeMs != null && hasRunLonger() && neededMs - historicalRuntimeMs > lostMs;
      return runtimeDominates ? RAN_LONGER : waits.get(0).reason();
    }
    if (allowedMs > 0 && lostMs + waitTimes.getUnobservedMs() >= latenessMs) {
      return UNKNOWN;
    }
    return historicalRuntimeMs != null && historicalRuntimeMs <= allowedMs
        ? RAN_LONGER
        : SUBMITTED_TOO_LATE;
  }

  private String describeCause(String cause, @Nullable Boolean preventableByPreemption) {
    String text =
        switch (cause) {
          case FAILED -> "It failed, was killed or stopped short.";
          case UNKNOWN -> "It may have waited before the ResourceManager restarted.";
          case RAN_LONGER ->
              "It needed %s, where it usually needs %s."
                  .formatted(
                      TextFormat.formatDuration(neededMs),
                      TextFormat.formatDuration(Objects.requireNonNull(historicalRuntimeMs)));
          case SUBMITTED_TOO_LATE ->
              allowedMs <= 0
                  ? "Its deadline had passed when it was submitted."
                  : "It needed %s even without waiting, and had only %s."
                      .formatted(
                          TextFormat.formatDuration(neededMs),
                          TextFormat.formatDuration(allowedMs));
          default ->
              "It lost %s by waiting, mostly %s.%s"
                  .formatted(
                      TextFormat.formatDuration(lostMs),
                      WaitReason.fromCode(cause).getSummary(),
                      blockingJobs.isEmpty()
                          ? ""
                          : " %s in %s held most of those resources."
                              .formatted(
                                  blockingJobs.get(0).application(), blockingJobs.get(0).queue()));
        };
    return Boolean.TRUE.equals(preventableByPreemption)
        ? text + " Preemption would probably have saved it."
        : text;
  }
}
