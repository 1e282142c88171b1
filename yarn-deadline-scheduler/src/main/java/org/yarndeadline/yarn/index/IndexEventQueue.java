package org.yarndeadline.yarn.index;

import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events and dirty entries that the next round processes. Any thread may post. */
final class IndexEventQueue {
  private final ConcurrentLinkedQueue<Consumer<RoundContext>> events =
      new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<JobEntry> dirtyJobs = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<NodeEntry> dirtyNodes = new ConcurrentLinkedQueue<>();
  private volatile boolean changed;
  private volatile Runnable listener = () -> {};

  /** Sets the listener that is notified of the first change after each {@link #resetChanged}. */
  void setChangeListener(Runnable newListener) {
    listener = newListener;
  }

  boolean hasChanges() {
    return changed;
  }

  void postEvent(Consumer<RoundContext> event) {
    events.add(event);
    signalChange();
  }

  void markDirty(@Nullable JobEntry job) {
    if (job != null && job.dirty.compareAndSet(false, true)) {
      dirtyJobs.add(job);
      signalChange();
    }
  }

  void markDirty(@Nullable NodeEntry node) {
    if (node != null && node.dirty.compareAndSet(false, true)) {
      dirtyNodes.add(node);
      signalChange();
    }
  }

  void signalChange() {
    if (!changed) {
      changed = true;
      listener.run();
    }
  }

  /**
   * Clears the changed flag after a round's reads. Signals again if anything was posted too late
   * for them.
   */
  void resetChanged() {
    changed = false;
    if (!events.isEmpty() || !dirtyJobs.isEmpty() || !dirtyNodes.isEmpty()) {
      signalChange();
    }
  }

  void drainEvents(Consumer<Consumer<RoundContext>> handler) {
    drainQueue(events, handler);
  }

  void drainJobs(Consumer<JobEntry> reader) {
    drainQueue(
        dirtyJobs,
        job -> {
          job.dirty.set(false);
          reader.accept(job);
        });
  }

  void drainNodes(Consumer<NodeEntry> reader) {
    drainQueue(
        dirtyNodes,
        node -> {
          node.dirty.set(false);
          reader.accept(node);
        });
  }

  /** Drains only the elements present on entry, so that a fast producer cannot starve planning. */
  private static <T> void drainQueue(ConcurrentLinkedQueue<T> queue, Consumer<T> consumer) {
    for (int remaining = queue.size(); remaining > 0; remaining--) {
      consumer.accept(queue.remove());
    }
  }
}
