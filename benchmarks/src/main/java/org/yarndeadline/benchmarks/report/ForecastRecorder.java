package org.yarndeadline.benchmarks.report;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.DeadlineStatus;
import org.yarndeadline.forecast.FinishEstimate;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Compares the forecasts that the scheduler publishes in one run with each job's outcome. */
public final class ForecastRecorder implements Observer {
  /** A job's finish estimate is sampled again when the job's age has grown by this factor. */
  private static final double SAMPLE_AGE_FACTOR = 1.02;

  private static final Set<DeadlineStatus> FLAGGED_STATUSES =
      Set.of(DeadlineStatus.AT_RISK, DeadlineStatus.LATE, DeadlineStatus.HOPELESS);

  /** One job's contribution to a statistic. */
  public record Sample(Statistic statistic, boolean isPositive) implements Serializable {}

  /** A share of the jobs that describes the forecasts' accuracy. */
  public enum Statistic {
    AT_FIRST("In range: first"),
    AT_A_QUARTER("at 1/4"),
    AT_HALF("at 1/2"),
    AT_THREE_QUARTERS("at 3/4"),
    FLAGGED("Late jobs flagged early"),
    ENDED_LATE("Flagged jobs late");

    final String heading;

    Statistic(String heading) {
      this.heading = heading;
    }
  }

  /** The predictions for one job, by its age in milliseconds. */
  private static final class PredictionHistory {
    final NavigableMap<Long, FinishEstimate> forecasts = new TreeMap<>();
    long submittedAtMs;
    long flaggedAtAgeMs = Long.MAX_VALUE;
  }

  private final Map<String, PredictionHistory> jobs = new HashMap<>();

  /** Records the current cluster forecast, if the scheduler publishes one. */
  @Override
  public void onTick(double seconds, VirtualResourceManager rm) {
    if (rm.getScheduler() instanceof DeadlineScheduler scheduler) {
      ClusterForecast clusterForecast = scheduler.getReporter().getForecast();
      clusterForecast
          .jobs()
          .values()
          .forEach(job -> recordJobForecast(job, clusterForecast.atMs()));
    }
  }

  /**
   * Evaluates the recorded predictions against {@code outcomes} . A pipeline counts as flagged once
   * any of its stages is.
   */
  public List<Sample> evaluate(List<JobOutcome> outcomes) {
    Map<Integer, PredictionHistory> byApplication = new HashMap<>();
    jobs.forEach((id, history) -> byApplication.put(ApplicationId.fromString(id).getId(), history));
    if (byApplication.isEmpty()) {
      return List.of();
    }
    List<Sample> samples = new ArrayList<>();
    for (List<JobOutcome> stages : Scoring.groupScored(outcomes, JobOutcome::job)) {
      double flaggedAtSeconds = Double.POSITIVE_INFINITY;
      for (JobOutcome stage : stages) {
        PredictionHistory history =
            byApplication.getOrDefault(stage.application(), new PredictionHistory());
        evaluateRanges(history, stage, samples);
        flaggedAtSeconds =
            Math.min(flaggedAtSeconds, stage.submitSeconds() + history.flaggedAtAgeMs / 1000.0);
      }
      evaluateFlag(flaggedAtSeconds, Scoring.mergeStages(stages), samples);
    }
    return List.copyOf(samples);
  }

  private void recordJobForecast(JobForecast job, long atMs) {
    PredictionHistory history = jobs.computeIfAbsent(job.id(), _ -> new PredictionHistory());
    history.submittedAtMs = job.details().metadata().submittedAtMs();
    long ageMs = atMs - history.submittedAtMs;
    if (FLAGGED_STATUSES.contains(job.deadlineStatus())) {
      history.flaggedAtAgeMs = Math.min(history.flaggedAtAgeMs, ageMs);
    }
    if (job.finishEstimate() != null
        && (history.forecasts.isEmpty()
            || ageMs > SAMPLE_AGE_FACTOR * history.forecasts.lastKey())) {
      history.forecasts.put(ageMs, job.finishEstimate());
    }
  }

  private void evaluateRanges(PredictionHistory history, JobOutcome outcome, List<Sample> samples) {
    long durationMs = Math.round(1000 * (outcome.finishSeconds() - outcome.submitSeconds()));
    List<Statistic> quarters =
        List.of(
            Statistic.AT_FIRST,
            Statistic.AT_A_QUARTER,
            Statistic.AT_HALF,
            Statistic.AT_THREE_QUARTERS);
    for (int quarter = 0; quarter < quarters.size() && !history.forecasts.isEmpty(); quarter++) {
      long ageMs = Math.max(history.forecasts.firstKey(), durationMs * quarter / quarters.size());
      samples.add(
          new Sample(
              quarters.get(quarter),
              history
                  .forecasts
                  .floorEntry(ageMs)
                  .getValue()
                  .contains(history.submittedAtMs + durationMs)));
    }
  }

  private void evaluateFlag(double flaggedAtSeconds, JobOutcome outcome, List<Sample> samples) {
    Long allowedSeconds = outcome.job().allowedSeconds();
    boolean flagged =
        allowedSeconds != null && flaggedAtSeconds - outcome.submitSeconds() < allowedSeconds / 2.0;
    boolean late = outcome.isLate();
    if (late) {
      samples.add(new Sample(Statistic.FLAGGED, flagged));
    }
    if (flagged) {
      samples.add(new Sample(Statistic.ENDED_LATE, late));
    }
  }
}
