package org.yarndeadline.deadline;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.yarndeadline.model.StartSchedule;

/**
 * The operator's rules.
 *
 * @param orderedRules the active rules, in evaluation order
 * @param unlistedNames the names of the rules that have settings but are not evaluated
 */
public record Rules(List<Rule> orderedRules, List<String> unlistedNames) {
  /** Returns the declared schedules, by the lower-case name of their rule. */
  public Map<String, StartSchedule> getSchedules() {
    Map<String, StartSchedule> schedules = new HashMap<>();
    for (Rule rule : orderedRules) {
      rule.schedule().ifPresent(schedule -> schedules.put(rule.getKey(), schedule));
    }
    return schedules;
  }

  /**
   * Returns the first rule that matches {@code app} in the queue with the full path {@code queue}.
   */
  public Optional<Rule> findFirstMatch(Submission.Application app, String queue) {
    Map<Condition.Field, List<String>> valuesByField = new EnumMap<>(Condition.Field.class);
    Function<Condition.Field, List<String>> valueLoader = field -> field.getMatchValues(app, queue);
    for (Rule rule : orderedRules) {
      boolean matches = true;
      for (Condition condition : rule.conditions()) {
        matches =
            matches
                && condition.matchesAnyValue(
                    valuesByField.computeIfAbsent(condition.field(), valueLoader));
      }
      if (matches) {
        return Optional.of(rule);
      }
    }
    return Optional.empty();
  }
}
