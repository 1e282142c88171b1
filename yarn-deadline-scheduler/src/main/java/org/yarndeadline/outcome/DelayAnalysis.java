package org.yarndeadline.outcome;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The breakdown of the elapsed time of a finished job or run. The component names are stored JSON
 * fields.
 *
 * @param cause the cause of a miss: a {@link MissCauseAnalyzer} constant or a wait reason; null if
 *     there was no miss
 * @param lostMs how much earlier it would have finished with all its requests satisfied
 * @param usualMs the runtime of earlier runs on an empty cluster
 * @param preemptionWouldHaveSaved null unless it was late with preemption disabled
 * @param waits the wait times, by descending {@code lostMs}
 * @param holders the blocking jobs that caused the most lost time
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record DelayAnalysis(
    @Nullable String cause,
    @Nullable String text,
    long lostMs,
    @Nullable Long usualMs,
    boolean ranLonger,
    boolean submittedTooLate,
    @Nullable Boolean preemptionWouldHaveSaved,
    List<WaitTime> waits,
    List<BlockingJob> holders) {

  /**
   * The time spent waiting for one reason.
   *
   * @param lostMs {@code ms}, weighted by the unsatisfied share of the job's demand
   */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record WaitTime(String reason, long ms, long lostMs) {}

  /** An application that used the largest share of the resources that the job waited for. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record BlockingJob(String application, String queue, long lostMs) {}
}
