package org.yarndeadline.forecast;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.plan.Ranking;

/** Builds cluster forecasts from scheduling rounds. Not thread-safe. */
public final class Forecaster {
  /** AMs report once a second, so a forecast cannot become stale faster. */
  private static final long REFRESH_MS = 1_000;

  /**
   * A job takes a few microseconds and a node less; these intervals limit the cost to 1% of a core.
   */
  private static final double REFRESH_MS_PER_JOB = 1;

  private static final double REFRESH_MS_PER_NODE = 0.2;

  /**
   * The interval between forecasts grows by this for each job, up to {@link #MAX_THROTTLE_MS}, to
   * save CPU.
   */
  private static final double THROTTLE_MS_PER_JOB = 40;

  private static final double MAX_THROTTLE_MS = 4_000;

  private static final int MAX_CLOSED_RUNS = 200;

  private final Calibration calibration = new Calibration();
  private final Deque<RunForecast> closedRuns = new ArrayDeque<>();
  private long nextRefreshMs = Long.MIN_VALUE;

  public boolean needsRefresh(Snapshot snapshot) {
    return snapshot.nowMs() >= nextRefreshMs;
  }

  /** Builds the forecast for the cluster's state after {@code plan} is applied. */
  public ClusterForecast buildForecast(
      Snapshot snapshot, Ranking ranking, AllocationPlan plan, ReportContext reportContext) {
    int nodeCount = snapshot.partitions().stream().mapToInt(Partition::nodeCount).sum();
    double intervalMs =
        REFRESH_MS_PER_JOB * snapshot.jobs().size() + REFRESH_MS_PER_NODE * nodeCount;
    double throttleMs = Math.min(MAX_THROTTLE_MS, THROTTLE_MS_PER_JOB * snapshot.jobs().size());
    nextRefreshMs =
        snapshot.nowMs() + Math.max(REFRESH_MS, (long) Math.max(intervalMs, throttleMs));
    return new ClusterForecastBuilder(snapshot, ranking, plan, reportContext, calibration)
        .build(closedRuns);
  }

  /** Records {@code run}, which can gain no more jobs, and returns its final status. */
  public RunForecast closeRun(PipelineRunPlan runPlan) {
    RunForecast run = RunForecaster.summarizeEndedRun(runPlan, /* closed= */ true);
    if (run.hasSucceeded()) {
      calibration.recordRunFinish(runPlan.id(), run.finishMs().orElseThrow());
    }
    closedRuns.addFirst(run);
    if (closedRuns.size() > MAX_CLOSED_RUNS) {
      closedRuns.removeLast();
    }
    return run;
  }

  /**
   * Must be called for every job that finishes. Returns the accuracy of its forecast, if
   * measurable.
   */
  public Optional<ForecastAccuracy> recordCompletion(JobCompletion completion) {
    return calibration.recordCompletion(completion);
  }

  public List<ErrorModelState> exportState() {
    return calibration.exportState();
  }

  /** Restores the error models that an earlier ResourceManager learned. */
  public void restoreState(List<ErrorModelState> savedStates) {
    calibration.restoreState(savedStates);
  }
}
