package org.yarndeadline.pipeline;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.ResourceMix;

/**
 * The current plan of a run: its submitted and expected stages, and the time window of each. Times
 * that are not instants are relative to the plan's creation.
 *
 * @param id that of its first job; empty if it has not started
 * @param run the run's name; empty if it has none, or has not started
 * @param startMs the actual or expected start time
 * @param clockOffsetMs the offset to subtract from its instants to get wall-clock time
 * @param dagKnown whether the pipeline's DAG is known from a previous run
 * @param stoppedEarly whether it reached neither its last known stage nor one that may have
 *     replaced it
 * @param reconstructed whether it is known only from YARN's list of ended applications
 * @param stages in topological order
 */
public record PipelineRunPlan(
    PipelineDag.Key pipeline,
    String id,
    String run,
    long startMs,
    OptionalLong deadlineMs,
    long clockOffsetMs,
    boolean dagKnown,
    boolean stoppedEarly,
    boolean reconstructed,
    List<Stage> stages) {

  /** The lifecycle state of a stage. */
  public enum State {
    EXPECTED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** Previous runs had the stage, but this run continued without it or stopped before it. */
    SKIPPED
  }

  /**
   * One stage of the run.
   *
   * @param id its job's id, or else a placeholder id for use in a schedule
   * @param parents the indexes of the stages that it depends on
   * @param gapMs the time until its submission, from its parents' end, or from now if it has no
   *     open parent
   * @param estimate null unless it is running or expected
   * @param mix for an expected stage, that of its workers in previous runs
   * @param likelihood for an expected stage, that it is submitted and succeeds; otherwise 1
   * @param standaloneMs its remaining time on an empty cluster
   * @param submittedAtMs valid if it has a job
   * @param endedAtMs valid if it has ended
   * @param failedJob for an expected stage, the job whose retry it would be
   */
  public record Stage(
      String name,
      String id,
      State state,
      String queue,
      String partition,
      List<Integer> parents,
      double gapMs,
      @Nullable Estimate estimate,
      ResourceMix mix,
      double likelihood,
      double standaloneMs,
      long submittedAtMs,
      long endedAtMs,
      @Nullable Stage failedJob,
      Window window) {

    public boolean awaitsRetry() {
      return failedJob != null;
    }

    public boolean isOpen() {
      return state == State.EXPECTED || state == State.RUNNING;
    }

    public boolean hasJob() {
      return state != State.EXPECTED && state != State.SKIPPED;
    }

    Stage withWindow(Window newWindow) {
      return new Stage(
          name,
          id,
          state,
          queue,
          partition,
          parents,
          gapMs,
          estimate,
          mix,
          likelihood,
          standaloneMs,
          submittedAtMs,
          endedAtMs,
          failedJob,
          newWindow);
    }
  }

  /**
   * The time window of a stage.
   *
   * @param targetMs its end time if it uses only its own share of the run's slack
   * @param latestMs the latest end time that lets downstream stages meet the deadline
   */
  public record Window(double releaseMs, double targetMs, double latestMs) {
    static final Window NONE = new Window(0, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
  }

  public boolean hasStarted() {
    return !id.isEmpty();
  }

  /** Returns the ids of the expected stages that depend on {@code stage}. */
  public List<String> listSuccessorIds(Stage stage) {
    int stageIndex = stages.indexOf(stage);
    return stages.stream()
        .filter(later -> later.state() == State.EXPECTED && later.parents().contains(stageIndex))
        .map(Stage::id)
        .toList();
  }

  /** Returns the stage whose job ended last. The run must have started. */
  public Stage getLastStage() {
    return stages.stream()
        .filter(Stage::hasJob)
        .max(Comparator.comparingLong(Stage::endedAtMs))
        .orElseThrow();
  }

  public boolean isOpen() {
    return stages.stream().anyMatch(Stage::isOpen);
  }

  public OptionalLong getWallDeadlineMs() {
    return deadlineMs.stream().map(atMs -> atMs - clockOffsetMs).findAny();
  }
}
