package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import org.yarndeadline.forecast.TextFormat;

/** Formats the fields of a job's JSON for display. */
record JobView(JsonNode json) {
  /** Hive uses the whole query as the job name. */
  private static final int MAX_NAME_LENGTH = 32;

  private static final Set<String> ALERT_STATUSES = Set.of("at_risk", "late", "hopeless", "failed");

  static boolean isAlertStatus(String deadlineStatus) {
    return ALERT_STATUSES.contains(deadlineStatus);
  }

  /** Returns the text at the JSON {@code pointer}, or a dash if the value is missing or null. */
  String getText(String pointer) {
    JsonNode value = json.at(pointer);
    return value.isMissingNode() ? "-" : value.asText("-");
  }

  boolean hasField(String field) {
    return json.hasNonNull(field);
  }

  String formatCode(String pointer) {
    return getText(pointer).replace('_', ' ');
  }

  /** Formats the status of the pipeline run that the job is a stage of. */
  String formatPipelineStatus() {
    if (!hasField("pipeline")) {
      return "-";
    }
    return getText("/pipeline/name")
        + ": "
        + formatCode("/pipeline/verdict")
        + (json.at("/pipeline/shapeKnown").asBoolean()
            ? ", should end at "
                + getText("/pipeline/finish")
                + (json.at("/pipeline/waitsOn").isTextual()
                    ? ", waits on stage " + getText("/pipeline/waitsOn")
                    : ", waits on another stage")
            : " so far, on its first run");
  }

  /** Returns the actual finish time of a finished job, otherwise the predicted one. */
  String getFinishTime() {
    return getText(hasField("finished") ? "/finished" : "/prediction/finish");
  }

  String getAbbreviatedName() {
    return TextFormat.abbreviate(getText("/name"), MAX_NAME_LENGTH);
  }

  /** Formats the deadline status, with the lateness if the job finished late. */
  String formatResult() {
    return hasField("finished") && getText("/verdict").equals("late")
        ? "late by " + TextFormat.formatDuration(json.path("latenessMs").asLong())
        : formatCode("/verdict");
  }
}
