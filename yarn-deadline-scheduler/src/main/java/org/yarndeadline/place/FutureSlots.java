package org.yarndeadline.place;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Slowdown;
import org.yarndeadline.model.Fleet;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.model.TaskGroup;

/**
 * The slots of one size that a partition's running tasks are expected to release within {@code
 * maxWait}. A task that the flow assigns to one waits: nothing is reserved, and the next round
 * solves again. Release times have errors of seconds, so these slots are only a sample of the
 * actual releases.
 */
final class FutureSlots {
  /** Resources for one container, expected to be available at {@code atMs}. */
  record Slot(Node node, SpeedClass speedClass, long atMs) {}

  private record Release(long atMs, Resources size) {}

  /** Later slots on a node rarely justify the delay. */
  private static final int MAX_SLOTS_PER_NODE = 2;

  /**
   * The number of earliest slots retained from the sample: enough for several of each common speed.
   */
  private static final int MAX_SAMPLED_SLOTS = 24;

  /**
   * The hosts and racks of two or three tasks. A group with more resource names uses the sample
   * instead.
   */
  private static final int MAX_RESOURCE_NAME_LOOKUPS = 16;

  private final Snapshot snapshot;
  private final Fleet fleet;
  private final Map<String, Estimate> estimates;
  private final Resources size;
  private final Map<String, List<Slot>> byNodeId = new HashMap<>();
  private @Nullable List<Slot> sampledSlots;

  FutureSlots(Snapshot snapshot, Fleet fleet, Map<String, Estimate> estimates, Resources size) {
    this.snapshot = snapshot;
    this.fleet = fleet;
    this.estimates = estimates;
    this.size = size;
  }

  /** Returns the earliest slots on a sample of all nodes, earliest first. */
  List<Slot> getSample() {
    if (sampledSlots == null) {
      List<Slot> slots = new ArrayList<>();
      for (Node node : fleet.sample()) {
        slots.addAll(getSlots(node));
      }
      slots.sort(Comparator.comparingLong(Slot::atMs));
      sampledSlots = slots.subList(0, Math.min(slots.size(), MAX_SAMPLED_SLOTS));
    }
    return sampledSlots;
  }

  /**
   * Returns the slots on the preferred hosts of {@code group}; empty if it has too many resource
   * names.
   */
  List<Slot> findSlotsOnPreferredHosts(TaskGroup group) {
    List<Slot> slots = new ArrayList<>();
    if (group.best() == Locality.NODE
        && group.location().places().size() <= MAX_RESOURCE_NAME_LOOKUPS) {
      group
          .location()
          .forEachPlace((resourceName, tasks) ->
              fleet.onHost(resourceName).forEach(node -> slots.addAll(getSlots(node))));
    }
    return slots;
  }

  private List<Slot> getSlots(Node node) {
    return byNodeId.computeIfAbsent(node.id(), id -> predictSlots(node));
  }

  private List<Slot> predictSlots(Node node) {
    List<Slot> slots = new ArrayList<>(MAX_SLOTS_PER_NODE);
    Resources available = node.free().minus(size.times(size.countIn(node.free())));
    for (Release release : predictReleases(node)) {
      available = available.plus(release.size());
      if (size.fitsIn(available)) {
        available = available.minus(size);
        slots.add(new Slot(node, SpeedClass.of(node), release.atMs()));
      }
      if (slots.size() == MAX_SLOTS_PER_NODE) {
        break;
      }
    }
    return slots;
  }

  /**
   * Returns the expected releases on {@code node}, earliest first. For a task that has exceeded its
   * estimate, the remaining time is assumed to equal the overrun.
   */
  private List<Release> predictReleases(Node node) {
    List<Release> releases = new ArrayList<>();
    long maxWaitMs = snapshot.settings().maxWait().toMillis();
    for (RunningTask task : snapshot.tasksOnNode().apply(node.id())) {
      Estimate estimate = estimates.get(task.jobId());
      if (estimate != null
          && task.role() == Role.WORKER
          && !estimate.keepsContainers()
          && !estimate.service()) {
        double durationMs = estimate.taskMs() * Slowdown.of(task.pace(), task.remoteness());
        long remainingMs = Math.abs(task.startedAtMs() + (long) durationMs - snapshot.nowMs());
        if (remainingMs < maxWaitMs) {
          releases.add(new Release(snapshot.nowMs() + remainingMs, task.size()));
        }
      }
    }
    releases.sort(Comparator.comparingLong(Release::atMs));
    return releases;
  }
}
