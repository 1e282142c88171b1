package org.yarndeadline.benchmarks.compare;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.report.Results;
import org.yarndeadline.benchmarks.report.Run;
import org.yarndeadline.benchmarks.report.WorkloadCase;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/**
 * Saved runs of the schedulers that are not selected for this comparison. A run in a later file
 * replaces the same run in an earlier file.
 */
final class Baseline {
  private final Map<String, Map<WorkloadCase, Run>> byScheduler = new LinkedHashMap<>();

  Baseline(List<Path> files, List<SchedulerUnderTest> selectedSchedulers) {
    for (Path file : files) {
      for (Run run : Results.read(file).runs()) {
        byScheduler
            .computeIfAbsent(run.scheduler(), name -> new HashMap<>())
            .put(run.workload(), run);
      }
    }
    selectedSchedulers.forEach(scheduler -> byScheduler.remove(scheduler.toString()));
  }

  /** Returns each saved scheduler's run of exactly {@code workload}. */
  List<Run> getRuns(WorkloadCase workload) {
    List<Run> runs = new ArrayList<>();
    byScheduler.forEach((scheduler, savedRuns) -> {
      Run run = savedRuns.get(workload);
      if (run == null) {
        throw new InputException(
            "--baseline has no run of %s on %s with these jobs, nodes and queues; save one with --json"
                .formatted(scheduler, workload.formatLabel()));
      }
      runs.add(run);
    });
    return runs;
  }
}
