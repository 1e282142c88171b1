package org.yarndeadline.benchmarks.report;

import java.util.List;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.sim.JobOutcome;

/**
 * One scheduler's results on all the workloads of one scenario.
 *
 * @param outcomes of the scored jobs, in the same order for each scheduler; none for saved runs
 */
public record SchedulerRuns(String scheduler, List<Run> runs, List<JobOutcome> outcomes) {
  public static SchedulerRuns of(Run run, List<JobOutcome> allOutcomes) {
    return new SchedulerRuns(
        run.scheduler(),
        List.of(run),
        allOutcomes.isEmpty() ? allOutcomes : Scoring.selectScoredOutcomes(allOutcomes));
  }

  public SchedulerRuns merge(SchedulerRuns other) {
    return new SchedulerRuns(
        scheduler,
        Stream.concat(runs.stream(), other.runs.stream()).toList(),
        Stream.concat(outcomes.stream(), other.outcomes.stream()).toList());
  }

  public int getDeadlineCount() {
    return runs.stream().mapToInt(Run::jobsWithDeadline).sum();
  }

  public int getMissedCount() {
    return runs.stream().mapToInt(run -> run.latenessSeconds().size()).sum();
  }

  double computeMean(Measure measure) {
    return measure.computeMeanOverRuns(runs);
  }
}
