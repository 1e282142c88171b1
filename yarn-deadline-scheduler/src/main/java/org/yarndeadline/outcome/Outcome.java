package org.yarndeadline.outcome;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A finished job or pipeline run. Its JSON is one line of the outcome log, so the component names
 * appear in operators' files and queries: a field may be added, but any other change requires a new
 * version.
 *
 * @param kind {@link #JOB} or {@link #RUN}
 * @param id the application id; for a run, that of its last job
 * @param runId for a run, the id of its first job; null in a line that was stored without it
 * @param missedDeadline a deadline that had already passed when it was changed or cleared
 * @param preemptedContainers the number of containers that ended with the exit status PREEMPTED;
 *     null in a line that was stored without it
 * @param lostMemorySeconds the MB-seconds for which those containers had run; null likewise
 * @param priority the application priority; null for a run, and in a line that was stored without
 *     it
 * @param containers null likewise
 * @param viewAcl the view ACL from the job's submission
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Outcome(
    int version,
    String kind,
    String id,
    String name,
    String user,
    String queue,
    String type,
    List<String> tags,
    List<String> tagNotes,
    @Nullable String profile,
    @Nullable String pipelineName,
    @Nullable String pipelineRun,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String runId,
    @Nullable String rule,
    String mode,
    String submitted,
    @Nullable String started,
    String finished,
    @Nullable String deadline,
    @Nullable String deadlineSource,
    @Nullable String missedDeadline,
    String verdict,
    String finalStatus,
    long latenessMs,
    long memorySeconds,
    long vcoreSeconds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long preemptedContainers,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long lostMemorySeconds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer priority,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ContainerUsage containers,
    DelayAnalysis why,
    String viewAcl) {
  public static final int VERSION = 1;
  public static final String JOB = "job";
  public static final String RUN = "pipeline";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader READER = JSON.readerFor(Outcome.class);

  /** Rejects a line that lacks a required field. */
  public Outcome {
    Stream.of(kind, id, name, user, queue, tags, submitted, finished, verdict, why, viewAcl)
        .forEach(Objects::requireNonNull);
  }

  /** Parses {@code line}. Returns empty if it is truncated, malformed or of another version. */
  public static Optional<Outcome> parse(String line) {
    try {
      return Optional.<Outcome>ofNullable(READER.readValue(line))
          .filter(outcome -> outcome.version == VERSION);
    } catch (JsonProcessingException exception) {
      return Optional.empty();
    }
  }

  /** Returns the stored form. */
  public String toLine() {
    return JSON.valueToTree(this).toString();
  }

  /** Returns the JSON for REST and the log, without {@code viewAcl}. */
  public ObjectNode toJson() {
    ObjectNode json = JSON.valueToTree(this);
    json.remove("viewAcl");
    return json.put("state", "finished");
  }

  public boolean describesPipelineRun() {
    return kind.equals(RUN);
  }

  /** Returns the identity of its job or run. */
  public String buildKey() {
    return runId == null ? buildVersionKey() : "run " + runId;
  }

  /** Like {@link #buildKey}, but differs once a run has gained another job. */
  public String buildVersionKey() {
    return kind + " " + id;
  }

  public Instant parseSubmitTime() {
    return OffsetDateTime.parse(submitted).toInstant();
  }

  public Instant parseFinishTime() {
    return OffsetDateTime.parse(finished).toInstant();
  }
}
