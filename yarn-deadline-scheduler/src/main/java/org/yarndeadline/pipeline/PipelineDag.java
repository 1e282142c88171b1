package org.yarndeadline.pipeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.ResourceMix;

/**
 * The stages and dependencies of a pipeline, inferred from its previous runs. A recurring job is a
 * pipeline of one stage.
 *
 * @param stages in topological order
 * @param failureCounts by stage name, how many of its latest jobs in a row failed or were killed
 */
public record PipelineDag(
    Key key, List<Stage> stages, Runs runs, Map<String, Integer> failureCounts) {
  /** A stage's dependencies are a bit mask. Further stages are scheduled as unknown stages. */
  public static final int MAX_STAGES = Long.SIZE;

  /** A stage that is absent from this many consecutive runs is treated as removed or renamed. */
  private static final int MAX_MISSED_RUNS = 2;

  /** After this many consecutive failures or missed runs, a stage's likelihood is 0. */
  static final int MAX_FAILURES = 3;

  /** The weight of the latest run in the moving average of a stage's gap. */
  private static final double GAP_SMOOTHING_FACTOR = 0.3;

  /**
   * Includes the user, so that users cannot join each other's pipelines.
   *
   * @param name the pipeline's name, or the profile name of a recurring job
   * @param singleJob whether it is a recurring job
   */
  public record Key(String user, String name, boolean singleJob) {}

  /**
   * The runs that had a deadline.
   *
   * @param relativeDeadlineMs the time from the start of the latest one to its deadline
   * @param rule the name of the rule that matched its first job, in lower case; empty if none did
   */
  public record Runs(StartHistory starts, long relativeDeadlineMs, String rule) {
    public static final Runs NONE = new Runs(StartHistory.EMPTY, 0, "");
  }

  /**
   * The statistics of one stage over previous runs.
   *
   * @param dependencyMask by stage index, the stages that ended before its submission in every run
   * @param gapMs the time from the end of its last dependency, or the run's start, to its
   *     submission
   * @param missedRunCount the number of consecutive runs from which it was absent
   */
  public record Stage(
      String name,
      Framework framework,
      String queue,
      String partition,
      Profile profile,
      ResourceMix mix,
      long dependencyMask,
      double gapMs,
      int missedRunCount) {

    boolean dependsOn(int stageIndex) {
      return (dependencyMask >>> stageIndex & 1) != 0;
    }
  }

  static PipelineDag createEmpty(Key key) {
    return new PipelineDag(key, List.of(), Runs.NONE, Map.of());
  }

  /** Returns the index of {@code stageName}, or -1 if there is no such stage. */
  int findStageIndex(String stageName) {
    for (int stageIndex = 0; stageIndex < stages.size(); stageIndex++) {
      if (stages.get(stageIndex).name().equals(stageName)) {
        return stageIndex;
      }
    }
    return -1;
  }

  /** Returns a copy with one more run; see {@link Runs}. */
  PipelineDag withStart(long startMs, long relativeDeadlineMs, String rule) {
    StartHistory starts = runs.starts().withStart(startMs);
    return starts.equals(runs.starts())
        ? this
        : new PipelineDag(key, stages, new Runs(starts, relativeDeadlineMs, rule), failureCounts);
  }

  /** Returns a copy with {@code rename} applied to its name and to those of its stages. */
  public PipelineDag withNames(UnaryOperator<String> rename) {
    Map<String, Integer> counts = new HashMap<>();
    failureCounts.forEach((name, count) -> counts.merge(rename.apply(name), count, Math::max));
    List<Stage> renamedStages = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Stage stage : stages) {
      String name = rename.apply(stage.name());
      for (int number = 2; !names.add(name); number++) {
        name = rename.apply(stage.name()) + " " + number;
      }
      renamedStages.add(
          new Stage(
              name,
              stage.framework(),
              stage.queue(),
              stage.partition(),
              stage.profile(),
              stage.mix(),
              stage.dependencyMask(),
              stage.gapMs(),
              stage.missedRunCount()));
    }
    return new PipelineDag(
        new Key(key.user(), rename.apply(key.name()), key.singleJob()),
        List.copyOf(renamedStages),
        runs,
        Map.copyOf(counts));
  }

  /**
   * Returns this DAG merged with an older one. Its own stages take precedence if it has any, and
   * start times are combined.
   */
  PipelineDag mergeStored(PipelineDag stored) {
    PipelineDag merged = stored;
    for (long startMs : runs.starts().startsMs()) {
      merged = merged.withStart(startMs, runs.relativeDeadlineMs(), runs.rule());
    }
    return new PipelineDag(
        key,
        stages.isEmpty() ? stored.stages : stages,
        merged.runs,
        stages.isEmpty() && failureCounts.isEmpty() ? stored.failureCounts : failureCounts);
  }

  /** Returns a copy that counts the end of one job of {@code stageName}. */
  PipelineDag withResult(String stageName, boolean succeeded) {
    Map<String, Integer> counts = new TreeMap<>(failureCounts);
    if (succeeded) {
      counts.remove(stageName);
    } else {
      // Stages that only ever failed, and were then renamed, must not accumulate.
      counts.keySet().removeIf(name -> counts.size() >= MAX_STAGES && findStageIndex(name) < 0);
      counts.merge(stageName, 1, (count, one) -> Math.min(MAX_FAILURES, count + one));
    }
    return new PipelineDag(key, stages, runs, Map.copyOf(counts));
  }

  /**
   * Returns the likelihood, from 0 to 1, that the next job of {@code stageName} is submitted and
   * succeeds.
   *
   * @param missedRunCount the number of expected runs in a row that did not start
   */
  double getLikelihood(String stageName, int missedRunCount) {
    int count = failureCounts.getOrDefault(stageName, 0) + missedRunCount;
    return Math.max(0, 1 - (double) count / MAX_FAILURES);
  }

  /** Returns a copy updated with the completed {@code run}. */
  PipelineDag mergeRun(PipelineRun run) {
    List<Stage> mergedStages = new ArrayList<>();
    for (String name : getOrderedStageNames(run)) {
      int previousIndex = findStageIndex(name);
      Stage previousStage = previousIndex < 0 ? null : stages.get(previousIndex);
      PipelineRun.Attempt attempt = run.findLatestAttempt(name);
      Stage stage =
          attempt == null
              ? previousStage == null ? null : mergeMissingStage(run, previousStage, mergedStages)
              : mergeObservedStage(run, attempt, previousStage, mergedStages);
      if (stage != null
          && stage.missedRunCount() < MAX_MISSED_RUNS
          && mergedStages.size() < MAX_STAGES) {
        mergedStages.add(stage);
      }
    }
    return new PipelineDag(key, List.copyOf(mergedStages), runs, failureCounts);
  }

  /**
   * Returns the stage names in submission order, with each stage absent from {@code run} inserted
   * after its dependencies.
   */
  private List<String> getOrderedStageNames(PipelineRun run) {
    List<String> names = new ArrayList<>(run.getStageNames());
    for (Stage stage : stages) {
      if (!names.contains(stage.name())) {
        int stageIndex = names.size();
        while (stageIndex > 0 && !hadDependency(stage, names.get(stageIndex - 1))) {
          stageIndex--;
        }
        names.add(stageIndex, stage.name());
      }
    }
    return names;
  }

  private boolean hadDependency(Stage stage, String otherName) {
    int stageIndex = findStageIndex(otherName);
    return stageIndex >= 0 && stage.dependsOn(stageIndex);
  }

  /**
   * Updates a stage that is absent from {@code run}. A failed run does not count as a miss, because
   * it may not have reached the stage.
   */
  private Stage mergeMissingStage(
      PipelineRun run, Stage previousStage, List<Stage> precedingStages) {
    long dependencyMask = 0;
    for (int stageIndex = 0; stageIndex < precedingStages.size(); stageIndex++) {
      dependencyMask |=
          hadDependency(previousStage, precedingStages.get(stageIndex).name())
              ? 1L << stageIndex
              : 0;
    }
    int missedRunCount = previousStage.missedRunCount() + (run.hasFailed() ? 0 : 1);
    return new Stage(
        previousStage.name(),
        previousStage.framework(),
        previousStage.queue(),
        previousStage.partition(),
        previousStage.profile(),
        previousStage.mix(),
        dependencyMask,
        previousStage.gapMs(),
        missedRunCount);
  }

  /** Updates a stage from its {@code attempt}. Returns null if no profile is available for it. */
  private @Nullable Stage mergeObservedStage(
      PipelineRun run,
      PipelineRun.Attempt attempt,
      @Nullable Stage previousStage,
      List<Stage> precedingStages) {
    Profile profile = attempt.result;
    if (previousStage != null && previousStage.framework() == attempt.framework) {
      profile =
          profile == null ? previousStage.profile() : previousStage.profile().withRun(profile);
    }
    if (profile == null) {
      return null;
    }
    long submittedAtMs = run.getFirstSubmissionMs(attempt.stage);
    long readyAtMs = run.startMs;
    long dependencyMask = 0;
    for (int stageIndex = 0; stageIndex < precedingStages.size(); stageIndex++) {
      String name = precedingStages.get(stageIndex).name();
      PipelineRun.Attempt otherAttempt = run.findLatestAttempt(name);
      boolean wasDependency = previousStage != null && hadDependency(previousStage, name);
      // A coincidental ordering stops being a dependency at the first run that violates it.
      boolean isDependency =
          otherAttempt == null
              ? wasDependency
              : otherAttempt.endedAtMs <= submittedAtMs
                  && (wasDependency || previousStage == null || findStageIndex(name) < 0);
      if (isDependency) {
        dependencyMask |= 1L << stageIndex;
        readyAtMs = otherAttempt == null ? readyAtMs : Math.max(readyAtMs, otherAttempt.endedAtMs);
      }
    }
    double gapMs = (double) Math.max(0, submittedAtMs - readyAtMs);
    return new Stage(
        attempt.stage,
        attempt.framework,
        attempt.queue,
        attempt.partition,
        profile,
        attempt.result == null && previousStage != null ? previousStage.mix() : attempt.mix,
        dependencyMask,
        previousStage == null
            ? gapMs
            : previousStage.gapMs() + GAP_SMOOTHING_FACTOR * (gapMs - previousStage.gapMs()),
        0);
  }
}
