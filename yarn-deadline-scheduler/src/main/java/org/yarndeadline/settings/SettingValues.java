package org.yarndeadline.settings;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.yarndeadline.deadline.DeadlineSettings;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.Rules;
import org.yarndeadline.model.QueueSettings;
import org.yarndeadline.model.SchedulerSettings;

/**
 * A validated set of settings. A queue inherits each setting from its nearest ancestor that sets
 * it.
 */
public final class SettingValues implements DeadlineSettings {
  private static final String CAPACITY_SCHEDULER_POLICY = "stock";

  /** The parsed configured values, by key without the prefix. */
  private final Map<String, Object> values = new TreeMap<>();

  /** The parsed default values, by setting name. */
  private final Map<String, Object> defaults = new HashMap<>();

  private final SchedulerSettings schedulerSettings;
  private final boolean watchMode;
  private final Duration maxAmDeferral;
  private final Rules rules;

  /**
   * @param texts by key, without the prefix
   * @throws IllegalArgumentException naming the key, if it is unknown or its value is not allowed
   */
  public SettingValues(Map<String, String> texts) {
    new TreeMap<>(texts)
        .forEach((key, text) -> {
          if (!RuleSettings.isRuleKey(key)) {
            values.put(key, findSetting(key).parse(SettingKeys.PREFIX + key, text));
          }
        });
    for (Setting<?> setting : SettingKeys.getAll()) {
      defaults.put(
          setting.name(),
          setting.parse(SettingKeys.PREFIX + setting.name(), setting.defaultText()));
    }
    watchMode = getValue(SettingKeys.MODE, "").equals("watch");
    maxAmDeferral = getValue(SettingKeys.MAX_AM_DEFERRAL, "");
    schedulerSettings =
        new SchedulerSettings(
            getValue(SettingKeys.ROUND_INLINE, ""),
            getValue(SettingKeys.ROUND_INTERVAL, ""),
            getValue(SettingKeys.TIME_ZONE, ""),
            getValue(SettingKeys.SOLVER, "").equals("flow"),
            getValue(SettingKeys.MAX_WAIT, ""),
            getValue(SettingKeys.MAX_RESERVED_NODE_SHARE, ""),
            getValue(SettingKeys.NODE_SPEEDS, ""),
            getValue(SettingKeys.LOAD_BALANCING, ""),
            getValue(SettingKeys.HISTORY, ""));
    rules =
        RuleSettings.parseRules(
            getValue(SettingKeys.RULES, ""), new TreeMap<>(texts), schedulerSettings.timeZone());
  }

  @Override
  public Rules getRules() {
    return rules;
  }

  @Override
  public ZoneId getTimeZone() {
    return schedulerSettings.timeZone();
  }

  public SchedulerSettings getSchedulerSettings() {
    return schedulerSettings;
  }

  /** Whether CapacityScheduler makes every decision, and rounds only learn and forecast. */
  public boolean isWatchMode() {
    return watchMode;
  }

  public Duration getMaxAmDeferral() {
    return maxAmDeferral;
  }

  public boolean usesCapacitySchedulerOrder(String path) {
    return getPolicy(path).equals(CAPACITY_SCHEDULER_POLICY);
  }

  /** In watch mode, forecasts must use CapacityScheduler's order. */
  private String getPolicy(String path) {
    return watchMode ? CAPACITY_SCHEDULER_POLICY : getValue(SettingKeys.POLICY, path);
  }

  /**
   * Returns whether preemption is off in a queue that would order by deadlines once switched on.
   */
  public boolean lacksPreemption(String path) {
    return !getValue(SettingKeys.POLICY, path).equals(CAPACITY_SCHEDULER_POLICY)
        && !getValue(SettingKeys.PREEMPTION, path);
  }

  /** Returns the configured value: a path, {@code none}, or empty for the default. */
  public String getHistoryPath() {
    return getValue(SettingKeys.HISTORY_PATH, "");
  }

  public Duration getOutcomeRetention() {
    return getValue(SettingKeys.OUTCOME_RETENTION, "");
  }

  public Duration getHistorySaveInterval() {
    return getValue(SettingKeys.HISTORY_SAVE_INTERVAL, "");
  }

  public QueueSettings getQueueSettings(String path) {
    return new QueueSettings(
        getPolicy(path),
        getValue(SettingKeys.BACKFILL_SLACK, path),
        !watchMode && getValue(SettingKeys.PREEMPTION, path),
        !watchMode && getValue(SettingKeys.RESERVE_AHEAD, path),
        getValue(SettingKeys.USER_PRIORITIES, path),
        getValue(SettingKeys.RESERVE_AFTER, path));
  }

  /** The queue that each per-queue key names. */
  Map<String, String> getQueuePathsByKey() {
    Map<String, String> paths = new TreeMap<>();
    for (String key : values.keySet()) {
      int end = key.length() - findSetting(key).name().length() - 1;
      if (end > 0) {
        paths.put(key, key.substring(0, end));
      }
    }
    return paths;
  }

  /** Returns whether to serve the page and the REST API. Read only at start-up. */
  public boolean isWebEnabled() {
    return getValue(SettingKeys.WEB, "");
  }

  @Override
  public Optional<Instant> findDefaultDeadline(String path, Instant from) {
    String text = getValue(SettingKeys.DEFAULT_DEADLINE, path);
    return text.equals(SettingKeys.DEFAULT_DEADLINE.defaultText())
        ? Optional.empty()
        : Deadlines.parse(text, from, schedulerSettings.timeZone());
  }

  @SuppressWarnings("unchecked") // Each value was parsed by the setting that its key names.
  private <T> T getValue(Setting<T> setting, String path) {
    Object value = values.get(path.isEmpty() ? setting.name() : path + "." + setting.name());
    if (value != null) {
      return (T) value;
    }
    return path.isEmpty()
        ? (T) Objects.requireNonNull(defaults.get(setting.name()))
        : getValue(setting, path.substring(0, Math.max(0, path.lastIndexOf('.'))));
  }

  private static Setting<?> findSetting(String key) {
    List<String> knownKeys = new ArrayList<>();
    for (Setting<?> setting : SettingKeys.getAll()) {
      if (key.equals(setting.name())
          || (setting.perQueue()
              && key.startsWith("root.")
              && key.endsWith("." + setting.name()))) {
        return setting;
      }
      knownKeys.add((setting.perQueue() ? "[<queue-path>.]" : "") + setting.name());
    }
    throw new IllegalArgumentException(
        "There is no setting "
            + SettingKeys.PREFIX
            + key
            + ". After "
            + SettingKeys.PREFIX
            + " may come: "
            + String.join(", ", knownKeys)
            + ", rule.NAME.*. A queue path starts with root.");
  }
}
