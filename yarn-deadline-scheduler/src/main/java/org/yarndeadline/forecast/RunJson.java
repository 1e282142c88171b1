package org.yarndeadline.forecast;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.yarndeadline.pipeline.PipelineRunPlan;

/**
 * Pipeline runs as JSON, for REST; docs/reference.md describes the fields. A stage that does not
 * pass {@code isVisible} is shown without its name, application and queue.
 */
public final class RunJson {
  private RunJson() {}

  /** Returns the JSON of {@code run}, including its stages. */
  public static ObjectNode toJson(
      RunForecast run, ZoneId zone, Predicate<PipelineRunPlan.Stage> isVisible) {
    ObjectNode json = toSummary(run, zone, isVisible);
    ArrayNode stagesJson = json.putArray("stages");
    List<String> names = new ArrayList<>();
    long offsetMs = run.runPlan().clockOffsetMs();
    for (PipelineRunPlan.Stage plannedStage : run.runPlan().stages()) {
      int index = names.size();
      PipelineRunPlan.Stage stage =
          Objects.requireNonNullElse(plannedStage.failedJob(), plannedStage);
      boolean visible = isVisible.test(stage);
      names.add(visible ? stage.name() : "hidden stage " + (index + 1));
      OptionalLong endMs =
          stage.hasJob() ? OptionalLong.of(stage.endedAtMs() - offsetMs) : OptionalLong.empty();
      OptionalLong finishMs = stage.isOpen() ? run.finishesMs().get(index) : endMs;
      OptionalLong submitMs =
          stage.hasJob()
              ? OptionalLong.of(stage.submittedAtMs() - offsetMs)
              : finishMs.stream().map(atMs -> atMs - (long) stage.standaloneMs()).findAny();
      ArrayNode parentNames =
          stagesJson
              .addObject()
              .put("name", names.get(index))
              .put("status", TextFormat.toCode(stage.state()))
              .put("application", visible && stage.hasJob() ? stage.id() : null)
              .put("queue", visible ? stage.queue() : null)
              .put("start", TextFormat.formatInstant(submitMs, zone))
              .put("finish", TextFormat.formatInstant(finishMs, zone))
              .putArray("after");
      stage.parents().forEach(parent -> parentNames.add(names.get(parent)));
    }
    return json;
  }

  static ObjectNode toSummary(
      RunForecast run, ZoneId zone, Predicate<PipelineRunPlan.Stage> isVisible) {
    PipelineRunPlan runPlan = run.runPlan();
    PipelineRunPlan.Stage criticalStage = run.criticalStage();
    boolean closed = run.state() == RunForecast.State.CLOSED;
    return JsonNodeFactory.instance
        .objectNode()
        .put("name", run.getPipelineName())
        .put("user", runPlan.pipeline().user())
        .put("run", runPlan.run().isEmpty() ? null : runPlan.run())
        .put("runId", runPlan.hasStarted() ? runPlan.id() : null)
        .put("state", TextFormat.toCode(closed ? RunForecast.State.FINISHED : run.state()))
        .put("final", closed)
        .put("started", TextFormat.formatInstant(runPlan.startMs() - runPlan.clockOffsetMs(), zone))
        .put("deadline", TextFormat.formatInstant(runPlan.getWallDeadlineMs(), zone))
        .put("verdict", TextFormat.toCode(run.result()))
        .put("missProbability", ForecastJson.toProbability(run.missRisk()))
        .put("finish", TextFormat.formatInstant(run.finishMs(), zone))
        .put(
            "waitsOn",
            criticalStage != null && isVisible.test(criticalStage) ? criticalStage.name() : null)
        .put("shapeKnown", runPlan.dagKnown());
  }
}
