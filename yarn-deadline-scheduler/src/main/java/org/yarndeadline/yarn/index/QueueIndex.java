package org.yarndeadline.yarn.index;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The part of the queue tree that has jobs, or is expected to. */
final class QueueIndex {
  private final Map<String, QueueEntry> byPath = new HashMap<>();
  private Set<String> expectedPaths = Set.of();
  private long createdEntryCount;

  QueueEntry getOrCreateEntry(CSQueue queue) {
    QueueEntry entry = byPath.get(queue.getQueuePath());
    if (entry == null) {
      QueueEntry parent = queue.getParent() == null ? null : getOrCreateEntry(queue.getParent());
      entry = new QueueEntry(queue, parent);
      // A leaf queue that is pruned and created again must not repeat a revision.
      entry.revision = ++createdEntryCount << Integer.SIZE;
      byPath.put(entry.path, entry);
      if (parent != null) {
        parent.children.put(entry.path, entry);
      }
    }
    entry.queue = queue;
    return entry;
  }

  Collection<QueueEntry> getEntries() {
    return byPath.values();
  }

  /** Retains the existing leaf queues in {@code paths} even while they have no jobs. */
  void setExpectedQueues(Set<String> paths, Function<String, @Nullable CSQueue> queueLookup) {
    if (paths.equals(expectedPaths)) {
      return;
    }
    Set<String> previousPaths = expectedPaths;
    expectedPaths = paths;
    previousPaths.stream().map(byPath::get).filter(Objects::nonNull).forEach(this::pruneIfEmpty);
    for (String path : paths) {
      if (queueLookup.apply(path) instanceof AbstractLeafQueue leaf) {
        getOrCreateEntry(leaf);
      }
    }
  }

  /** Moves {@code job} to {@code leaf}, unless it is already there. */
  QueueEntry moveJob(JobEntry job, CSQueue leaf) {
    QueueEntry source = job.leaf;
    if (source != null && source.matchesQueue(leaf)) {
      return source;
    }
    removeJob(job);
    QueueEntry target = getOrCreateEntry(leaf);
    target.jobs.add(job);
    target.revision++;
    job.leaf = target;
    return target;
  }

  void removeJob(JobEntry job) {
    QueueEntry source = job.leaf;
    if (source != null) {
      setActive(job, false);
      source.jobs.remove(job);
      source.revision++;
      pruneIfEmpty(source);
      job.leaf = null;
    }
  }

  /** Called after each read of a job, and on its removal. */
  void setActive(JobEntry job, boolean active) {
    if (job.leaf != null) {
      job.leaf.activeJobCount += Boolean.compare(active, job.active);
      job.leaf.activeUsers = null;
    }
    job.active = active;
  }

  /**
   * Passes newly activated jobs to {@code consumer}. CapacityScheduler emits no activation event,
   * so each leaf queue whose active count differs from the indexed count is scanned.
   */
  void findActivated(Consumer<JobEntry> consumer) {
    for (QueueEntry entry : byPath.values()) {
      if (entry.activeJobCount < entry.jobs.size()
          && entry.queue instanceof AbstractLeafQueue leaf
          && leaf.getNumActiveApplications() != entry.activeJobCount) {
        Set<FiCaSchedulerApp> active = Collections.newSetFromMap(new IdentityHashMap<>());
        active.addAll(leaf.getApplications());
        for (JobEntry job : entry.jobs) {
          if (!job.active && active.contains(job.attempt)) {
            setActive(job, true);
            consumer.accept(job);
          }
        }
      }
    }
  }

  private void pruneIfEmpty(QueueEntry entry) {
    if (entry.parent != null
        && entry.jobs.isEmpty()
        && entry.children.isEmpty()
        && !expectedPaths.contains(entry.path)) {
      byPath.remove(entry.path);
      entry.parent.children.remove(entry.path);
      pruneIfEmpty(entry.parent);
    }
  }
}
