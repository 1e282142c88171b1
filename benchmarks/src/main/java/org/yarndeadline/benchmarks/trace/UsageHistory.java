package org.yarndeadline.benchmarks.trace;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The memory in use over time, if each recorded job had a constant size while it ran. */
final class UsageHistory {
  /** Constant sizes exaggerate short peaks, so the highest share of the busy time is ignored. */
  private static final double PEAK_QUANTILE = 0.95;

  private record Step(double usedMb, double earlierMbSeconds) {}

  private final NavigableMap<Double, Step> stepsByStartSeconds = new TreeMap<>();

  UsageHistory(List<RecordedJob> jobs) {
    NavigableMap<Double, Double> changesMb = new TreeMap<>();
    for (RecordedJob job : jobs) {
      double meanMb = job.memoryMbSeconds() / job.getDurationSeconds();
      changesMb.merge(job.launchSeconds(), meanMb, Double::sum);
      changesMb.merge(job.launchSeconds() + job.getDurationSeconds(), -meanMb, Double::sum);
    }
    double usedMb = 0;
    for (Map.Entry<Double, Double> change : changesMb.entrySet()) {
      usedMb += change.getValue();
      stepsByStartSeconds.put(change.getKey(), new Step(usedMb, integrateTo(change.getKey())));
    }
  }

  /** Returns the mean memory that all jobs used while {@code job} ran. */
  double computeMeanMb(RecordedJob job) {
    double endSeconds = job.launchSeconds() + job.getDurationSeconds();
    return (integrateTo(endSeconds) - integrateTo(job.launchSeconds())) / job.getDurationSeconds();
  }

  /** Returns the usage that is exceeded only briefly, weighting each period by its memory. */
  double findPeakMb() {
    NavigableMap<Double, Double> mbSecondsByUsedMb = new TreeMap<>();
    Step previous = new Step(0, 0);
    for (Step step : stepsByStartSeconds.values()) {
      mbSecondsByUsedMb.merge(
          previous.usedMb(), step.earlierMbSeconds() - previous.earlierMbSeconds(), Double::sum);
      previous = step;
    }
    double remainingMbSeconds = PEAK_QUANTILE * previous.earlierMbSeconds();
    for (Map.Entry<Double, Double> level : mbSecondsByUsedMb.entrySet()) {
      remainingMbSeconds -= level.getValue();
      if (remainingMbSeconds <= 0) {
        return level.getKey();
      }
    }
    return 0;
  }

  private double integrateTo(double seconds) {
    Map.Entry<Double, Step> step = stepsByStartSeconds.floorEntry(seconds);
    return step == null
        ? 0
        : step.getValue().earlierMbSeconds() + step.getValue().usedMb() * (seconds - step.getKey());
  }
}
