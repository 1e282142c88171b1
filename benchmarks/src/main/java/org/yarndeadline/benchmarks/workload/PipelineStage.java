package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.List;

/**
 * A job's position in one run of a pipeline. A run's last stage depends on all the others.
 *
 * @param runIndex the index of the pipeline's run, from 0
 * @param parents the indexes of the stages that must end first
 * @param gapSeconds the time from the end of the last parent to this stage's submission
 * @param scored false for the warm-up runs, which a scheduler may learn from
 */
public record PipelineStage(
    String pipeline,
    int runIndex,
    int index,
    List<Integer> parents,
    double gapSeconds,
    boolean scored)
    implements Serializable {

  /** The same for all the stages of one run, and for no others. */
  public String getRunId() {
    return pipeline + "/" + runIndex;
  }
}
