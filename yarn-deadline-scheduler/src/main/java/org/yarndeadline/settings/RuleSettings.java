package org.yarndeadline.settings;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.yarndeadline.deadline.Condition;
import org.yarndeadline.deadline.CronSchedule;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.Durations;
import org.yarndeadline.deadline.JobTags;
import org.yarndeadline.deadline.Rule;
import org.yarndeadline.deadline.Rules;
import org.yarndeadline.deadline.TimeParseException;

/** The {@code rule.NAME.*} settings of one rule. Case matters neither in a key nor in a value. */
final class RuleSettings {
  private static final String PREFIX = "rule.";
  private static final List<String> EFFECTS =
      List.of("deadline", "pipeline", "profile", "runtime", "service", "session", "schedule");
  private static final List<String> FIELDS =
      Stream.concat(
              Stream.of(Condition.Field.values()).map(Condition.Field::getKey), EFFECTS.stream())
          .toList();

  /**
   * Bounds the cost of one condition. It is also the longest contiguous part of a long name that is
   * matched.
   */
  private static final int MAX_PATTERN_LENGTH = 200;

  private record RawSetting(String key, String text) {}

  private final Map<String, RawSetting> byField = new HashMap<>();

  private RuleSettings() {}

  static boolean isRuleKey(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(PREFIX);
  }

  /**
   * Parses all rule settings.
   *
   * @param names the names of the active rules, in evaluation order
   * @param texts all settings, by key without the prefix
   * @throws IllegalArgumentException naming the key and the cause
   */
  static Rules parseRules(List<String> names, Map<String, String> texts, ZoneId zone) {
    Map<String, RuleSettings> settingsByRule = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    texts.forEach((key, text) -> {
      if (isRuleKey(key)) {
        int dot = key.lastIndexOf('.');
        String field = key.substring(dot + 1).toLowerCase(Locale.ROOT);
        if (dot <= PREFIX.length() || !FIELDS.contains(field)) {
          throw new IllegalArgumentException(
              "There is no setting %s%s. After rule.NAME. may come: %s."
                  .formatted(SettingKeys.PREFIX, key, String.join(", ", FIELDS)));
        }
        settingsByRule
            .computeIfAbsent(key.substring(PREFIX.length(), dot), name -> new RuleSettings())
            .putSetting(field, new RawSetting(SettingKeys.PREFIX + key, text));
      }
    });
    Map<String, Rule> listedRules = new LinkedHashMap<>();
    for (String name : names) {
      listedRules.computeIfAbsent(
          name.toLowerCase(Locale.ROOT),
          unused ->
              settingsByRule.getOrDefault(name, new RuleSettings()).buildListedRule(name, zone));
      settingsByRule.remove(name);
    }
    // Validate unlisted rules too, so that they do not fail when they are listed later.
    settingsByRule.forEach((name, settings) -> settings.validate(zone));
    return new Rules(List.copyOf(listedRules.values()), List.copyOf(settingsByRule.keySet()));
  }

  private void putSetting(String field, RawSetting setting) {
    RawSetting previous = byField.put(field, setting);
    if (previous != null && !previous.text().strip().equalsIgnoreCase(setting.text().strip())) {
      throw new IllegalArgumentException(
          "The settings " + previous.key() + " and " + setting.key() + " disagree.");
    }
  }

  private Rule buildListedRule(String name, ZoneId zone) {
    if (EFFECTS.stream().noneMatch(byField::containsKey)) {
      throw new IllegalArgumentException(
          "The setting %srules lists '%s', but that rule gives nothing. Set %s%s%s. and one of: %s."
              .formatted(
                  SettingKeys.PREFIX,
                  name,
                  SettingKeys.PREFIX,
                  PREFIX,
                  name,
                  String.join(", ", EFFECTS)));
    }
    return buildRule(name, zone);
  }

  private void validate(ZoneId zone) {
    Rule unused = buildRule("", zone);
  }

  private Rule buildRule(String name, ZoneId zone) {
    List<Condition> conditions = new ArrayList<>();
    for (Condition.Field field : Condition.Field.values()) {
      parseField(
              field.getKey(),
              "a pattern of 1 to " + MAX_PATTERN_LENGTH + " characters, such as etl-*",
              text -> Optional.of(Condition.of(field, text)).filter(RuleSettings::isValid))
          .ifPresent(conditions::add);
    }
    return new Rule(
        name,
        List.copyOf(conditions),
        parseField(
            "deadline", "none, or " + Deadlines.VALID_FORMS, text -> parseDeadline(text, zone)),
        parseField("pipeline", "a name", JobTags::normalizeName),
        parseField("profile", "a name", JobTags::normalizeName),
        parseField("runtime", "a duration above zero, such as 30m", RuleSettings::parseRuntime),
        parseField("service", "true or false", SettingKeys::parseBoolean),
        parseField("session", "true or false", SettingKeys::parseBoolean),
        parseField(
            "schedule",
            "a cron expression with an optional zone, such as 0 8-18 * * MON-FRI Europe/Berlin",
            text -> JobTags.normalizeName(text).map(value -> CronSchedule.parse(value, zone))));
  }

  private <T> Optional<T> parseField(
      String field, String allowed, Function<String, Optional<T>> parser) {
    return Optional.ofNullable(byField.get(field))
        .map(rawSetting ->
            new Setting<>(field, false, "", allowed, parser)
                .parse(rawSetting.key(), rawSetting.text()));
  }

  private static boolean isValid(Condition condition) {
    return !condition.patterns().isEmpty()
        && condition.patterns().stream()
            .allMatch(glob -> glob.toString().length() <= MAX_PATTERN_LENGTH);
  }

  private static Optional<Duration> parseRuntime(String text) {
    return JobTags.normalizeName(text)
        .flatMap(Durations::parse)
        .filter(time -> time.toMillis() > 0);
  }

  private static Optional<String> parseDeadline(String text, ZoneId zone) {
    String value = JobTags.normalizeName(text).orElse("");
    try {
      if (!value.equals(Rule.NO_DEADLINE)) {
        Deadlines.parseOrThrow(value, Instant.EPOCH, Instant.EPOCH, zone);
      }
      return Optional.of(value);
    } catch (TimeParseException exception) {
      throw new IllegalArgumentException("Here " + exception.getReason() + ".", exception);
    }
  }
}
