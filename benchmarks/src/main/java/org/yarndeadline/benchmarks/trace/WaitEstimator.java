package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.RecordedUsage;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.deadline.JobTags;
import org.yarndeadline.estimate.ProfileNames;

/** Separates the time in which a recorded job worked from the time in which it waited. */
final class WaitEstimator {
  private record ProgramKey(@Nullable String user, String type, String profile) {}

  /** Another run of a program, and its time if it had had the work of the run in question. */
  private record OtherRun(double seconds, double scaledSeconds) {}

  /** Runs of one program whose work differs by more than this factor are not compared. */
  private static final double MAX_WORK_RATIO = 2;

  /** Bounds the time for a program with many runs. The nearest ones are also the most similar. */
  private static final int MAX_COMPARED_RUNS = 24;

  /** Runs whose times are within this factor show a steady program. */
  private static final double STEADY_RATIO = 1.15;

  /** A run of a steady program that takes longer than this factor has waited. */
  private static final double MIN_SLOWDOWN = 1.3;

  /** A cluster counts as full above this usage, because constant job sizes blur its peaks. */
  private static final double FULL_SHARE = 0.7;

  /** On a full cluster, a job above this share was probably limited by the cluster's size. */
  private static final double LARGE_SHARE = 0.2;

  private final UsageHistory usage;
  private final double clusterMb;
  private final int defaultAmMemoryMb;
  private final Map<ProgramKey, NavigableMap<Double, RecordedJob>> runsByProgram = new HashMap<>();

  WaitEstimator(List<RecordedJob> jobs, double clusterMb, int defaultAmMemoryMb) {
    this.defaultAmMemoryMb = defaultAmMemoryMb;
    this.clusterMb = clusterMb;
    usage = new UsageHistory(jobs);
    for (RecordedJob job : jobs) {
      if (job.role() == JobRole.BATCH) {
        runsByProgram
            .computeIfAbsent(buildKey(job), _ -> new TreeMap<>())
            .put(job.submitSeconds(), job);
      }
    }
  }

  /** Returns the time from the launch of the job's AM to its end, on an idle cluster. */
  double estimateRunSeconds(RecordedJob job) {
    double seconds = job.getDurationSeconds();
    double fullWidthSeconds =
        job.getWorkerMbSeconds(defaultAmMemoryMb) / clusterMb + RecordedUsage.MAX_OVERHEAD_SECONDS;
    double estimateSeconds =
        job.details() == null
            ? estimateFromOtherRuns(job, fullWidthSeconds)
            : job.finishSeconds() - job.submitSeconds() - job.details().waitSeconds();
    return job.getWorkerMbSeconds(defaultAmMemoryMb) == 0
        ? seconds
        : Math.min(seconds, Math.max(fullWidthSeconds, estimateSeconds));
  }

  private double estimateFromOtherRuns(RecordedJob job, double fullWidthSeconds) {
    double seconds = job.getDurationSeconds();
    double usedMb = usage.computeMeanMb(job);
    double ownMb = job.memoryMbSeconds() / seconds;
    boolean wasContended = usedMb > FULL_SHARE * clusterMb && usedMb > 1.1 * ownMb;
    List<OtherRun> others = findComparableRuns(job);
    if (!others.isEmpty() && wasContended) {
      // The other runs may have waited too.
      return others.get(others.size() / 4).scaledSeconds();
    }
    // The export may lack the jobs that it waited for, so other runs that agree are evidence.
    if (others.size() > 1) {
      OtherRun median = others.get(others.size() / 2);
      OtherRun previous = others.get(others.size() / 2 - 1);
      if (areSimilar(median.seconds(), previous.seconds())
          && areSimilar(median.scaledSeconds(), previous.scaledSeconds())
          && seconds > MIN_SLOWDOWN * median.scaledSeconds()) {
        return median.scaledSeconds();
      }
    }
    return wasContended && ownMb > LARGE_SHARE * clusterMb && job.role() != JobRole.BACKGROUND
        ? fullWidthSeconds
        : seconds;
  }

  private static boolean areSimilar(double seconds, double otherSeconds) {
    return Math.max(seconds, otherSeconds) < STEADY_RATIO * Math.min(seconds, otherSeconds);
  }

  /** Returns the program's runs of comparable work, by their scaled time. */
  private List<OtherRun> findComparableRuns(RecordedJob job) {
    NavigableMap<Double, RecordedJob> runs =
        runsByProgram.getOrDefault(buildKey(job), Collections.emptyNavigableMap());
    List<OtherRun> others = new ArrayList<>();
    Stream.of(
            runs.headMap(job.submitSeconds(), /* inclusive= */ false).descendingMap(),
            runs.tailMap(job.submitSeconds(), /* inclusive= */ false))
        .flatMap(side -> side.values().stream().limit(MAX_COMPARED_RUNS / 2))
        .forEach(other -> {
          double ratio =
              job.getWorkerMbSeconds(defaultAmMemoryMb)
                  / other.getWorkerMbSeconds(defaultAmMemoryMb);
          if (ratio <= MAX_WORK_RATIO && ratio >= 1 / MAX_WORK_RATIO) {
            // Less work may mean fewer containers as well as less time.
            double seconds = other.getDurationSeconds();
            others.add(new OtherRun(seconds, seconds * Math.max(ratio, Math.sqrt(ratio))));
          }
        });
    others.sort(Comparator.comparingDouble(OtherRun::scaledSeconds));
    return others;
  }

  private static ProgramKey buildKey(RecordedJob job) {
    RecordedJob.Identity identity = job.identity();
    String profile =
        JobTags.parse(identity.tags(), Workload.START, ZoneOffset.UTC)
            .profile()
            .orElseGet(() -> ProfileNames.of(requireNonNullElse(identity.name(), "")));
    // A name that identifies no program is shared by no other run.
    return new ProgramKey(
        identity.user(),
        identity.type(),
        profile.isEmpty() ? job.id() + job.submitSeconds() : profile);
  }
}
