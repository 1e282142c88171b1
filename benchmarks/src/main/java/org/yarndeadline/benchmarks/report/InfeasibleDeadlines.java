package org.yarndeadline.benchmarks.report;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.PipelineStage;
import org.yarndeadline.benchmarks.workload.Workload;

/** Finds the deadlines that are shorter than their job's time on a cluster of unlimited size. */
public final class InfeasibleDeadlines {

  /** The error of the computed time, which lacks the simulation's heartbeats. */
  private static final double TOLERANCE = 1.02;

  private static final int MAX_NAMED_JOBS = 10;

  private final Map<String, String> descriptionsByKey = new LinkedHashMap<>();

  /** Starts with the deadlines of {@code workload} that are infeasible, or nearly so. */
  public InfeasibleDeadlines(Workload workload) {
    ClusterSpec cluster = workload.cluster().withNodes(ClusterSpec.MAX_NODES);
    for (List<Job> stages : Scoring.groupScored(workload.jobs(), job -> job)) {
      Job last = stages.getLast();
      if (last.allowedSeconds() != null) {
        double neededSeconds = computeEarliestFinish(stages, cluster) - last.submitSeconds();
        if (TOLERANCE * neededSeconds > last.allowedSeconds()) {
          descriptionsByKey.put(
              Scoring.getKey(last),
              "%s (%s) needs %s and has %s"
                  .formatted(
                      JobLabels.formatName(last),
                      JobLabels.formatId(last),
                      JobLabels.formatDuration(neededSeconds),
                      JobLabels.formatDuration((double) last.allowedSeconds())));
        }
      }
    }
  }

  /** Removes the deadlines that a run has met. */
  public void removeMet(List<JobOutcome> outcomes) {
    Scoring.selectScoredOutcomes(outcomes).stream()
        .filter(outcome -> !outcome.isLate())
        .forEach(outcome -> descriptionsByKey.remove(Scoring.getKey(outcome.job())));
  }

  public boolean contains(Job job) {
    return descriptionsByKey.containsKey(Scoring.getKey(job));
  }

  /** Returns a notice that names them, if there are any. */
  public Optional<String> buildNotice() {
    int count = descriptionsByKey.size();
    return count == 0
        ? Optional.empty()
        : Optional.of(
            "No cluster could meet %d deadline(s) as replayed, so --size-for leaves them out: %s%s."
                .formatted(
                    count,
                    descriptionsByKey.values().stream()
                        .limit(MAX_NAMED_JOBS)
                        .collect(Collectors.joining("; ")),
                    count > MAX_NAMED_JOBS ? "; and " + (count - MAX_NAMED_JOBS) + " more" : ""));
  }

  private static double computeEarliestFinish(List<Job> stages, ClusterSpec cluster) {
    Map<Integer, Double> finishesByIndex = new HashMap<>();
    for (Job job : stages) {
      PipelineStage stage = job.stage();
      double submitSeconds =
          stage == null || stage.parents().isEmpty()
              ? job.submitSeconds()
              : stage.gapSeconds()
                  + stage.parents().stream()
                      .mapToDouble(parent -> finishesByIndex.getOrDefault(parent, 0.0))
                      .max()
                      .orElseThrow();
      finishesByIndex.put(
          stage == null ? 0 : stage.index(),
          submitSeconds + job.structure().computeStandaloneSeconds(cluster));
    }
    return Collections.max(finishesByIndex.values());
  }
}
