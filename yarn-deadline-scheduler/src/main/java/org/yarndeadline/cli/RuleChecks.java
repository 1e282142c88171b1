package org.yarndeadline.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.yarndeadline.cli.Findings.Level;
import org.yarndeadline.deadline.Condition;
import org.yarndeadline.deadline.Glob;
import org.yarndeadline.deadline.Rule;
import org.yarndeadline.deadline.Rules;
import org.yarndeadline.forecast.TextFormat;

/** Lists the rules, and finds those that can never match. */
final class RuleChecks {
  private final List<String> leafPaths = new ArrayList<>();

  /** The paths of the queues whose children are created dynamically. */
  private final List<String> dynamicParents = new ArrayList<>();

  private final Rules rules;
  private final Findings findings;

  RuleChecks(CSQueue root, Rules rules, Findings findings) {
    this.rules = rules;
    this.findings = findings;
    collectQueues(root);
  }

  void runChecks() {
    List<Rule> earlierRules = new ArrayList<>();
    for (Rule rule : rules.orderedRules()) {
      findings.add(Level.CHANGE, "rule", TextFormat.sanitizeLine(describeRule(rule)));
      findUnreachableCause(rule, earlierRules)
          .ifPresent(cause -> warnUnreachableRule(rule.name(), cause));
      earlierRules.add(rule);
    }
    rules
        .unlistedNames()
        .forEach(name -> warnUnreachableRule(name, "the setting 'rules' does not list it"));
  }

  private void warnUnreachableRule(String name, String cause) {
    findings.add(
        Level.WARNING,
        "rule",
        TextFormat.sanitizeLine("'" + name + "' can never match: " + cause + "."));
  }

  private Optional<String> findUnreachableCause(Rule rule, List<Rule> earlierRules) {
    List<String> matchedPaths = leafPaths.stream().filter(rule::canMatchQueue).toList();
    boolean allQueuesKnown =
        dynamicParents.stream().noneMatch(path -> mayMatchDescendant(rule, path));
    if (allQueuesKnown && matchedPaths.isEmpty()) {
      return Optional.of("there is no such queue");
    }
    return earlierRules.stream()
        .filter(earlierRule ->
            earlierRule.conditions().stream()
                .allMatch(condition ->
                    condition.matchesAllJobs()
                        || rule.conditions().stream().anyMatch(condition::subsumes)
                        || (condition.field() == Condition.Field.QUEUE
                            && allQueuesKnown
                            && matchedPaths.stream().allMatch(condition::matchesQueue))))
        .findFirst()
        .map(earlierRule ->
            "'" + earlierRule.name() + "' comes before it, and matches all that it does");
  }

  /**
   * Returns whether {@code rule} may match a descendant of {@code parent}. A dynamic queue can have
   * any name, so only a full-path pattern can exclude it.
   */
  private static boolean mayMatchDescendant(Rule rule, String parent) {
    String parentPrefix = parent.toLowerCase(Locale.ROOT) + ".";
    return rule.canMatchQueue(parent)
        || rule.conditions().stream()
            .filter(condition -> condition.field() == Condition.Field.QUEUE)
            .flatMap(condition -> condition.patterns().stream().map(Glob::toString))
            .anyMatch(pattern ->
                !pattern.startsWith("root.")
                    || pattern.startsWith(parentPrefix)
                    || (pattern.contains("*")
                        && parentPrefix.startsWith(pattern.substring(0, pattern.indexOf('*')))));
  }

  private static String describeRule(Rule rule) {
    List<String> effects = new ArrayList<>();
    rule.deadline().ifPresent(text -> effects.add("deadline=" + text));
    rule.pipeline().ifPresent(name -> effects.add("pipeline=" + name));
    rule.profile().ifPresent(name -> effects.add("profile=" + name));
    rule.runtime()
        .ifPresent(time -> effects.add("runtime=" + TextFormat.formatDuration(time.toMillis())));
    rule.service().ifPresent(isService -> effects.add("service=" + isService));
    rule.session().ifPresent(isSession -> effects.add("session=" + isSession));
    rule.schedule().ifPresent(schedule -> effects.add("schedule=" + schedule));
    String conditions =
        rule.conditions().stream()
            .map(condition ->
                condition.field().getKey()
                    + " "
                    + condition.patterns().stream()
                        .map(Glob::toString)
                        .collect(Collectors.joining(" or ")))
            .collect(Collectors.joining(" and "));
    return "'%s' gives %s to %s."
        .formatted(
            rule.name(),
            String.join(", ", effects),
            conditions.isEmpty() ? "every job" : "jobs with " + conditions);
  }

  private void collectQueues(CSQueue queue) {
    if (queue instanceof AbstractLeafQueue) {
      leafPaths.add(queue.getQueuePath());
      return;
    }
    if (queue instanceof AbstractManagedParentQueue
        || (queue instanceof AbstractParentQueue parent
            && parent.isEligibleForAutoQueueCreation())) {
      dynamicParents.add(queue.getQueuePath());
    }
    queue.getChildQueues().forEach(this::collectQueues);
  }
}
