package org.yarndeadline.forecast;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.pipeline.PipelineRunPlan;

/**
 * The forecast for one run of a pipeline, or an expected run of a recurring job.
 *
 * @param finishesMs the wall-clock finish times by stage; empty if no stage is open
 * @param finishMs the run's finish time; empty if some stage has no finite estimate
 * @param missRisk null if it has no deadline, or no open stage
 * @param criticalStage the open stage that currently determines the finish time
 */
public record RunForecast(
    PipelineRunPlan runPlan,
    State state,
    List<OptionalLong> finishesMs,
    OptionalLong finishMs,
    @Nullable MissRisk missRisk,
    PipelineRunPlan.@Nullable Stage criticalStage,
    Result result) {

  /** The lifecycle state of a run. */
  public enum State {
    EXPECTED,
    /** A stage is open, or the run is a first one, whose next stage may come at any time. */
    RUNNING,
    /** It has failed, or had all the stages of its previous runs. A new stage reopens it. */
    FINISHED,
    /** It accepts no more jobs, so its result is final. */
    CLOSED
  }

  /** The deadline status of a running run, or the result of a finished one. */
  public enum Result {
    AT_RISK,
    LATE,
    ON_TRACK,
    NO_DEADLINE,
    MET,
    /** A stage failed, and was not run again. */
    FAILED,
    /** It stopped before its last stages. */
    ABANDONED
  }

  public String getPipelineName() {
    return runPlan.pipeline().name();
  }

  /** Returns whether the run has finished or closed with all its stages successful. */
  public boolean hasSucceeded() {
    return (state == State.FINISHED || state == State.CLOSED)
        && result != Result.FAILED
        && result != Result.ABANDONED;
  }
}
