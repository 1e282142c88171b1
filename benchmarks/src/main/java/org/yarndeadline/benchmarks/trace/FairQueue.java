package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/**
 * A queue of FairScheduler, which other schedulers get as CapacityScheduler settings.
 *
 * @param steadyShareMb its fair share when all queues are busy
 * @param amShare the share of a leaf that AMs may use; negative for no limit
 */
record FairQueue(
    String path,
    double steadyShareMb,
    double maximumMb,
    boolean isFifo,
    double amShare,
    int maxRunningApps,
    boolean isPreemptable,
    boolean isParent,
    List<FairQueue> children) {
  private static final double DEFAULT_AM_SHARE = 0.5;

  /** Reads a queue of {@code /ws/v1/cluster/scheduler}, which lacks the limit on AMs. */
  static FairQueue parse(JsonNode queue) {
    String path = queue.path("queueName").asText();
    List<FairQueue> children =
        QueueSettings.toNodeList(queue.at("/childQueues/queue")).stream()
            .map(FairQueue::parse)
            .toList();
    return new FairQueue(
        path,
        queue.at("/steadyFairResources/memory").asDouble(),
        queue.at("/maxResources/memory").asDouble(),
        queue.path("schedulingPolicy").asText().equalsIgnoreCase("fifo"),
        DEFAULT_AM_SHARE,
        queue.path("maxApps").asInt(Integer.MAX_VALUE),
        queue.path("preemptable").asBoolean(true),
        !children.isEmpty() || path.equals(QueuePlan.ROOT),
        children);
  }

  static FairQueue of(FSQueue queue) {
    return new FairQueue(
        queue.getName(),
        (double) queue.getSteadyFairShare().getMemorySize(),
        (double) queue.getMaxShare().getMemorySize(),
        queue.getPolicy().getName().equalsIgnoreCase("fifo"),
        queue.getMaxAMShare(),
        queue.getMaxRunningApps(),
        queue.isPreemptable(),
        queue instanceof FSParentQueue,
        queue.getChildQueues().stream()
            .sorted(Comparator.comparing(FSQueue::getName))
            .map(FairQueue::of)
            .toList());
  }

  /** FairScheduler has no user limit, and creates a queue for any name that a job gives. */
  void addCapacitySettings(double parentMaximumMb, Map<String, String> settings) {
    String prefix = QueuePlan.PREFIX + path + ".";
    if (isParent) {
      settings.put(prefix + "auto-queue-creation-v2.enabled", "true");
    } else {
      settings.put(prefix + "ordering-policy", isFifo ? "fifo" : "fair");
      settings.put(prefix + "user-limit-factor", "-1");
      settings.put(
          prefix + "maximum-am-resource-percent",
          String.valueOf(amShare < 0 ? 1 : (float) amShare));
    }
    if (maximumMb < parentMaximumMb) {
      settings.put(
          prefix + "maximum-capacity",
          QueueSettings.formatPercent(100 * maximumMb / parentMaximumMb));
    }
    if (maxRunningApps < Integer.MAX_VALUE) {
      settings.put(prefix + "max-parallel-apps", String.valueOf(maxRunningApps));
    }
    if (!isPreemptable) {
      settings.put(prefix + "disable_preemption", "true");
    }
    Map<String, Double> sizesByChild = new LinkedHashMap<>();
    for (FairQueue child : children) {
      sizesByChild.put(QueueSettings.getLastName(child.path), child.steadyShareMb);
      child.addCapacitySettings(Math.min(parentMaximumMb, maximumMb), settings);
    }
    QueueSettings.addChildren(path, sizesByChild, settings);
  }
}
