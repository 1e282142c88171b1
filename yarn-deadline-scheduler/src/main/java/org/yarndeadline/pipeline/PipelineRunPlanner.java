package org.yarndeadline.pipeline;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.pipeline.PipelineRunPlan.Stage;
import org.yarndeadline.pipeline.PipelineRunPlan.State;
import org.yarndeadline.pipeline.PipelineRunPlan.Window;

/**
 * Matches a run's jobs to its pipeline's DAG, to determine the remaining stages and their
 * deadlines.
 */
public final class PipelineRunPlanner {
  /**
   * A stage that is not submitted within twice its mean gap plus this period is treated as skipped.
   */
  private static final long GRACE_PERIOD_MS = 300_000;

  /** Downstream stages are budgeted this many standard deviations above their estimates. */
  private static final double SAFETY_MARGIN_DEVIATIONS = 0.8;

  /** Supplies the maximum allocation of a job on an empty cluster. */
  public interface CapacityProvider {
    double getStandaloneMb(String queue, String partition);
  }

  private final long nowMs;
  private final Map<String, Estimate> estimates;
  private final CapacityProvider capacityProvider;

  /**
   * @param estimates by job id
   */
  public PipelineRunPlanner(
      long nowMs, Map<String, Estimate> estimates, CapacityProvider capacityProvider) {
    this.nowMs = nowMs;
    this.estimates = estimates;
    this.capacityProvider = capacityProvider;
  }

  /** Builds the plan of {@code run}, which has no jobs if it has not started yet. */
  PipelineRunPlan planRun(PipelineRun run, PipelineDag dag, long clockOffsetMs) {
    List<Stage> stages = new ArrayList<>();
    long ancestorMask = 0;
    for (PipelineDag.Stage dagStage : dag.stages()) {
      ancestorMask |=
          run.findLatestAttempt(dagStage.name()) == null ? 0 : dagStage.dependencyMask();
    }
    boolean ended = run.hasFinalStageEnded() || isAbandoned(run, dag);
    for (PipelineDag.Stage dagStage : dag.stages()) {
      boolean skipped = ended || (ancestorMask >>> stages.size() & 1) != 0;
      stages.add(
          buildStage(
              dagStage,
              run,
              stages,
              skipped,
              dag.getLikelihood(dagStage.name(), run.missedRunCount)));
    }
    int dagStageCount = stages.size();
    for (PipelineRun.Attempt attempt : run.getLatestAttempts()) {
      if (dag.findStageIndex(attempt.stage) < 0) {
        stages.add(buildStage(attempt, List.of()));
      }
    }
    if (run.deadlineMs.isPresent()) {
      assignWindows(stages, dagStageCount, (double) (run.deadlineMs.getAsLong() - nowMs));
    }
    return new PipelineRunPlan(
        dag.key(),
        run.id,
        run.name,
        run.startMs,
        run.deadlineMs,
        clockOffsetMs,
        dagStageCount > 0,
        stages.get(stages.size() - 1).state() == State.SKIPPED && !run.hasFinalStageEnded(),
        run.reconstructed,
        List.copyOf(stages));
  }

  private boolean isAbandoned(PipelineRun run, PipelineDag dag) {
    double maxGapMs = 0;
    for (PipelineDag.Stage dagStage : dag.stages()) {
      maxGapMs =
          Math.max(maxGapMs, run.hasLiveOrSucceededAttempt(dagStage.name()) ? 0 : dagStage.gapMs());
    }
    return run.getIdleSinceMs() < nowMs - 2 * maxGapMs - GRACE_PERIOD_MS;
  }

  private Stage buildStage(
      PipelineDag.Stage dagStage,
      PipelineRun run,
      List<Stage> precedingStages,
      boolean skipped,
      double ownLikelihood) {
    double likelihood = ownLikelihood;
    List<Integer> parents = new ArrayList<>();
    boolean ready = true;
    long readyAtMs = run.startMs;
    for (int stageIndex = 0; stageIndex < precedingStages.size(); stageIndex++) {
      if (dagStage.dependsOn(stageIndex)) {
        parents.add(stageIndex);
        likelihood = Math.min(likelihood, precedingStages.get(stageIndex).likelihood());
        ready &= !precedingStages.get(stageIndex).isOpen();
        readyAtMs = Math.max(readyAtMs, precedingStages.get(stageIndex).endedAtMs());
      }
    }
    PipelineRun.Attempt attempt = run.findLatestAttempt(dagStage.name());
    // A stage that has failed is expected again, as workflow engines retry.
    readyAtMs = attempt == null || attempt.isLive() ? readyAtMs : attempt.endedAtMs;
    boolean noLongerExpected =
        skipped || (ready && nowMs > readyAtMs + 2 * dagStage.gapMs() + GRACE_PERIOD_MS);
    if (attempt != null && (attempt.isLive() || attempt.succeeded || noLongerExpected)) {
      return buildStage(attempt, parents);
    }
    double standaloneMb = capacityProvider.getStandaloneMb(dagStage.queue(), dagStage.partition());
    Estimate estimate =
        noLongerExpected ? null : Estimate.ofRun(dagStage.profile(), dagStage.framework());
    return new Stage(
        dagStage.name(),
        String.join(
            "/",
            run.key.pipeline().user(),
            run.key.pipeline().name(),
            run.key.id(),
            dagStage.name()),
        noLongerExpected ? State.SKIPPED : State.EXPECTED,
        dagStage.queue(),
        dagStage.partition(),
        parents,
        ready ? Math.max(0, readyAtMs + dagStage.gapMs() - nowMs) : dagStage.gapMs(),
        estimate,
        dagStage.mix(),
        noLongerExpected ? 1 : likelihood,
        estimate == null ? 0 : estimate.timeLeftMs(standaloneMb),
        0,
        noLongerExpected && ready ? Math.min(nowMs, readyAtMs + (long) dagStage.gapMs()) : 0,
        attempt == null ? null : buildStage(attempt, parents),
        Window.NONE);
  }

  private Stage buildStage(PipelineRun.Attempt attempt, List<Integer> parents) {
    Estimate estimate =
        attempt.isLive() ? estimates.getOrDefault(attempt.jobId, Estimate.UNKNOWN) : null;
    return new Stage(
        attempt.stage,
        attempt.jobId,
        attempt.isLive() ? State.RUNNING : attempt.succeeded ? State.SUCCEEDED : State.FAILED,
        attempt.queue,
        attempt.partition,
        parents,
        0,
        estimate,
        attempt.mix,
        1,
        estimate == null
            ? 0
            : estimate.timeLeftMs(
                capacityProvider.getStandaloneMb(attempt.queue, attempt.partition)),
        attempt.submittedAtMs,
        attempt.isLive() ? 0 : attempt.endedAtMs,
        null,
        Window.NONE);
  }

  /**
   * Distributes the run's slack over the open stages, in proportion to their durations along the
   * longest path through each. A stage that is not in the DAG gets no slack, because its successors
   * are unknown.
   */
  private static void assignWindows(
      List<Stage> stages, int dagStageCount, double timeToDeadlineMs) {
    double[] downstreamMs = new double[stages.size()];
    double[] paddedDownstreamMs = new double[stages.size()];
    for (int stageIndex = stages.size() - 1; stageIndex >= 0; stageIndex--) {
      Stage stage = stages.get(stageIndex);
      Estimate estimate = stage.estimate();
      if (estimate != null && stage.state() == State.EXPECTED) {
        double paddedMs = stage.standaloneMs() * estimate.factorAt(SAFETY_MARGIN_DEVIATIONS);
        for (int parentIndex : stage.parents()) {
          downstreamMs[parentIndex] =
              Math.max(
                  downstreamMs[parentIndex],
                  stage.gapMs() + stage.standaloneMs() + downstreamMs[stageIndex]);
          paddedDownstreamMs[parentIndex] =
              Math.max(
                  paddedDownstreamMs[parentIndex],
                  stage.gapMs() + paddedMs + paddedDownstreamMs[stageIndex]);
        }
      }
    }
    for (int stageIndex = 0; stageIndex < stages.size(); stageIndex++) {
      Stage stage = stages.get(stageIndex);
      if (stage.isOpen()) {
        double releaseMs = stage.gapMs();
        for (int parentIndex :
            stage.state() == State.EXPECTED ? stage.parents() : List.<Integer>of()) {
          if (stages.get(parentIndex).isOpen()) {
            releaseMs =
                Math.max(releaseMs, stages.get(parentIndex).window().targetMs() + stage.gapMs());
          }
        }
        double share = stage.standaloneMs() / (stage.standaloneMs() + downstreamMs[stageIndex]);
        double targetMs =
            Math.min(
                releaseMs + share * (timeToDeadlineMs - releaseMs),
                timeToDeadlineMs - paddedDownstreamMs[stageIndex]);
        // The target is never before the stage's earliest possible end.
        targetMs =
            stageIndex < dagStageCount ? Math.max(targetMs, releaseMs + stage.standaloneMs()) : 0;
        double latestMs = timeToDeadlineMs - downstreamMs[stageIndex];
        stages.set(stageIndex, stage.withWindow(new Window(releaseMs, targetMs, latestMs)));
      }
    }
  }
}
