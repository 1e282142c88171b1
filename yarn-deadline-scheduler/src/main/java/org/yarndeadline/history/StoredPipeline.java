package org.yarndeadline.history;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.pipeline.PipelineDag;
import org.yarndeadline.pipeline.StartHistory;

/**
 * The stored form of a pipeline DAG, since version 2 of the history file.
 *
 * @param singleJob whether it is a recurring job, in which case {@code name} is the profile name
 * @param startsMs in epoch milliseconds
 * @param failures by stage name, the number of its latest jobs in a row that failed; since version
 *     4
 * @param rule the rule that matched its latest run, which may declare a schedule; since version 5
 */
record StoredPipeline(
    String user,
    String name,
    boolean singleJob,
    List<Long> startsMs,
    long allowedMs,
    List<Stage> stages,
    Map<String, Integer> failures,
    String rule) {

  /**
   * @param after the indexes of the earlier stages that this stage depends on
   * @param mix the ratios of the resource types in its workers, memory first; since version 4
   */
  record Stage(
      String name,
      String framework,
      String queue,
      String partition,
      StoredRuns runs,
      List<Integer> after,
      double gapMs,
      int missed,
      List<Double> mix) {}

  static StoredPipeline of(PipelineDag dag) {
    List<Stage> stages = new ArrayList<>();
    for (PipelineDag.Stage stage : dag.stages()) {
      stages.add(
          new Stage(
              stage.name(),
              stage.framework().name(),
              stage.queue(),
              stage.partition(),
              StoredRuns.of(stage.profile()),
              BitSet.valueOf(new long[] {stage.dependencyMask()}).stream().boxed().toList(),
              stage.gapMs(),
              stage.missedRunCount(),
              stage.mix().getRatios()));
    }
    PipelineDag.Key key = dag.key();
    return new StoredPipeline(
        key.user(),
        key.name(),
        key.singleJob(),
        dag.runs().starts().startsMs(),
        dag.runs().relativeDeadlineMs(),
        stages,
        new TreeMap<>(dag.failureCounts()),
        dag.runs().rule());
  }

  boolean hasValidValues() {
    return stages.size() <= PipelineDag.MAX_STAGES
        && failures.values().stream().allMatch(count -> count != null && count > 0)
        && IntStream.range(0, stages.size())
            .allMatch(stageIndex -> {
              Stage stage = stages.get(stageIndex);
              return stage.runs().hasValidValues()
                  && stage.gapMs() >= 0
                  && stage.mix().stream()
                      .allMatch(ratio -> ratio != null && ratio >= 0 && ratio < 2)
                  && stage.mix().stream().anyMatch(ratio -> ratio > 0)
                  && stage.after().stream()
                      .allMatch(parentIndex -> parentIndex >= 0 && parentIndex < stageIndex);
            });
  }

  PipelineDag toDag() {
    List<PipelineDag.Stage> restoredStages = new ArrayList<>();
    for (Stage stage : stages) {
      restoredStages.add(
          new PipelineDag.Stage(
              stage.name(),
              Framework.valueOf(stage.framework()),
              stage.queue().intern(),
              stage.partition().intern(),
              stage.runs().toProfile(),
              ResourceMix.of(stage.mix()),
              stage.after().stream()
                  .mapToLong(stageIndex -> 1L << stageIndex)
                  .reduce(0, (mask, bit) -> mask | bit),
              stage.gapMs(),
              stage.missed()));
    }
    return new PipelineDag(
        new PipelineDag.Key(user, name, singleJob),
        List.copyOf(restoredStages),
        new PipelineDag.Runs(
            new StartHistory(startsMs.stream().sorted().toList()), allowedMs, rule),
        Map.copyOf(failures));
  }
}
