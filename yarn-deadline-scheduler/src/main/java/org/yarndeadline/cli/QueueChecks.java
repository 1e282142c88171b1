package org.yarndeadline.cli;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.yarndeadline.cli.Findings.Level;
import org.yarndeadline.settings.SettingValues;

/**
 * Reports the behaviour changes in the leaf queues, and the queue limits that also apply to urgent
 * jobs.
 */
final class QueueChecks {
  /** Hadoop's default share for AMs. Ten AMs of 2 GB need a queue of 200 GB. */
  private static final float LOW_AM_SHARE = 0.1f;

  /** Tolerance for comparing capacities, which are products of floats along the queue hierarchy. */
  private static final float EPSILON = 1e-4f;

  /** About two lines of a terminal. */
  private static final int MAX_LISTED_QUEUES = 8;

  private final List<AbstractLeafQueue> leafQueues = new ArrayList<>();
  private final SettingValues settings;
  private final Findings findings;

  QueueChecks(CSQueue root, SettingValues settings, Findings findings) {
    this.settings = settings;
    this.findings = findings;
    collectLeafQueues(root);
    leafQueues.sort(Comparator.comparing(CSQueue::getQueuePath));
  }

  void runChecks() {
    findings.add(
        Level.OK,
        "queues",
        "The settings are valid, with " + leafQueues.size() + " leaf queue(s).");
    for (String policy : new TreeSet<>(leafQueues.stream().map(this::getPolicy).toList())) {
      addFinding(
          policy.equals("stock") ? Level.OK : Level.CHANGE,
          "policy",
          leaf -> getPolicy(leaf).equals(policy),
          policy.equals("stock")
              ? "jobs keep CapacityScheduler's order, and deadlines are only watched."
              : "the '"
                  + policy
                  + "' policy will order the jobs. Guarantees, maximums, user limits, ACLs and priorities keep their meaning.");
    }
    addFinding(
        Level.CHANGE,
        "default-deadline",
        leaf -> settings.findDefaultDeadline(leaf.getQueuePath(), Instant.EPOCH).isPresent(),
        "jobs without a deadline tag will get the queue's default.");
    addFinding(
        Level.WARNING,
        "user-limit-factor",
        QueueChecks::limitsSingleUser,
        "one user cannot take all that the queue may, even with a deadline at risk and the cluster idle. Hadoop's default of 1 stops each at the queue's guarantee; -1 lifts that.");
    addFinding(
        Level.WARNING,
        "maximum-capacity",
        leaf ->
            leaf.getAbsoluteCapacity() > 0
                && leaf.getAbsoluteMaximumCapacity()
                    < Math.min(1 - EPSILON, leaf.getAbsoluteCapacity() + EPSILON),
        "the maximum equals the guarantee, so an urgent job cannot borrow idle capacity.");
    addFinding(
        Level.WARNING,
        "maximum-am-resource-percent",
        leaf -> leaf.getMaxAMResourcePerQueuePercent() <= LOW_AM_SHARE,
        "AMs may hold a tenth of the queue or less. Once they do, an urgent job cannot start until another ends.");
    addFinding(
        Level.WARNING,
        "max-parallel-apps",
        leaf -> leaf.getMaxParallelApps() < Integer.MAX_VALUE,
        "at this limit, an urgent job cannot start until another ends.");
    recommendPreemption();
  }

  /**
   * Recommends preemption for the queues with configured deadlines. If there are none, recommends
   * it for all queues, because tags can set a deadline in any queue.
   */
  private void recommendPreemption() {
    boolean onlyTags = leafQueues.stream().noneMatch(this::hasConfiguredDeadlines);
    addFinding(
        Level.ADVICE,
        "preemption",
        leaf ->
            (onlyTags || hasConfiguredDeadlines(leaf))
                && settings.lacksPreemption(leaf.getQueuePath()),
        "a job with a deadline must wait for resources that long-lived containers, such as Spark's executors, already hold. If such jobs share the cluster, set the queue's preemption to true.");
  }

  private boolean hasConfiguredDeadlines(AbstractLeafQueue leaf) {
    String path = leaf.getQueuePath();
    return settings.findDefaultDeadline(path, Instant.EPOCH).isPresent()
        || settings.getRules().orderedRules().stream()
            .anyMatch(rule -> rule.setsDeadline() && rule.canMatchQueue(path));
  }

  private static boolean limitsSingleUser(AbstractLeafQueue leaf) {
    float factor = leaf.getUserLimitFactor();
    // A guarantee in absolute resources has no share until there are nodes.
    return factor >= 0
        && (leaf.getAbsoluteCapacity() > 0
            ? factor * leaf.getAbsoluteCapacity() + EPSILON < leaf.getAbsoluteMaximumCapacity()
            : factor <= 1);
  }

  private void addFinding(
      Level level, String topic, Predicate<AbstractLeafQueue> predicate, String text) {
    List<String> paths = leafQueues.stream().filter(predicate).map(CSQueue::getQueuePath).toList();
    if (!paths.isEmpty()) {
      String listedPaths =
          String.join(", ", paths.subList(0, Math.min(MAX_LISTED_QUEUES, paths.size())));
      String omittedSuffix =
          paths.size() > MAX_LISTED_QUEUES
              ? " and " + (paths.size() - MAX_LISTED_QUEUES) + " more"
              : "";
      findings.add(level, topic, "In " + listedPaths + omittedSuffix + ", " + text);
    }
  }

  private String getPolicy(AbstractLeafQueue leaf) {
    return settings.getQueueSettings(leaf.getQueuePath()).policy();
  }

  private void collectLeafQueues(CSQueue queue) {
    if (queue instanceof AbstractLeafQueue leaf) {
      leafQueues.add(leaf);
    } else {
      queue.getChildQueues().forEach(this::collectLeafQueues);
    }
  }
}
