package org.yarndeadline.benchmarks.workload;

import java.util.Comparator;
import java.util.List;
import org.yarndeadline.benchmarks.InputException;

/**
 * Jobs in order of submission.
 *
 * @param providedFields descriptions of the job data that the source provides, for the report
 * @param assumedFields descriptions of the data that the reader had to assume
 * @param notices messages for the user about skipped or modified data
 */
public record Trace(
    String name,
    List<TraceJob> jobs,
    List<String> providedFields,
    List<String> assumedFields,
    List<String> notices) {
  public Trace(
      String name, List<TraceJob> jobs, List<String> providedFields, List<String> assumedFields) {
    this(name, jobs, providedFields, assumedFields, List.of());
  }

  public Trace {
    if (jobs.isEmpty()) {
      throw new InputException((name + ": no jobs. " + String.join(" ", notices)).strip());
    }
    jobs = jobs.stream().sorted(Comparator.comparingDouble(TraceJob::submitSeconds)).toList();
  }

  /** Returns up to {@code count} jobs, after skipping the first {@code skip}. */
  public Trace selectWindow(int skip, int count) {
    if (skip == 0 && count >= jobs.size()) {
      return this;
    }
    List<TraceJob> selectedJobs = jobs.stream().skip(skip).limit(count).toList();
    return new Trace(
        skip == 0 ? name : name + " from job " + (skip + 1),
        selectedJobs,
        providedFields,
        assumedFields,
        notices);
  }

  /**
   * Returns whether the source has any deadline, in which case no random deadlines are generated.
   */
  public boolean hasDeadlines() {
    return jobs.stream().anyMatch(job -> job.allowedSeconds() != null);
  }

  /**
   * Returns whether the jobs were recorded on a real cluster, so that their times are measurements.
   */
  public boolean wasRecorded() {
    Source first = jobs.getFirst().source();
    return first != null && first.wasRecorded();
  }
}
