package org.yarndeadline.yarn.report;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsSource;
import org.yarndeadline.forecast.ForecastAccuracy;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.model.Locality;

/** The cluster-wide metrics. */
final class ClusterMetricsSource implements MetricsSource {
  private final RoundCounters counters;
  private final RoundLog roundLog;
  private final LongSupplier forecastAgeMs;
  private final BooleanSupplier watchMode;
  private final OutcomeLog outcomeLog;
  private final AtomicLong nodeLocal = new AtomicLong();
  private final AtomicLong rackLocal = new AtomicLong();
  private final AtomicLong offRack = new AtomicLong();
  private final AtomicLong unknownHost = new AtomicLong();
  private final AtomicLong predictionCount = new AtomicLong();
  private final AtomicLong inRangeCount = new AtomicLong();
  private final AtomicLong errorMs = new AtomicLong();
  private final AtomicLong horizonMs = new AtomicLong();
  private final Map<String, Long> closedRuns = new ConcurrentHashMap<>();
  private volatile Map<RunForecast.Result, Long> openRuns = Map.of();

  ClusterMetricsSource(
      RoundCounters counters,
      RoundLog roundLog,
      LongSupplier forecastAgeMs,
      BooleanSupplier watchMode,
      OutcomeLog outcomeLog) {
    this.outcomeLog = outcomeLog;
    this.watchMode = watchMode;
    this.counters = counters;
    this.roundLog = roundLog;
    this.forecastAgeMs = forecastAgeMs;
  }

  /** Counts the placement of a task that has node-local data somewhere in the cluster. */
  void recordPlacement(Locality locality) {
    AtomicLong count =
        switch (locality) {
          case NODE -> nodeLocal;
          case RACK -> rackLocal;
          case ANY -> offRack;
        };
    count.incrementAndGet();
  }

  void recordUnknownHostPlacement() {
    unknownHost.incrementAndGet();
  }

  void updateOpenRuns(List<RunForecast> runs) {
    openRuns =
        runs.stream()
            .filter(run -> run.runPlan().isOpen() && run.runPlan().hasStarted())
            .collect(Collectors.groupingBy(RunForecast::result, Collectors.counting()));
  }

  void recordRunResult(String verdict) {
    closedRuns.merge(verdict, 1L, Long::sum);
  }

  private long getOpenRunCount(RunForecast.Result result) {
    return openRuns.getOrDefault(result, 0L);
  }

  private long getClosedRunCount(JobCompletion.Result result) {
    return closedRuns.getOrDefault(TextFormat.toCode(result), 0L);
  }

  void recordPredictionScore(ForecastAccuracy score) {
    predictionCount.incrementAndGet();
    inRangeCount.addAndGet(score.inRange() ? 1 : 0);
    errorMs.addAndGet(score.errorMs());
    horizonMs.addAndGet(score.remainingMs());
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    collector
        .addRecord("DeadlineScheduler")
        .setContext("yarn")
        .addGauge(
            info("WatchMode", "1 if CapacityScheduler makes every decision, else 0"),
            watchMode.getAsBoolean() ? 1 : 0)
        .addGauge(
            info("UnsavedOutcomes", "Outcomes that wait to be saved"), outcomeLog.getUnsavedCount())
        .addCounter(
            info("FailedSaves", "Saves of the history or the outcomes that failed"),
            outcomeLog.getFailedSaveCount())
        .addCounter(info("Rounds", "Rounds that planned"), counters.getRoundCount())
        .addCounter(
            info("RoundMicros", "Total time in rounds"), roundLog.getTotalRoundNanos() / 1000)
        .addCounter(
            info("SolveMicros", "Total time in the solver"), roundLog.getTotalSolveNanos() / 1000)
        .addCounter(info("Grants", "Containers granted"), counters.getAllocationCount())
        .addCounter(
            info("RefusedCommits", "Planned grants that commit turned down"),
            counters.getRejectionCount())
        .addCounter(
            info("Fallbacks", "Rounds placed greedily for want of the flow solver"),
            counters.getGreedyFallbackCount())
        .addCounter(
            info("Rescues", "Failed rounds after which CapacityScheduler's allocator ran"),
            counters.getFallbackAllocatorRunCount())
        .addCounter(
            info("Faults", "Exceptions that were worked around"), counters.getExceptionCount())
        .addCounter(
            info("NodeLocalGrants", "Tasks placed on a node with their data"), nodeLocal.get())
        .addCounter(
            info("RackLocalGrants", "Tasks placed in the rack of their data"), rackLocal.get())
        .addCounter(
            info("OffRackGrants", "Tasks placed outside the racks of their data"), offRack.get())
        .addCounter(
            info("UnknownHostGrants", "Tasks that named only hosts with no NodeManager"),
            unknownHost.get())
        .addCounter(
            info("Predictions", "Finished jobs whose halfway prediction was checked"),
            predictionCount.get())
        .addCounter(
            info("PredictionsInRange", "Those that ended within the 80% range"), inRangeCount.get())
        .addCounter(
            info("PredictionErrorMillis", "Total absolute error of those predictions"),
            errorMs.get())
        .addCounter(
            info("PredictionHorizonMillis", "Total time that those jobs really had left"),
            horizonMs.get())
        .addGauge(
            info("PipelinesOnTrack", "Runs that should meet their deadline"),
            getOpenRunCount(RunForecast.Result.ON_TRACK))
        .addGauge(
            info("PipelinesAtRisk", "Runs that will probably miss their deadline"),
            getOpenRunCount(RunForecast.Result.AT_RISK))
        .addGauge(
            info("PipelinesLate", "Unfinished runs past their deadline"),
            getOpenRunCount(RunForecast.Result.LATE))
        .addCounter(
            info("PipelinesMet", "Runs that ended in time"),
            getClosedRunCount(JobCompletion.Result.MET))
        .addCounter(
            info("PipelinesMissed", "Runs that ended late"),
            getClosedRunCount(JobCompletion.Result.LATE))
        .addCounter(
            info("PipelinesFailed", "Runs that failed or were abandoned"),
            getClosedRunCount(JobCompletion.Result.FAILED))
        .addGauge(
            info("OutlookAgeMillis", "Time since the last outlook"), forecastAgeMs.getAsLong());
  }
}
