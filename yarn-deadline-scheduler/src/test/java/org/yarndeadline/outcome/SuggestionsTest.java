package org.yarndeadline.outcome;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.deadline.Submission;
import org.yarndeadline.estimate.ProfileNames;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.testing.SampleOutcomes;

class SuggestionsTest {
  private static final Instant FIRST_START = Instant.parse("2027-01-02T23:40:00Z");

  private final Suggestions suggestions = new Suggestions();
  private int jobCount;

  @Test
  void suggestsTimeOfDayForNightlyJobAndDurationForHourlyJob() throws IOException {
    for (int run = 0; run < 5; run++) {
      addOutcome(
          "load 2027-01-0" + (2 + run),
          FIRST_START.plusSeconds(run * 86_400L + run * 300L),
          60,
          _ -> {});
      addOutcome("rollup", FIRST_START.plusSeconds(run * 3_600L), 10, _ -> {});
    }

    assertThat(buildSuggestedSettings(List.of("old")))
        .containsExactlyInAnyOrderEntriesOf(
            Map.of(
                "rules", "old,load,rollup",
                "rule.load.user", "ann",
                "rule.load.name", "load *-*-*",
                "rule.load.deadline", "01:15",
                "rule.rollup.user", "ann",
                "rule.rollup.name", "rollup",
                "rule.rollup.deadline", "12m"));
  }

  @Test
  void pipelineSuggestionMatchesTagOrExtendsExistingRule() throws IOException {
    for (int run = 0; run < 3; run++) {
      Instant start = FIRST_START.plusSeconds(run * 86_400L);
      addOutcome(
          "billing",
          start,
          100,
          job -> job.put("kind", "pipeline").putArray("tags").add("pipeline=billing"));
      addOutcome("sales", start, 50, job -> job.put("kind", "pipeline").put("rule", "old"));
      addOutcome("a stage", start, 10, job -> job.put("pipelineName", "billing"));
    }

    assertThat(buildSuggestedSettings(List.of("old")))
        .containsExactlyInAnyOrderEntriesOf(
            Map.of(
                "rules", "old,billing",
                "rule.billing.user", "ann",
                "rule.billing.tag", "pipeline=billing",
                "rule.billing.deadline", "01:40",
                "rule.old.deadline", "00:40"));
  }

  @Test
  void skipsInfrequentFailedAndDeadlineJobs() throws IOException {
    for (int run = 0; run < 4; run++) {
      Instant start = FIRST_START.plusSeconds(run * 3_600L);
      addOutcome("rare " + (char) ('g' + run / 2), start, 10, _ -> {});
      addOutcome("fails", start, 10, job -> job.put("finalStatus", "FAILED"));
      addOutcome("is due", start, 10, job -> job.put("verdict", "met"));
    }

    assertThat(buildSuggestedSettings(List.of())).containsOnlyKeys("rules");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<b>a, b</b> & ${user.name}", "'quoted'", "two\nlines", "Überweisung *"})
  void suggestedRuleMatchesJobNameWithSpecialCharacters(String name) throws IOException {
    for (int run = 0; run < 3; run++) {
      addOutcome(name, FIRST_START.plusSeconds(run * 3_600L), 10, _ -> {});
    }
    Map<String, String> settings = buildSuggestedSettings(List.of());

    assertThat(settings.values()).noneMatch(value -> value.contains("${"));
    assertThat(
            new SettingValues(settings)
                .getRules()
                .findFirstMatch(
                    new Submission.Application("id", 1, "ann", name, "SPARK", List.of(), 0),
                    "root.etl"))
        .isPresent();
  }

  private void addOutcome(String name, Instant start, int minutes, Consumer<ObjectNode> customizer)
      throws IOException {
    ObjectNode job =
        SampleOutcomes.createJobJson(++jobCount, start, Duration.ofMinutes(minutes))
            .put("name", name)
            .put("profile", ProfileNames.of(name))
            .put("verdict", "no_deadline")
            .putNull("pipelineName");
    job.putArray("tags");
    customizer.accept(job);
    suggestions.accept(SampleOutcomes.of(job));
  }

  private Map<String, String> buildSuggestedSettings(List<String> existingRules) {
    JsonNode json =
        suggestions.writeJson(JsonNodeFactory.instance.objectNode(), existingRules, ZoneOffset.UTC);
    List<String> names = new ArrayList<>();
    json.path("rules").forEach(rule -> names.add(rule.asText()));
    Map<String, String> settings = new HashMap<>(Map.of("rules", String.join(",", names)));
    for (JsonNode suggestion : json.path("suggestions")) {
      suggestion
          .path("settings")
          .fieldNames()
          .forEachRemaining(field ->
              settings.put(
                  "rule." + suggestion.get("rule").asText() + "." + field,
                  suggestion.get("settings").get(field).asText()));
    }
    return settings;
  }
}
