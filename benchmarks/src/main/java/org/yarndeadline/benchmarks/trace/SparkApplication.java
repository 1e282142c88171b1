package org.yarndeadline.benchmarks.trace;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Stage;

/**
 * The work that a Spark event log records.
 *
 * @param stages in the order of their submission
 */
record SparkApplication(SparkSettings settings, List<RecordedStage> stages) {
  /**
   * One stage that ran. Times are seconds since 1970.
   *
   * @param dataParents the indexes of the stages whose shuffle or cached output it read
   */
  record RecordedStage(
      double submitSeconds,
      double endSeconds,
      List<Integer> dataParents,
      List<Double> taskSeconds,
      boolean cachesOutput) {}

  /**
   * Returns the stage graph. Each stage follows its inputs and the stage that had ended last, by
   * the time that the driver took, so the result has no time in which tasks waited for executors.
   */
  JobStructure toStructure(double launchSeconds, double finishSeconds, JobRole role) {
    int slotMemoryMb = settings.executorMemoryMb() / settings.executors().slots();
    double startSeconds = launchSeconds + settings.kind().getStartSeconds();
    List<Stage> graphStages = new ArrayList<>();
    List<Dag.Dependencies> dependencies = new ArrayList<>();
    NavigableMap<Double, Integer> indexesByEndSeconds = new TreeMap<>();
    for (RecordedStage stage : stages) {
      Map.Entry<Double, Integer> trigger = indexesByEndSeconds.floorEntry(stage.submitSeconds());
      dependencies.add(
          new Dag.Dependencies(
              stage.dataParents(),
              trigger == null ? List.of() : List.of(trigger.getValue()),
              Math.max(
                  0, stage.submitSeconds() - (trigger == null ? startSeconds : trigger.getKey()))));
      indexesByEndSeconds.put(stage.endSeconds(), graphStages.size());
      graphStages.add(new Stage(stage.taskSeconds(), slotMemoryMb, stage.cachesOutput()));
    }
    // A stage with no task stands for the driver's work after the last one.
    double lastEndSeconds = stages.isEmpty() ? startSeconds : indexesByEndSeconds.lastKey();
    dependencies.add(
        new Dag.Dependencies(
            List.of(),
            IntStream.range(0, stages.size()).boxed().toList(),
            Math.max(0, finishSeconds - JobKind.COMMIT_SECONDS - lastEndSeconds)));
    graphStages.add(new Stage(List.of(), slotMemoryMb));
    return new JobStructure(
        settings.kind(),
        List.of(new Dag(0, List.copyOf(graphStages), List.copyOf(dependencies))),
        settings.executors(),
        0,
        0,
        settings.amMemoryMb(),
        role);
  }
}
