package org.yarndeadline.testkit.am;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.function.IntFunction;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** The indexes of the tasks without a container, oldest first, by the location of their input. */
public final class PendingTasks {
  private final IntFunction<List<String>> locationsByTask;
  private final SequencedSet<Integer> pending = new LinkedHashSet<>();

  /** Tasks that are no longer pending are removed lazily, at the head of each queue. */
  private final Map<String, Queue<Integer>> tasksByLocation = new HashMap<>();

  /**
   * Creates an empty set.
   *
   * @param locationsByTask returns the hosts and racks that store a task's input
   */
  public PendingTasks(IntFunction<List<String>> locationsByTask) {
    this.locationsByTask = locationsByTask;
  }

  public int size() {
    return pending.size();
  }

  public void add(Integer task) {
    pending.add(task);
    for (String location : locationsByTask.apply(task)) {
      tasksByLocation.computeIfAbsent(location, _ -> new ArrayDeque<>(1)).add(task);
    }
  }

  /** Removes {@code task}, and returns whether it was pending. */
  public boolean remove(int task) {
    return pending.remove(task);
  }

  /** Removes the oldest task with input at a host, a rack or {@link ResourceRequest#ANY}. */
  public @Nullable Integer pollAt(String resourceName) {
    if (resourceName.equals(ResourceRequest.ANY)) {
      return pending.isEmpty() ? null : pending.removeFirst();
    }
    Queue<Integer> tasks = tasksByLocation.get(resourceName);
    while (tasks != null && !tasks.isEmpty()) {
      int task = tasks.remove();
      if (remove(task)) {
        return task;
      }
    }
    return null;
  }

  /**
   * Removes the oldest task with input on {@code host}, else in {@code rack}, else the oldest. At
   * least one task must be pending.
   */
  public int removeNearest(String host, String rack) {
    Integer task = pollAt(host);
    if (task == null) {
      task = pollAt(rack);
    }
    return task == null ? pending.removeFirst() : task;
  }

  /** Returns the most recently added tasks, at most {@code count}, oldest first. */
  public List<Integer> getNewest(int count) {
    return pending.reversed().stream().limit(count).toList().reversed();
  }
}
