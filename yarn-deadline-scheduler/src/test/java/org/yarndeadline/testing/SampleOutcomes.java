package org.yarndeadline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.outcome.Outcome;

/** Creates outcomes from the fixture of version 1 of the outcome log format. */
public final class SampleOutcomes {
  private static final ObjectMapper JSON = new ObjectMapper();

  private SampleOutcomes() {}

  /** Returns the fixture's lines: a late job, and the pipeline run that it completed. */
  public static List<String> readVersionOneLines() throws IOException {
    return readFixtureLines("outcomes-v1.jsonl");
  }

  public static List<String> readFixtureLines(String fileName) throws IOException {
    try (InputStream in = OutcomeLog.class.getResourceAsStream(fileName)) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    }
  }

  /**
   * Returns the fixture's late job as mutable JSON, with the given {@code jobNumber}, submission
   * time and {@code duration}.
   */
  public static ObjectNode createJobJson(int jobNumber, Instant submitted, Duration duration)
      throws IOException {
    return ((ObjectNode) JSON.readTree(readVersionOneLines().getFirst()))
        .put("id", "application_1798800000000_%04d".formatted(jobNumber))
        .put("submitted", TextFormat.formatInstant(submitted.toEpochMilli(), ZoneOffset.UTC))
        .put(
            "finished",
            TextFormat.formatInstant(submitted.plus(duration).toEpochMilli(), ZoneOffset.UTC));
  }

  public static Outcome of(ObjectNode json) {
    return Outcome.parse(json.toString()).orElseThrow();
  }
}
