package org.yarndeadline.outcome;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.ResourceDeficit;
import org.yarndeadline.forecast.WaitReason;
import org.yarndeadline.forecast.WaitStatus;

/** Accumulates one job's wait times from its forecasts. Not thread-safe. */
public final class WaitTimeAccumulator {
  /** Bounds the memory of a long job. The entry with the least lost time is evicted. */
  private static final int MAX_BLOCKING_JOBS = 16;

  private static final int MAX_REPORTED_BLOCKING_JOBS = 3;

  /** Up to this job age, the estimate is still based only on earlier runs. */
  private static final long MAX_HISTORICAL_ESTIMATE_AGE_MS = 30_000;

  private static final class Total {
    double ms;
    double lostMs;
  }

  private record BlockingJobId(String application, String queue) {}

  private final Map<WaitReason, Total> byReason = new EnumMap<>(WaitReason.class);
  private final Map<BlockingJobId, Double> lostMsByBlockingJob = new HashMap<>();
  private double preemptibleMs;
  private double historicalRuntimeMs = Double.NaN;
  private boolean preemptionEnabled;
  private long unobservedMs;
  private long lastUpdateMs;

  /**
   * Creates an accumulator. For a recovered job, {@code observedFromMs} is later than {@code
   * submittedAtMs}.
   */
  public WaitTimeAccumulator(long submittedAtMs, long observedFromMs) {
    unobservedMs = Math.max(0, observedFromMs - submittedAtMs);
    lastUpdateMs = submittedAtMs + unobservedMs;
  }

  /**
   * Attributes the whole interval since the previous forecast to the current state of {@code job}.
   */
  public void update(JobForecast job, ClusterForecast clusterForecast) {
    ResourceDeficit deficit = job.deficit();
    long elapsedMs = Math.max(0, clusterForecast.atMs() - lastUpdateMs);
    lastUpdateMs = clusterForecast.atMs();
    if (Double.isNaN(historicalRuntimeMs)
        && lastUpdateMs - job.details().metadata().submittedAtMs()
            <= MAX_HISTORICAL_ESTIMATE_AGE_MS) {
      historicalRuntimeMs =
          deficit.historicalRemainingMs()
              + (double) (lastUpdateMs - job.details().startedAtMs().orElse(lastUpdateMs));
    }
    preemptionEnabled = deficit.preemptionEnabled();
    WaitStatus wait = job.waitStatus();
    if (wait == null) {
      return;
    }
    double lostMs = elapsedMs * deficit.deniedShare();
    Total total = byReason.computeIfAbsent(wait.reason(), unused -> new Total());
    total.ms += (double) elapsedMs;
    total.lostMs += lostMs;
    preemptibleMs += elapsedMs * deficit.preemptibleShare();
    JobForecast blockingJob =
        job.blockingJobId() == null ? null : clusterForecast.jobs().get(job.blockingJobId());
    if (blockingJob != null) {
      addBlockingTime(new BlockingJobId(blockingJob.id(), blockingJob.queue()), lostMs);
    }
  }

  /** Sums the wait times of the consecutive {@code stages} on a run's critical path. */
  static WaitTimeAccumulator sumStages(List<WaitTimeAccumulator> stages) {
    WaitTimeAccumulator sum = new WaitTimeAccumulator(0, 0);
    sum.historicalRuntimeMs = stages.isEmpty() ? Double.NaN : 0;
    for (WaitTimeAccumulator stage : stages) {
      stage.byReason.forEach((reason, part) -> {
        Total total = sum.byReason.computeIfAbsent(reason, unused -> new Total());
        total.ms += part.ms;
        total.lostMs += part.lostMs;
      });
      stage.lostMsByBlockingJob.forEach(sum::addBlockingTime);
      sum.preemptibleMs += stage.preemptibleMs;
      sum.historicalRuntimeMs += stage.historicalRuntimeMs;
      sum.preemptionEnabled |= stage.preemptionEnabled;
      sum.unobservedMs += stage.unobservedMs;
    }
    return sum;
  }

  /** Adds {@code ms} of unavoidable time, such as the gaps between a run's stages. */
  void addHistoricalRuntime(long ms) {
    historicalRuntimeMs += (double) ms;
  }

  void addUnobserved(long ms) {
    unobservedMs += ms;
  }

  List<DelayAnalysis.WaitTime> listWaitTimes() {
    return byReason.entrySet().stream()
        .map(entry ->
            new DelayAnalysis.WaitTime(
                entry.getKey().getCode(),
                Math.round(entry.getValue().ms),
                Math.round(entry.getValue().lostMs)))
        .sorted(Comparator.comparingLong(DelayAnalysis.WaitTime::lostMs).reversed())
        .toList();
  }

  List<DelayAnalysis.BlockingJob> listBlockingJobs() {
    return lostMsByBlockingJob.entrySet().stream()
        .map(entry ->
            new DelayAnalysis.BlockingJob(
                entry.getKey().application(), entry.getKey().queue(), Math.round(entry.getValue())))
        .filter(blockingJob -> blockingJob.lostMs() > 0)
        .sorted(
            Comparator.comparingLong(DelayAnalysis.BlockingJob::lostMs)
                .reversed()
                .thenComparing(DelayAnalysis.BlockingJob::application))
        .limit(MAX_REPORTED_BLOCKING_JOBS)
        .toList();
  }

  /**
   * Returns the part of the lost time in which preemption could have freed resources for the job.
   */
  double getPreemptibleMs() {
    return preemptibleMs;
  }

  @Nullable Long getHistoricalRuntimeMs() {
    return Double.isFinite(historicalRuntimeMs) ? Math.round(historicalRuntimeMs) : null;
  }

  boolean wasPreemptionEnabled() {
    return preemptionEnabled;
  }

  /** Returns the time that the job spent under an earlier ResourceManager. */
  long getUnobservedMs() {
    return unobservedMs;
  }

  private void addBlockingTime(BlockingJobId blockingJob, double lostMs) {
    if (lostMsByBlockingJob.size() == MAX_BLOCKING_JOBS
        && !lostMsByBlockingJob.containsKey(blockingJob)) {
      lostMsByBlockingJob.remove(
          Collections.min(lostMsByBlockingJob.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    lostMsByBlockingJob.merge(blockingJob, lostMs, Double::sum);
  }
}
