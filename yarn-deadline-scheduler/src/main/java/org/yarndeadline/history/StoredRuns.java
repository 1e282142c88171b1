package org.yarndeadline.history;

import java.util.stream.DoubleStream;
import org.yarndeadline.estimate.Profile;

/** A profile in the history file. */
record StoredRuns(
    int count,
    double taskMs,
    double workMbMs,
    double runMs,
    double reduceMs,
    double reduceChance,
    double reduceWorkShare,
    double workVariance,
    double declaredRuntimeMs) {
  static StoredRuns of(Profile profile) {
    return new StoredRuns(
        profile.runCount(),
        profile.taskMs(),
        profile.workMbMs(),
        profile.runMs(),
        profile.reduceMs(),
        profile.reduceProbability(),
        profile.reduceWorkShare(),
        profile.workVariance(),
        profile.declaredRuntimeMs());
  }

  Profile toProfile() {
    return new Profile(
        count,
        taskMs,
        workMbMs,
        runMs,
        reduceMs,
        reduceChance,
        reduceWorkShare,
        workVariance,
        declaredRuntimeMs);
  }

  /** Profiles are merged by ratios, so one invalid value would corrupt every later update. */
  boolean hasValidValues() {
    return arePositive(count, taskMs, workMbMs, runMs, reduceMs, reduceWorkShare)
        && reduceChance >= 0
        && reduceChance <= 1
        && workVariance >= 0
        && Double.isFinite(workVariance + declaredRuntimeMs);
  }

  static boolean arePositive(double... values) {
    return DoubleStream.of(values).allMatch(value -> value > 0 && Double.isFinite(value));
  }
}
