package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A graph of stages: a MapReduce job, a Spark action or application, or a Tez DAG.
 *
 * @param idleSeconds how long the application has no task before the first stage
 * @param stages in topological order
 * @param dependencies one for each stage
 */
public record Dag(double idleSeconds, List<Stage> stages, List<Dependencies> dependencies)
    implements Serializable {
  /**
   * The conditions for the submission of one stage. Parents are indexes of earlier stages.
   *
   * @param dataParents the stages whose shuffle or cached output it reads
   * @param controlParents the stages that must only have ended
   * @param delaySeconds the time from the end of the last parent to the submission
   */
  public record Dependencies(
      List<Integer> dataParents, List<Integer> controlParents, double delaySeconds)
      implements Serializable {
    public static final Dependencies NONE = new Dependencies(List.of(), List.of(), 0);

    public static Dependencies ofData(List<Integer> parents) {
      return new Dependencies(parents, List.of(), 0);
    }

    public List<Integer> getAllParents() {
      return Stream.concat(dataParents.stream(), controlParents.stream()).distinct().toList();
    }
  }

  /** Creates a chain, in which each stage reads the output of the previous one. */
  public Dag(double idleSeconds, List<Stage> stages) {
    this(
        idleSeconds,
        stages,
        IntStream.range(0, stages.size())
            .mapToObj(
                index -> index == 0 ? Dependencies.NONE : Dependencies.ofData(List.of(index - 1)))
            .toList());
  }

  /** Returns the graph of the first {@code stageCount} stages. */
  Dag truncate(int stageCount) {
    return new Dag(
        idleSeconds,
        List.copyOf(stages.subList(0, stageCount)),
        List.copyOf(dependencies.subList(0, stageCount)));
  }
}
