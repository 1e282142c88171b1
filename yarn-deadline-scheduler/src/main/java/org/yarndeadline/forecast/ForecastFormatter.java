package org.yarndeadline.forecast;

import java.time.ZoneId;
import java.util.Objects;
import java.util.function.Predicate;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.preschedule.order.Standing;

/** Formats a job's forecast as text. The text is built only on demand. */
public final class ForecastFormatter {

  private ForecastFormatter() {}

  /**
   * Returns the line for the application's diagnostics.
   *
   * @param namesOtherStages false if ACLs may hide the job's other stages from a reader of the line
   */
  public static String formatDiagnostics(JobForecast job, ZoneId zone, boolean namesOtherStages) {
    StringBuilder line = new StringBuilder(256);
    Deadline deadline = job.details().deadline();
    if (deadline == null) {
      line.append("No deadline.");
    } else {
      line.append("Deadline ").append(TextFormat.formatInstant(deadline.atMs(), zone));
      line.append(": ").append(TextFormat.formatEnum(job.deadlineStatus())).append('.');
    }
    FinishEstimate estimate = job.finishEstimate();
    if (estimate != null) {
      line.append(" Predicted finish ").append(TextFormat.formatInstant(estimate.finishMs(), zone));
      line.append(" (80% range -")
          .append(TextFormat.formatDuration(estimate.finishMs() - estimate.earliestMs()));
      line.append(" to +")
          .append(TextFormat.formatDuration(estimate.latestMs() - estimate.finishMs()));
      line.append(").");
    }
    MissRisk missRisk = job.missRisk();
    if (missRisk != null && missRisk.percent() < MissRisk.CERTAIN.percent()) {
      line.append(" Chance of a miss ").append(missRisk.percent()).append("%.");
    }
    if (job.details().idle()) {
      line.append(" It counts as an idle session, and its next request starts a new deadline.");
    }
    if (deadline != null && deadline.source() == Deadline.Source.QUEUE_DEFAULT) {
      line.append(" The deadline is the queue default.");
    } else if (deadline != null && deadline.source() == Deadline.Source.RULE) {
      line.append(" The deadline is from the rule ").append(job.details().rule()).append('.');
    }
    if (job.run() != null) {
      line.append(' ')
          .append(
              describeRun(
                  job.run(), zone, stage -> namesOtherStages || stage.id().equals(job.id())));
    }
    if (job.waitStatus() != null) {
      line.append(" Waiting: ").append(job.waitStatus().formatMessage()).append('.');
    }
    if (job.blockingJobId() != null) {
      line.append(" In its way: ").append(job.blockingJobId()).append('.');
    }
    UnknownHosts unknown = job.details().unknownHosts();
    if (unknown.tasks() > 0) {
      line.append(" Hosts with no NodeManager, such as ").append(unknown.example());
      line.append(", were named by ").append(unknown.tasks()).append(" of its tasks.");
    }
    job.details().metadata().tagNotes().forEach(note -> line.append(' ').append(note));
    return TextFormat.sanitizeLine(line.toString());
  }

  /**
   * Returns whether the diagnostics line of {@code previous} is still valid for {@code current}.
   */
  public static boolean hasEquivalentDiagnostics(JobForecast previous, JobForecast current) {
    return previous.deadlineStatus() == current.deadlineStatus()
        && previous.details().equals(current.details())
        && Objects.equals(previous.waitStatus(), current.waitStatus())
        && Objects.equals(previous.blockingJobId(), current.blockingJobId())
        && Objects.equals(previous.missRisk(), current.missRisk())
        && Objects.equals(previous.finishEstimate(), current.finishEstimate())
        && previous.run() == null
        && current.run() == null;
  }

  /** Describes the status of an open run. */
  private static String describeRun(
      RunForecast run, ZoneId zone, Predicate<PipelineRunPlan.Stage> isVisible) {
    StringBuilder text =
        new StringBuilder("Pipeline ")
            .append(run.getPipelineName())
            .append(": ")
            .append(TextFormat.formatEnum(run.result()));
    if (!run.runPlan().dagKnown()) {
      return text.append(" so far; no earlier run shows its later stages.").toString();
    }
    run.finishMs()
        .ifPresent(
            atMs -> text.append(", should end at ").append(TextFormat.formatInstant(atMs, zone)));
    PipelineRunPlan.Stage stage = Objects.requireNonNull(run.criticalStage());
    return text.append(", waits on ")
        .append(isVisible.test(stage) ? "stage " + stage.name() : "another stage")
        .append(stage.awaitsRetry() ? ", which has failed." : ".")
        .toString();
  }

  /** Describes the reason for a job's position in its queue's order. */
  public static String describeStanding(Standing standing) {
    return switch (standing) {
      case ON_TRACK ->
          "its deadline can be met, and other jobs go first only as far as its slack allows";
      case AT_RISK -> "capacity is reserved for its deadline, which may not be enough";
      case SET_ASIDE ->
          "too little capacity comes free for it before its deadline, so it goes by the work it has left";
      case HOPELESS -> "its deadline could never have been met, so it goes by the work it has left";
      case NO_DEADLINE -> "it has no deadline, so it goes by the work it has left";
      case SERVICE -> "it has no end in sight, and gets a fair share";
      case STOCK -> "the queue keeps CapacityScheduler's order";
      case MAKING_WAY -> "its end will let an urgent job start";
      case PROMOTED ->
          "it has waited past the queue's threshold, and goes before jobs that have not";
      case BACKFILLING -> "it backfills what the jobs before it leave";
      default -> "the queue's policy gave it this place";
    };
  }

  /** Describes the data that an estimate is based on. */
  public static String describeBasis(Estimate.Basis basis) {
    return switch (basis) {
      case FINISHED_TASKS -> "its own finished containers";
      case HISTORY -> "earlier runs of the same job";
      case RUNTIME_TAG -> "its runtime tag";
      case PROGRESS -> "the progress that it reports";
      default -> "other jobs of its type on this cluster";
    };
  }
}
