package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.Ranking;

/** Combines the forecasts of a run's stages into a forecast for the run. */
final class RunForecaster {
  /** Nothing shows whether a workflow engine will retry a failed stage. */
  private static final double RETRY_PROBABILITY = 0.5;

  /**
   * The longest path through a run's open stages.
   *
   * @param finishesMs by stage, relative to now
   * @param criticalIndex the first open stage on the path
   */
  private record CriticalPath(List<Double> finishesMs, double finishMs, int criticalIndex) {}

  private final Ranking ranking;
  private final Map<String, JobForecast> jobs;
  private final Calibration calibration;
  private final ContentionCalculator contentionCalculator;
  private final long wallMs;

  private final double planAgeMs;

  /**
   * @param jobs by id
   */
  RunForecaster(
      Ranking ranking,
      Map<String, JobForecast> jobs,
      Calibration calibration,
      ContentionCalculator contentionCalculator,
      ReportContext context) {
    this.ranking = ranking;
    this.jobs = jobs;
    this.calibration = calibration;
    this.contentionCalculator = contentionCalculator;
    wallMs = context.getWallMs();
    planAgeMs = (double) (wallMs + context.getClockOffsetMs() - ranking.plannedAtMs());
  }

  RunForecast forecastRun(PipelineRunPlan run) {
    if (!run.isOpen()) {
      RunForecast ended = summarizeEndedRun(run, /* closed= */ false);
      if (ended.hasSucceeded()) {
        calibration.recordRunFinish(run.id(), ended.finishMs().orElseThrow());
      }
      return ended;
    }
    List<PipelineRunPlan.Stage> openStages =
        run.stages().stream().filter(PipelineRunPlan.Stage::isOpen).toList();
    Contention contention =
        contentionCalculator.computeContention(
            openStages.get(0).partition(),
            openStages.stream().map(PipelineRunPlan.Stage::id).toList());
    CriticalPath path = findCriticalPath(run, /* waits= */ contention.load() > 0);
    OptionalLong deadlineMs = run.getWallDeadlineMs();
    List<OptionalLong> finishesMs = path.finishesMs().stream().map(this::toWallMs).toList();
    OptionalLong finishMs = toWallMs(path.finishMs());
    MissRisk risk = null;
    if (openStages.stream().allMatch(stage -> stage.state() == PipelineRunPlan.State.RUNNING)) {
      risk = findMaxRisk(openStages, deadlineMs);
    } else {
      FinishEstimate estimate =
          finishMs.isEmpty() ? null : estimateFinish(run, openStages, path, contention);
      if (estimate != null) {
        finishesMs = scaleExpectedStages(run, path, estimate);
        finishMs = finishesMs.stream().flatMapToLong(OptionalLong::stream).max();
      }
      if (deadlineMs.isPresent()) {
        risk =
            MissRisk.of(estimate, deadlineMs.getAsLong(), wallMs)
                .max(Objects.requireNonNull(findMaxRisk(openStages, deadlineMs)));
      }
    }
    if (risk != null && openStages.stream().anyMatch(PipelineRunPlan.Stage::awaitsRetry)) {
      risk = MissRisk.of(1 - RETRY_PROBABILITY * (1 - risk.getProbability())).max(risk);
    }
    return new RunForecast(
        run,
        run.hasStarted() ? RunForecast.State.RUNNING : RunForecast.State.EXPECTED,
        finishesMs,
        finishMs,
        risk,
        run.stages().get(path.criticalIndex()),
        computeResult(deadlineMs, risk));
  }

  private FinishEstimate estimateFinish(
      PipelineRunPlan run,
      List<PipelineRunPlan.Stage> openStages,
      CriticalPath path,
      Contention contention) {
    double spread = 0;
    boolean waiting = false;
    for (PipelineRunPlan.Stage stage : openStages) {
      spread += Objects.requireNonNull(stage.estimate()).spread() / openStages.size();
      JobForecast job = jobs.get(stage.id());
      waiting |= job != null && job.waitStatus() != null;
    }
    // An expected run's own time begins at its start.
    long originMs = Math.max(wallMs, run.startMs() - run.clockOffsetMs());
    double leadMs = (double) (originMs - wallMs);
    ForecastInput input =
        new ForecastInput(
            Math.max(0, path.finishMs() - leadMs),
            Math.max(0, findCriticalPath(run, /* waits= */ false).finishMs() - leadMs),
            run.getWallDeadlineMs().stream()
                .mapToDouble(atMs -> (double) (atMs - originMs))
                .findAny()
                .orElse(Double.POSITIVE_INFINITY),
            spread,
            Estimate.Basis.HISTORY,
            openStages.size(),
            waiting,
            contention);
    return calibration.estimateRun(run.id(), input, run.startMs() - run.clockOffsetMs(), originMs);
  }

  /** Moves the stages that have no job yet, so that the last one ends at the estimated finish. */
  private List<OptionalLong> scaleExpectedStages(
      PipelineRunPlan run, CriticalPath path, FinishEstimate estimate) {
    List<PipelineRunPlan.Stage> stages = run.stages();
    double fixedMs = Math.max(0, (double) (run.startMs() - run.clockOffsetMs() - wallMs));
    double finishMs = (double) (estimate.finishMs() - wallMs);
    if (stages.get(path.criticalIndex()).state() == PipelineRunPlan.State.RUNNING) {
      fixedMs = path.finishesMs().get(path.criticalIndex());
    }
    double factor =
        path.finishMs() > fixedMs
            ? Math.max(0, finishMs - fixedMs) / (path.finishMs() - fixedMs)
            : 1;
    List<OptionalLong> finishesMs = new ArrayList<>();
    for (int index = 0; index < stages.size(); index++) {
      double ms = path.finishesMs().get(index);
      boolean moves = stages.get(index).state() == PipelineRunPlan.State.EXPECTED && ms > fixedMs;
      finishesMs.add(toWallMs(moves ? fixedMs + factor * (ms - fixedMs) : ms));
    }
    return finishesMs;
  }

  /**
   * @param waits whether stages that have no job yet wait for resources as the schedule has it
   */
  private CriticalPath findCriticalPath(PipelineRunPlan run, boolean waits) {
    List<PipelineRunPlan.Stage> stages = run.stages();
    double[] finishesMs = new double[stages.size()];
    // By stage, the index of the open stage that determines its finish time.
    int[] criticalIndexes = new int[stages.size()];
    int lastIndex = -1;
    for (int index = 0; index < stages.size(); index++) {
      PipelineRunPlan.Stage stage = stages.get(index);
      double readyMs = -planAgeMs;
      criticalIndexes[index] = index;
      for (int parent : stage.parents()) {
        if (stage.state() == PipelineRunPlan.State.EXPECTED
            && stages.get(parent).isOpen()
            && finishesMs[parent] > readyMs) {
          readyMs = finishesMs[parent];
          criticalIndexes[index] = criticalIndexes[parent];
        }
      }
      finishesMs[index] =
          switch (stage.state()) {
            case EXPECTED -> estimateExpectedFinishMs(stage, readyMs + stage.gapMs(), waits);
            case RUNNING -> estimateRunningFinishMs(stage);
            default -> (double) (stage.endedAtMs() - run.clockOffsetMs() - wallMs);
          };
      if (stage.isOpen() && (lastIndex < 0 || finishesMs[index] > finishesMs[lastIndex])) {
        lastIndex = index;
      }
    }
    return new CriticalPath(
        Arrays.stream(finishesMs).boxed().toList(),
        finishesMs[lastIndex],
        criticalIndexes[lastIndex]);
  }

  /**
   * The schedule plans a stage from its parents' target times, which spread the run's slack. So
   * only its duration there is a prediction, unless it gets no resources even at that later time.
   */
  private double estimateExpectedFinishMs(
      PipelineRunPlan.Stage stage, double submitMs, boolean waits) {
    JobSchedule jobSchedule = waits ? ranking.findJobSchedule(stage.id()) : null;
    double finishMs = submitMs + stage.standaloneMs();
    if (jobSchedule == null) {
      return finishMs;
    }
    double releaseMs = stage.window().releaseMs();
    return Math.max(
        finishMs,
        jobSchedule.startMs() > releaseMs + 1
            ? jobSchedule.finishMs() - planAgeMs
            : submitMs + jobSchedule.finishMs() - releaseMs);
  }

  private double estimateRunningFinishMs(PipelineRunPlan.Stage stage) {
    JobForecast job = jobs.get(stage.id());
    if (job == null) {
      return 0;
    }
    FinishEstimate estimate = job.finishEstimate();
    return estimate == null ? Double.POSITIVE_INFINITY : (double) (estimate.finishMs() - wallMs);
  }

  /** Returns the highest risk that one of the running {@code stages} itself ends too late. */
  private @Nullable MissRisk findMaxRisk(
      List<PipelineRunPlan.Stage> stages, OptionalLong deadlineMs) {
    if (deadlineMs.isEmpty()) {
      return null;
    }
    return stages.stream()
        .flatMap(stage -> Stream.ofNullable(jobs.get(stage.id())))
        .map(job -> MissRisk.of(job.finishEstimate(), deadlineMs.getAsLong(), wallMs))
        .reduce(MissRisk.of(0), MissRisk::max);
  }

  private RunForecast.Result computeResult(OptionalLong deadlineMs, @Nullable MissRisk risk) {
    if (deadlineMs.isEmpty() || risk == null) {
      return RunForecast.Result.NO_DEADLINE;
    }
    if (deadlineMs.getAsLong() < wallMs) {
      return RunForecast.Result.LATE;
    }
    return risk.isAtRisk() ? RunForecast.Result.AT_RISK : RunForecast.Result.ON_TRACK;
  }

  /**
   * Summarizes a run with no open stage.
   *
   * @param closed whether it accepts no more jobs
   */
  static RunForecast summarizeEndedRun(PipelineRunPlan run, boolean closed) {
    long endMs = run.startMs();
    boolean failed = false;
    for (PipelineRunPlan.Stage stage : run.stages()) {
      endMs = stage.hasJob() ? Math.max(endMs, stage.endedAtMs()) : endMs;
      failed |= stage.state() == PipelineRunPlan.State.FAILED;
    }
    boolean finished = closed || failed || run.dagKnown();
    RunForecast.Result result;
    if (failed || run.stoppedEarly()) {
      result = failed ? RunForecast.Result.FAILED : RunForecast.Result.ABANDONED;
    } else if (run.deadlineMs().isEmpty()) {
      result = RunForecast.Result.NO_DEADLINE;
    } else if (endMs > run.deadlineMs().getAsLong()) {
      result = RunForecast.Result.LATE;
    } else {
      result = finished ? RunForecast.Result.MET : RunForecast.Result.ON_TRACK;
    }
    RunForecast.State state = finished ? RunForecast.State.FINISHED : RunForecast.State.RUNNING;
    return new RunForecast(
        run,
        closed ? RunForecast.State.CLOSED : state,
        List.of(),
        OptionalLong.of(endMs - run.clockOffsetMs()),
        null,
        null,
        result);
  }

  private OptionalLong toWallMs(double ms) {
    return Double.isFinite(ms) ? OptionalLong.of(wallMs + Math.round(ms)) : OptionalLong.empty();
  }
}
