package org.yarndeadline.outcome;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.TextFormat;

/** Counts outcomes by queue, user, pipeline, cause and day, in bounded memory. */
public final class Summary implements Consumer<Outcome> {
  /** Further names in one grouping are counted together. */
  private static final int MAX_GROUPS = 10_000;

  private static final String OTHERS = "(others)";

  /** What a summary groups by. Pipelines count runs, and the others count jobs. */
  public enum Grouping {
    QUEUE,
    USER,
    PIPELINE,
    CAUSE,
    DAY;

    /** Its name in the JSON. */
    public String getJsonField() {
      return "by" + StringUtils.capitalize(TextFormat.toCode(this));
    }
  }

  private static final class Counts {
    long met;
    long late;
    long failed;
    long noDeadline;
    long latenessMs;

    void add(Outcome outcome) {
      switch (outcome.verdict()) {
        case "met" -> met++;
        case "late" -> {
          late++;
          latenessMs += outcome.latenessMs();
        }
        case "failed" -> failed++;
        default -> noDeadline++;
      }
    }

    void writeJson(ObjectNode json) {
      json.put("met", met)
          .put("late", late)
          .put("failed", failed)
          .put("noDeadline", noDeadline)
          .put("latenessMs", latenessMs);
    }
  }

  private record ListedOutcome(Instant finishedAt, Outcome outcome) {}

  private final Counts jobs = new Counts();
  private final Counts runs = new Counts();
  private final Map<Grouping, Map<String, Counts>> groups = new EnumMap<>(Grouping.class);
  private final PriorityQueue<ListedOutcome> latestOutcomes =
      new PriorityQueue<>(Comparator.comparing(ListedOutcome::finishedAt));
  private final Predicate<Outcome> listFilter;
  private final int limit;
  private long preventableMissCount;

  /**
   * Creates a summary that also retains the latest {@code limit} outcomes that satisfy {@code
   * listFilter}.
   */
  public Summary(Predicate<Outcome> listFilter, int limit) {
    this.listFilter = listFilter;
    this.limit = limit;
  }

  @Override
  public void accept(Outcome outcome) {
    if (outcome.describesPipelineRun()) {
      runs.add(outcome);
      addToGroup(Grouping.PIPELINE, outcome.name(), outcome);
    } else {
      jobs.add(outcome);
      addToGroup(Grouping.QUEUE, outcome.queue(), outcome);
      addToGroup(Grouping.USER, outcome.user(), outcome);
      addToGroup(Grouping.CAUSE, outcome.why().cause(), outcome);
      addToGroup(Grouping.DAY, StringUtils.substringBefore(outcome.finished(), "T"), outcome);
      preventableMissCount += Boolean.TRUE.equals(outcome.why().preemptionWouldHaveSaved()) ? 1 : 0;
    }
    if (limit > 0 && listFilter.test(outcome)) {
      latestOutcomes.add(new ListedOutcome(outcome.parseFinishTime(), outcome));
      if (latestOutcomes.size() > limit) {
        latestOutcomes.remove();
      }
    }
  }

  /**
   * Adds the summary to {@code json}. Days are sorted by date, and other groups by descending miss
   * count.
   */
  public ObjectNode writeJson(ObjectNode json) {
    jobs.writeJson(json.putObject("jobs").put("preemptionWouldHaveSaved", preventableMissCount));
    runs.writeJson(json.putObject("runs"));
    for (Grouping grouping : Grouping.values()) {
      ArrayNode rows = json.putArray(grouping.getJsonField());
      groups.getOrDefault(grouping, Map.of()).entrySet().stream()
          .sorted(
              Comparator.comparingLong((Map.Entry<String, Counts> row) ->
                      grouping == Grouping.DAY ? 0 : -row.getValue().late - row.getValue().failed)
                  .thenComparing(Map.Entry::getKey))
          .forEach(row -> row.getValue().writeJson(rows.addObject().put("name", row.getKey())));
    }
    ArrayNode listed = json.putArray("outcomes");
    latestOutcomes.stream()
        .sorted(Comparator.comparing(ListedOutcome::finishedAt).reversed())
        .forEach(entry -> listed.add(entry.outcome().toJson()));
    return json;
  }

  private void addToGroup(Grouping grouping, @Nullable String name, Outcome outcome) {
    if (name != null) {
      Map<String, Counts> byName = groups.computeIfAbsent(grouping, unused -> new HashMap<>());
      String key = byName.size() < MAX_GROUPS || byName.containsKey(name) ? name : OTHERS;
      byName.computeIfAbsent(key, unused -> new Counts()).add(outcome);
    }
  }
}
