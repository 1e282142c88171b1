package org.yarndeadline.benchmarks.report;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.PipelineStage;

/** Selects the jobs that count toward a run's measures. */
public final class Scoring {
  private Scoring() {}

  /** Returns the submit time of the first scored pipeline, or 0 if there are no warm-up runs. */
  static double findStartSeconds(List<Job> jobs) {
    if (jobs.stream().allMatch(job -> job.stage() == null || job.stage().scored())) {
      return 0;
    }
    return jobs.stream()
        .filter(job -> job.stage() != null && job.stage().scored())
        .mapToDouble(Job::submitSeconds)
        .min()
        .orElse(0);
  }

  /** Returns a key that only the stages of one pipeline run share. */
  static String getKey(Job job) {
    return job.stage() == null ? String.valueOf(job.number()) : job.stage().getRunId();
  }

  /**
   * Groups the items of the scored jobs: one group for the stages of each pipeline run, in their
   * order, and one for each other job.
   */
  public static <T> Collection<List<T>> groupScored(List<T> items, Function<T, Job> jobGetter) {
    double startSeconds = findStartSeconds(items.stream().map(jobGetter).toList());
    Map<String, List<T>> groups = new LinkedHashMap<>();
    for (T item : items) {
      Job job = jobGetter.apply(item);
      if (job.submitSeconds() >= startSeconds && (job.stage() == null || job.stage().scored())) {
        groups.computeIfAbsent(getKey(job), _ -> new ArrayList<>()).add(item);
      }
    }
    Comparator<T> byStageIndex =
        Comparator.comparingInt(item ->
            Optional.ofNullable(jobGetter.apply(item).stage()).map(PipelineStage::index).orElse(0));
    groups.values().forEach(stages -> stages.sort(byStageIndex));
    // The last stage of a run decides, because a failed stage may have been retried.
    groups
        .values()
        .removeIf(stages -> !jobGetter.apply(stages.getLast()).structure().role().isScored());
    return groups.values();
  }

  /** The scored jobs, with each run of a pipeline as one job. */
  public static List<JobOutcome> selectScoredOutcomes(List<JobOutcome> outcomes) {
    return groupScored(outcomes, JobOutcome::job).stream().map(Scoring::mergeStages).toList();
  }

  /** Returns the number of scored jobs and runs that missed their deadline on the real cluster. */
  public static int countRecordedMisses(List<Job> jobs) {
    return (int)
        groupScored(jobs, job -> job).stream()
            .map(stages ->
                Collections.max(
                    stages,
                    Comparator.comparingDouble(
                        job -> requireNonNull(job.recording()).finishSeconds())))
            .filter(job ->
                job.allowedSeconds() != null
                    && requireNonNull(job.recording()).getTurnaroundSeconds()
                        > job.allowedSeconds())
            .count();
  }

  static JobOutcome mergeStages(List<JobOutcome> stages) {
    JobOutcome last =
        Collections.max(stages, Comparator.comparingDouble(JobOutcome::finishSeconds));
    return new JobOutcome(
        last.job()
            .withGigabyteSeconds(
                stages.stream().mapToDouble(stage -> stage.job().gigabyteSeconds()).sum()),
        last.application(),
        last.job().submitSeconds(),
        stages.getFirst().amStartSeconds(),
        last.finishSeconds(),
        JobOutcome.MapTotals.sumOutcomes(stages),
        stages.stream().mapToInt(JobOutcome::lostContainers).sum(),
        stages.stream().mapToDouble(JobOutcome::lostGigabyteSeconds).sum());
  }
}
