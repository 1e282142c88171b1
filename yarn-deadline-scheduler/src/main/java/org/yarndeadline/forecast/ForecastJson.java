package org.yarndeadline.forecast;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.model.Job;
import org.yarndeadline.pipeline.PipelineRunPlan;

/** Jobs as JSON, for REST; docs/reference.md describes the fields. */
public final class ForecastJson {
  private ForecastJson() {}

  /**
   * Converts an unfinished job.
   *
   * @param isVisible whether the caller may see a stage of the job's run
   */
  public static ObjectNode toJson(
      JobForecast job, ZoneId zone, Predicate<PipelineRunPlan.Stage> isVisible) {
    ObjectNode json = toJson(job.details(), job.queue(), zone);
    json.put("state", job.stage() == Job.Stage.RUNNING ? "running" : "waiting");
    json.put("verdict", TextFormat.toCode(job.deadlineStatus()));
    json.put("missProbability", toProbability(job.missRisk()));
    FinishEstimate estimate = job.finishEstimate();
    if (estimate == null) {
      json.putNull("prediction");
    } else {
      json.putObject("prediction")
          .put("start", TextFormat.formatInstant(estimate.startMs(), zone))
          .put("finish", TextFormat.formatInstant(estimate.finishMs(), zone))
          .put("earliest", TextFormat.formatInstant(estimate.earliestMs(), zone))
          .put("latest", TextFormat.formatInstant(estimate.latestMs(), zone))
          .put("basis", TextFormat.toCode(job.basis()))
          .put("text", ForecastFormatter.describeBasis(job.basis()));
    }
    json.putObject("order")
        .put("place", job.queuePosition())
        .put("of", job.jobsInQueue())
        .put("standing", TextFormat.toCode(job.standing()))
        .put("text", ForecastFormatter.describeStanding(job.standing()));
    WaitStatus wait = job.waitStatus();
    if (wait == null) {
      json.putNull("wait");
    } else {
      json.putObject("wait")
          .put("reason", wait.reason().getCode())
          .put("subject", wait.subject())
          .put("unit", wait.unit())
          .put("used", wait.used())
          .put("limit", wait.limit())
          .put("asked", wait.requested())
          .put("inTheWay", job.blockingJobId())
          .put("text", wait.formatMessage());
    }
    if (job.run() != null) {
      json.set("pipeline", RunJson.toSummary(job.run(), zone, isVisible));
    }
    return json.put("usedMb", job.usedMb()).put("pendingContainers", job.pendingTasks());
  }

  static @Nullable Double toProbability(@Nullable MissRisk risk) {
    return risk == null ? null : risk.getProbability();
  }

  /** Returns the JSON fields that are available before a round has processed the job. */
  public static ObjectNode toJson(JobDetails details, String queue, ZoneId zone) {
    JobMetadata metadata = details.metadata();
    Deadline deadline = details.deadline();

    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", metadata.id())
            .put("name", metadata.name())
            .put("user", metadata.user())
            .put("queue", queue)
            .put("type", metadata.type());
    ArrayNode tags = json.putArray("tags");
    metadata.tags().forEach(tags::add);
    metadata.tagNotes().forEach(json.putArray("tagNotes")::add);
    json.put("submitted", TextFormat.formatInstant(metadata.submittedAtMs(), zone))
        .put("started", TextFormat.formatInstant(details.startedAtMs(), zone))
        .put("deadline", deadline == null ? null : TextFormat.formatInstant(deadline.atMs(), zone))
        .put("deadlineSource", deadline == null ? null : TextFormat.toCode(deadline.source()))
        .put("rule", details.rule())
        .put("idle", details.idle());
    if (details.unknownHosts().tasks() > 0) {
      json.putObject("unknownHosts")
          .put("tasks", details.unknownHosts().tasks())
          .put("example", details.unknownHosts().example());
    }
    return json;
  }
}
