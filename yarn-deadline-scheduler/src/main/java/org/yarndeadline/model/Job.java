package org.yarndeadline.model;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The current state of a job.
 *
 * @param priority YARN's application priority: higher comes first
 * @param userWeight its user's weight in the queue's user limit
 * @param used the allocated resources, by partition
 * @param demands in allocation order; only the AM's demand before the job runs
 * @param waitingSinceMs the time since which it has had pending demand and no allocation
 */
public record Job(
    JobSpec spec,
    String queue,
    long submittedAtMs,
    OptionalLong deadlineMs,
    Stage stage,
    int priority,
    double userWeight,
    Map<String, Resources> used,
    List<Demand> demands,
    long waitingSinceMs) {

  /** The job's lifecycle state. */
  public enum Stage {
    /** An AM limit or {@code max-parallel-apps} blocks all allocations. */
    INACTIVE,
    /** Its AM container may be allocated. */
    STARTING,
    RUNNING
  }

  public String id() {
    return spec.id();
  }

  public String user() {
    return spec.user();
  }

  /** Returns whether {@code path} is the job's queue or one of its ancestors. */
  public boolean isIn(String path) {
    return queue.startsWith(path)
        && (queue.length() == path.length() || queue.charAt(path.length()) == '.');
  }

  /** Returns whether the job is active and has pending demand. */
  public boolean wantsContainers() {
    return stage != Stage.INACTIVE && !demands.isEmpty();
  }

  public long pendingTasks() {
    long taskCount = 0;
    for (Demand demand : demands) {
      taskCount += demand.tasks();
    }
    return taskCount;
  }

  /** Returns the resources allocated in all partitions, by {@link Resources#weightMb}. */
  public double usedMb(Resources cluster) {
    double totalMb = 0;
    for (Resources partitionUsage : used.values()) {
      totalMb += partitionUsage.weightMb(cluster);
    }
    return totalMb;
  }

  /**
   * Returns the partition of its first demand or, with no demand, the one where it uses the most
   * memory.
   */
  public String mainPartition() {
    if (!demands.isEmpty()) {
      return demands.get(0).partition();
    }
    String mainPartition = Partition.DEFAULT;
    long maxMemoryMb = 0;
    for (Map.Entry<String, Resources> partitionUsage : used.entrySet()) {
      if (partitionUsage.getValue().memoryMb() > maxMemoryMb) {
        maxMemoryMb = partitionUsage.getValue().memoryMb();
        mainPartition = partitionUsage.getKey();
      }
    }
    return mainPartition;
  }

  public Job withUsed(Map<String, Resources> newUsed) {
    return new Job(
        spec,
        queue,
        submittedAtMs,
        deadlineMs,
        stage,
        priority,
        userWeight,
        newUsed,
        demands,
        waitingSinceMs);
  }
}
