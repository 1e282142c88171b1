package org.yarndeadline.outcome;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.yarndeadline.model.BoundedMaps;

/** Proposes rules for the recurring jobs and pipelines that have no deadline. */
public final class Suggestions implements Consumer<Outcome> {
  /** Bounds memory use. The least recently run series is evicted. */
  private static final int MAX_SERIES = 20_000;

  /** A pattern with fewer letters and digits would match unrelated jobs. */
  private static final int MIN_PATTERN_LETTERS = 3;

  private static final int MAX_PATTERN_LENGTH = 150;
  private static final int MAX_RULE_NAME_LENGTH = 40;

  /** Characters with a special meaning in a pattern or in Hadoop's configuration. */
  private static final Pattern SPECIAL_CHARACTERS = Pattern.compile("[,$\"'\\p{C}]");

  private static final Pattern NAMING_TAG =
      Pattern.compile("(pipeline|profile|azkaban\\.flow\\.flowid)\\s*[=:].+");

  private record Key(String user, String kind, String name) {}

  private final Map<Key, RecurringRuns> series =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  @Override
  public void accept(Outcome outcome) {
    String name =
        outcome.describesPipelineRun()
            ? outcome.name()
            : outcome.pipelineName() == null ? outcome.profile() : null;
    if (name != null && outcome.finalStatus().equals("SUCCEEDED")) {
      series
          .computeIfAbsent(
              new Key(outcome.user(), outcome.kind(), name), key -> new RecurringRuns(outcome))
          .add(outcome);
      BoundedMaps.evictEldest(MAX_SERIES, series);
    }
  }

  /**
   * Adds the suggestions to {@code json}, with the rule list that includes them.
   *
   * @param rules the names of the active rules, in order
   */
  public ObjectNode writeJson(ObjectNode json, List<String> rules, ZoneId zone) {
    Map<String, Long> seriesByRule =
        series.values().stream()
            .flatMap(runs -> Stream.ofNullable(runs.getLatest().rule()))
            .collect(Collectors.groupingBy(rule -> rule, Collectors.counting()));
    Set<String> usedNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    usedNames.addAll(rules);
    ArrayNode ruleNames = json.putArray("rules");
    rules.forEach(ruleNames::add);
    ArrayNode suggestions = json.putArray("suggestions");
    for (RecurringRuns runs : listCandidates()) {
      Outcome latest = runs.getLatest();
      String matchedRule = latest.rule();
      Optional<String> deadline = suggestDeadline(runs, zone);
      Map<String, String> settings = new LinkedHashMap<>();
      if (matchedRule == null) {
        suggestCondition(runs)
            .ifPresent(condition -> {
              settings.put("user", sanitizePattern(latest.user()));
              settings.put(condition.getKey(), condition.getValue());
            });
      }
      // The first rule that matches wins, so a job that has one can get a deadline only from that.
      boolean applicable =
          matchedRule == null
              ? !settings.isEmpty() && !settings.containsValue("")
              : rules.contains(matchedRule) && seriesByRule.getOrDefault(matchedRule, 0L) == 1;
      if (applicable && deadline.isPresent()) {
        settings.put("deadline", deadline.get());
        String rule = matchedRule == null ? generateRuleName(runs, usedNames) : matchedRule;
        if (matchedRule == null) {
          ruleNames.add(rule);
        }
        ObjectNode fields =
            suggestions
                .addObject()
                .put("rule", rule)
                .put("kind", latest.kind())
                .put("runs", runs.getRunCount())
                .put("usualMs", 1000 * runs.computeMedianSeconds())
                .putObject("settings");
        settings.forEach(fields::put);
      }
    }
    return json;
  }

  /** Longer patterns first, since a shorter one may match their jobs too. */
  private List<RecurringRuns> listCandidates() {
    return series.values().stream()
        .filter(runs ->
            runs.getRunCount() >= RecurringRuns.MIN_RUNS
                && runs.getLatest().verdict().equals("no_deadline"))
        .sorted(
            Comparator.comparing((RecurringRuns runs) -> runs.getLatest().user())
                .thenComparingInt(runs -> -runs.getNamePattern().length())
                .thenComparing(RecurringRuns::getNamePattern))
        .toList();
  }

  /** With no run id, a duration would give each stage a deadline and so a run of its own. */
  private static Optional<String> suggestDeadline(RecurringRuns runs, ZoneId zone) {
    return runs.suggestTimeOfDay(zone)
        .map(LocalTime::toString)
        .or(() ->
            Optional.of(runs.suggestDurationMinutes() + "m")
                .filter(time ->
                    !runs.getLatest().describesPipelineRun()
                        || runs.getLatest().pipelineRun() != null));
  }

  private static Optional<Map.Entry<String, String>> suggestCondition(RecurringRuns runs) {
    Outcome latest = runs.getLatest();
    Optional<String> tag =
        latest.tags().stream()
            .filter(text -> NAMING_TAG.matcher(text).matches())
            .filter(text -> text.startsWith("profile") != latest.describesPipelineRun())
            .findFirst();
    if (tag.isPresent()) {
      return Optional.of(Map.entry("tag", sanitizePattern(tag.get())));
    }
    String name =
        sanitizePattern(
            latest.describesPipelineRun()
                ? "oozie:*:w=" + latest.name().replace('#', '*') + ":a=*"
                : runs.getNamePattern());
    return Optional.of(Map.entry("name", name))
        .filter(unused ->
            name.chars().filter(Character::isLetterOrDigit).count() >= MIN_PATTERN_LETTERS);
  }

  private static String sanitizePattern(String text) {
    String truncated =
        text.length() > MAX_PATTERN_LENGTH ? text.substring(0, MAX_PATTERN_LENGTH) + "*" : text;
    return SPECIAL_CHARACTERS.matcher(truncated).replaceAll("*").strip();
  }

  private static String generateRuleName(RecurringRuns runs, Set<String> usedNames) {
    String slug =
        StringUtils.left(runs.getNamePattern(), MAX_RULE_NAME_LENGTH).replaceAll("[^a-z0-9]+", "-");
    String base = StringUtils.defaultIfEmpty(StringUtils.strip(slug, "-"), "job");
    String name = base;
    for (int number = 2; !usedNames.add(name); number++) {
      name = base + "-" + number;
    }
    return name;
  }
}
