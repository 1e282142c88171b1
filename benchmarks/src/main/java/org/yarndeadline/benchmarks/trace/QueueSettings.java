package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/** Writes queues as CapacityScheduler settings. */
final class QueueSettings {
  /** Maps a capacity queue's REST fields to setting names. */
  private static final Map<String, String> SETTINGS_BY_FIELD =
      Map.of(
          "userLimit", "minimum-user-limit-percent",
          "userLimitFactor", "user-limit-factor",
          "configuredMaxAMResourceLimit", "maximum-am-resource-percent",
          "maxParallelApps", "max-parallel-apps",
          "queuePriority", "priority",
          "state", "state");

  private QueueSettings() {}

  /** Adds the queues of {@code scheduler}, from {@code /ws/v1/cluster/scheduler}. */
  static void addQueues(JsonNode scheduler, Map<String, String> settings) {
    if (scheduler.has("rootQueue")) {
      settings.put(YarnConfiguration.RM_SCHEDULER, FairScheduler.class.getName());
      // FairScheduler never allocates more vcores than a node has.
      settings.put(QueuePlan.CALCULATOR_KEY, DominantResourceCalculator.class.getName());
      JsonNode root = scheduler.path("rootQueue");
      FairQueue.parse(root)
          .addCapacitySettings(root.at("/clusterResources/memory").asDouble(), settings);
    } else if (scheduler.has("queueName")) {
      addCapacityQueue(scheduler, QueuePlan.ROOT, settings);
    } else {
      settings.put(YarnConfiguration.RM_SCHEDULER, FifoScheduler.class.getName());
      settings.put(QueuePlan.PREFIX + "root.queues", "default");
      settings.put(QueuePlan.PREFIX + "root.default.capacity", "100");
      settings.put(QueuePlan.PREFIX + "maximum-am-resource-percent", "1");
    }
  }

  /** Weights have a mean of 1, which is what a queue that is created later gets. */
  static void addChildren(
      String path, Map<String, Double> sizesByChild, Map<String, String> settings) {
    settings.put(QueuePlan.PREFIX + path + ".queues", String.join(",", sizesByChild.keySet()));
    double mean = sizesByChild.values().stream().mapToDouble(size -> size).average().orElse(0);
    sizesByChild.forEach((child, size) ->
        settings.put(
            QueuePlan.PREFIX + path + "." + child + ".capacity",
            String.format(Locale.ROOT, "%.4fw", mean == 0 ? 1 : size / mean)));
  }

  static String formatPercent(double value) {
    return String.format(Locale.ROOT, "%.2f", value > 0 ? Math.min(100, value) : 100);
  }

  static String getLastName(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  /** Hadoop 3.5 serializes a single-element list as that element. */
  static List<JsonNode> toNodeList(JsonNode value) {
    List<JsonNode> items = new ArrayList<>();
    (value.isObject() ? List.of(value) : value).forEach(items::add);
    return items;
  }

  private static void addCapacityQueue(JsonNode queue, String path, Map<String, String> settings) {
    String prefix = QueuePlan.PREFIX + path + ".";
    List<JsonNode> children = toNodeList(queue.at("/queues/queue"));
    if (!queue.path("autoCreationEligibility").asText("off").equals("off")) {
      settings.put(prefix + "auto-queue-creation-v2.enabled", "true");
    } else if (children.isEmpty()) {
      settings.put(
          prefix + "ordering-policy",
          queue.path("orderingPolicyInfo").asText().startsWith("fair") ? "fair" : "fifo");
    }
    if (!path.equals(QueuePlan.ROOT)) {
      SETTINGS_BY_FIELD.forEach((field, setting) -> {
        if (queue.hasNonNull(field)) {
          settings.put(prefix + setting, queue.path(field).asText().replace("DRAINING", "STOPPED"));
        }
      });
      settings.put(
          prefix + "maximum-capacity", formatPercent(queue.path("maxCapacity").asDouble(100)));
    }
    // With Hadoop's preemption off, the field is true for every queue.
    if (queue.path("preemptionDisabled").asBoolean()
        && Boolean.parseBoolean(settings.get(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS))) {
      settings.put(prefix + "disable_preemption", "true");
    }
    Map<String, Double> sizesByChild = new LinkedHashMap<>();
    for (JsonNode child : children) {
      String name = getLastName(child.path("queueName").asText());
      sizesByChild.put(name, child.path("absoluteCapacity").asDouble());
      addCapacityQueue(child, path + "." + name, settings);
    }
    addChildren(path, sizesByChild, settings);
  }
}
