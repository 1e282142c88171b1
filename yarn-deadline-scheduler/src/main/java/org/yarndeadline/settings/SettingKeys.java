package org.yarndeadline.settings;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.Durations;
import org.yarndeadline.policy.PolicyLoader;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.preschedule.order.Policy;

/** Every setting, with its default. */
public final class SettingKeys {
  public static final String PREFIX = "yarn.scheduler.deadline.";

  private static final List<Setting<?>> ALL = new ArrayList<>();

  static final Setting<String> MODE =
      defineChoice("mode", Scope.CLUSTER, "schedule", Set.of("schedule", "watch"));
  static final Setting<Boolean> ROUND_INLINE =
      defineBoolean("round.inline", Scope.CLUSTER, "false");
  static final Setting<Duration> ROUND_INTERVAL = defineDuration("round.interval", "200ms", "10s");
  static final Setting<ZoneId> TIME_ZONE =
      defineSetting(
          "time-zone",
          Scope.CLUSTER,
          "",
          "a zone such as Europe/Berlin or UTC",
          SettingKeys::parseZone);
  static final Setting<String> SOLVER =
      defineChoice("placement.solver", Scope.CLUSTER, "flow", Set.of("flow", "greedy"));
  static final Setting<Duration> MAX_WAIT = defineDuration("placement.max-wait", "15s", "10m");
  static final Setting<Duration> MAX_AM_DEFERRAL = defineDuration("masters.max-hold", "2m", "1h");
  static final Setting<Double> MAX_RESERVED_NODE_SHARE =
      defineSetting(
          "holds.max-node-share",
          Scope.CLUSTER,
          "0.5",
          "a number from 0 to 1",
          SettingKeys::parseFraction);
  static final Setting<Boolean> NODE_SPEEDS =
      defineBoolean("node-speeds.enabled", Scope.CLUSTER, "true");
  static final Setting<Boolean> LOAD_BALANCING =
      defineBoolean("load-balancing.enabled", Scope.CLUSTER, "true");
  static final Setting<Boolean> WEB = defineBoolean("web.enabled", Scope.CLUSTER, "true");
  static final Setting<Boolean> HISTORY = defineBoolean("history.enabled", Scope.CLUSTER, "true");
  static final Setting<String> HISTORY_PATH =
      defineSetting(
          "history.path",
          Scope.CLUSTER,
          "",
          "none, or the absolute path of a file, such as hdfs:///yarn/deadline-history.json",
          text ->
              Optional.of(text)
                  .filter(path -> path.matches("|(?i:none)|([a-zA-Z][\\w+.-]*:)?/.*[^/]")));
  static final Setting<Duration> HISTORY_SAVE_INTERVAL =
      defineDuration("history.save-interval", "1m", "1d");

  static final Setting<Duration> OUTCOME_RETENTION =
      defineDuration("outcomes.retention", "90d", "3650d");
  static final Setting<List<String>> RULES =
      defineSetting("rules", Scope.CLUSTER, "", "a list of names", SettingKeys::parseNames);

  static final Setting<String> POLICY =
      defineSetting(
          "policy",
          Scope.QUEUE,
          Policies.DEFAULT,
          "one of "
              + String.join(", ", Policies.getNames())
              + ", or a class that implements "
              + Policy.class.getName(),
          text -> Optional.of(PolicyLoader.validateName(text)));
  static final Setting<Map<String, Integer>> USER_PRIORITIES =
      defineSetting(
          "user-priorities",
          Scope.QUEUE,
          "",
          "a list such as ann=2,bob=1, with each user once and whole numbers from -99 to 99",
          UserPriorities::parse);
  static final Setting<Duration> RESERVE_AFTER =
      defineDuration("reserve-after", Scope.QUEUE, "4h", "30d");
  static final Setting<Boolean> BACKFILL_SLACK = defineBoolean("lend-slack", Scope.QUEUE, "true");
  static final Setting<Boolean> PREEMPTION = defineBoolean("preemption", Scope.QUEUE, "false");

  static final Setting<Boolean> RESERVE_AHEAD = defineBoolean("reserve-ahead", Scope.QUEUE, "true");
  static final Setting<String> DEFAULT_DEADLINE =
      defineSetting(
          "default-deadline",
          Scope.QUEUE,
          "none",
          "a duration from submission (90m, 2h), a time of day (06:00) or none",
          SettingKeys::parseRecurringDeadline);

  private enum Scope {
    CLUSTER,
    QUEUE
  }

  private SettingKeys() {}

  public static List<Setting<?>> getAll() {
    return Collections.unmodifiableList(ALL);
  }

  private static <T> Setting<T> defineSetting(
      String name,
      Scope scope,
      String defaultText,
      String allowedValues,
      Function<String, Optional<T>> parser) {
    Setting<T> setting =
        new Setting<>(name, scope == Scope.QUEUE, defaultText, allowedValues, parser);
    ALL.add(setting);
    return setting;
  }

  private static Setting<Boolean> defineBoolean(String name, Scope scope, String defaultText) {
    return defineSetting(name, scope, defaultText, "true or false", SettingKeys::parseBoolean);
  }

  static Optional<Boolean> parseBoolean(String text) {
    return parseChoice(text, Set.of("true", "false")).map(Boolean::valueOf);
  }

  private static Optional<List<String>> parseNames(String text) {
    return Optional.of(
        Stream.of(text.split("[,\\s\\p{Z}]", -1)).filter(name -> !name.isEmpty()).toList());
  }

  private static Setting<String> defineChoice(
      String name, Scope scope, String defaultText, Set<String> values) {
    String allowedValues = "one of " + String.join(", ", new TreeSet<>(values));
    return defineSetting(
        name, scope, defaultText, allowedValues, text -> parseChoice(text, values));
  }

  private static Setting<Duration> defineDuration(String name, String defaultText, String maxText) {
    return defineDuration(name, Scope.CLUSTER, defaultText, maxText);
  }

  private static Setting<Duration> defineDuration(
      String name, Scope scope, String defaultText, String maxText) {
    Duration maxDuration = Durations.parse(maxText).orElseThrow();
    return defineSetting(
        name,
        scope,
        defaultText,
        "a duration with its unit, from 0s to " + maxText,
        text ->
            Durations.parse(text.equals("0") ? "0s" : text)
                .filter(time -> time.compareTo(maxDuration) <= 0));
  }

  private static Optional<String> parseChoice(String text, Set<String> values) {
    return Optional.of(text.toLowerCase(Locale.ROOT)).filter(values::contains);
  }

  private static Optional<Double> parseFraction(String text) {
    return Optional.of(text)
        .filter(number -> number.matches("\\d*\\.?\\d+"))
        .map(Double::valueOf)
        .filter(number -> number <= 1);
  }

  /**
   * Accepts only a deadline that is relative to the submission: an absolute one would apply to only
   * one day's jobs.
   */
  private static Optional<String> parseRecurringDeadline(String text) {
    Optional<Instant> first = Deadlines.parse(text, Instant.EPOCH, ZoneOffset.UTC);
    Optional<Instant> later =
        Deadlines.parse(text, Instant.EPOCH.plus(Duration.ofDays(1)), ZoneOffset.UTC);
    return text.isEmpty() || text.equalsIgnoreCase("none") || !first.equals(later)
        ? Optional.of(text)
        : Optional.empty();
  }

  private static Optional<ZoneId> parseZone(String text) {
    String name =
        ZoneId.getAvailableZoneIds().stream().filter(text::equalsIgnoreCase).findAny().orElse(text);
    try {
      return Optional.of(text.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(name));
    } catch (DateTimeException exception) {
      return Optional.empty();
    }
  }
}
