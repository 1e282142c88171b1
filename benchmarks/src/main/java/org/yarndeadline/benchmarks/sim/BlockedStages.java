package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.PipelineStage;

/** Tracks the pipeline stages that are blocked on their parents, as a workflow engine does. */
final class BlockedStages {
  private record BlockedStage(Job job, Set<Integer> unfinishedParents) {}

  private final Map<String, List<BlockedStage>> byRun = new HashMap<>();

  BlockedStages(List<Job> jobs) {
    for (Job job : jobs) {
      PipelineStage stage = job.stage();
      if (stage != null) {
        byRun
            .computeIfAbsent(stage.getRunId(), _ -> new ArrayList<>())
            .add(new BlockedStage(job, new HashSet<>(stage.parents())));
      }
    }
  }

  /** Records the completion of {@code finishedJob}, and returns the stages that it unblocks. */
  List<Job> releaseDependents(Job finishedJob) {
    PipelineStage stage = finishedJob.stage();
    List<Job> released = new ArrayList<>();
    if (stage != null) {
      for (BlockedStage blocked : requireNonNull(byRun.get(stage.getRunId()))) {
        if (blocked.unfinishedParents().remove(stage.index())
            && blocked.unfinishedParents().isEmpty()) {
          released.add(blocked.job());
        }
      }
    }
    return released;
  }
}
