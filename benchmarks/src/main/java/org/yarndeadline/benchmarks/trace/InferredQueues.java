package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Creates the queues that a user's jobs name, when their configuration is not given. */
public final class InferredQueues {
  private static final String DEFAULT_LEAF = "default";

  /** Each queue costs time in every round, and more indicate that the column is something else. */
  private static final int MAX_LEAF_COUNT = 500;

  private InferredQueues() {}

  /** Returns {@code trace} with each job that names no queue in the default one, as YARN has it. */
  public static Trace assignDefaultQueue(Trace trace) {
    return new Trace(
        trace.name(),
        trace.jobs().stream()
            .map(job -> job.queue() == null ? job.withQueue(DEFAULT_LEAF) : job)
            .toList(),
        trace.providedFields(),
        trace.assumedFields(),
        trace.notices());
  }

  /** Returns leaves whose guarantees are in proportion to their jobs' work, with no other limit. */
  public static QueuePlan create(Trace trace, ClusterSpec cluster) {
    NavigableMap<String, Double> workByPath = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (TraceJob job : trace.jobs()) {
      String name = requireNonNullElse(job.queue(), DEFAULT_LEAF).replaceFirst("(?i)^root\\.", "");
      String path =
          QueuePlan.ROOT + "." + (name.matches("[^.,]+(\\.[^.,]+)*") ? name : DEFAULT_LEAF);
      workByPath.merge(
          path, ((JobStructure) job.demand()).computeGigabyteSeconds(cluster), Double::sum);
    }
    if (workByPath.size() > MAX_LEAF_COUNT) {
      throw new InputException(
          "%s: the jobs name %d queues, and at most %d are created; give --queues"
              .formatted(trace.name(), workByPath.size(), MAX_LEAF_COUNT));
    }
    Map<String, Map<String, Double>> childWorkByParent = new TreeMap<>();
    workByPath.forEach((leaf, work) -> {
      for (String path = leaf;
          path.contains(".");
          path = StringUtils.substringBeforeLast(path, ".")) {
        childWorkByParent
            .computeIfAbsent(StringUtils.substringBeforeLast(path, "."), _ -> new TreeMap<>())
            .merge(QueueSettings.getLastName(path), work, Double::sum);
      }
    });
    Map<String, String> settings = new TreeMap<>();
    childWorkByParent.forEach(
        (parent, childWork) -> QueueSettings.addChildren(parent, childWork, settings));
    workByPath
        .keySet()
        .forEach(leaf -> settings.put(QueuePlan.PREFIX + leaf + ".user-limit-factor", "-1"));
    settings.put(QueuePlan.PREFIX + "maximum-am-resource-percent", QueuePlan.DEFAULT_AM_SHARE);
    return new QueuePlan(settings);
  }
}
