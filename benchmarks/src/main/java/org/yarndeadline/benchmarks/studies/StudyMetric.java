package org.yarndeadline.benchmarks.studies;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.Job;

/** A column of a study. Its value is NaN for a run in which no job contributes to it. */
record StudyMetric(String heading, String unit, ToDoubleFunction<List<JobOutcome>> runFunction) {
  static final StudyMetric LATE =
      ofMean("Late", "%", Job::hasDeadline, outcome -> outcome.isLate() ? 100 : 0);
  static final StudyMetric TURNAROUND = ofTurnaround("Turnaround", job -> true);

  static StudyMetric ofTurnaround(String heading, Predicate<Job> jobFilter) {
    return ofMean(heading, " s", jobFilter, JobOutcome::turnaroundSeconds);
  }

  static StudyMetric ofMean(
      String heading, String unit, Predicate<Job> jobFilter, ToDoubleFunction<JobOutcome> value) {
    return new StudyMetric(
        heading,
        unit,
        outcomes ->
            outcomes.stream()
                .filter(outcome -> jobFilter.test(outcome.job()))
                .mapToDouble(value)
                .average()
                .orElse(Double.NaN));
  }
}
