package org.yarndeadline.preschedule;

import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Queue;

/** Delegates each allocation to the first child queue in allocation order. */
final class ParentAllocator extends QueueAllocator {
  private final PriorityQueue<QueueAllocator> children = new PriorityQueue<>(ALLOCATION_ORDER);

  ParentAllocator(Queue queue, @Nullable QueueAllocator parent, AllocationPass allocationPass) {
    super(queue, parent, allocationPass);
    for (Queue child : queue.children()) {
      if (allocationPass.passType == PassType.NON_EXCLUSIVE || child.accessible()) {
        enqueueChild(QueueAllocator.of(child, this, allocationPass));
      }
    }
  }

  @Override
  boolean hasNext() {
    return !children.isEmpty();
  }

  @Override
  double getUrgentScore() {
    return children.element().getUrgentScore();
  }

  @Override
  boolean isEarmarked() {
    return children.element().isEarmarked();
  }

  @Override
  void allocateNext() {
    QueueAllocator child = children.remove();
    child.allocateNext();
    enqueueChild(child);
  }

  private void enqueueChild(QueueAllocator child) {
    if (child.hasNext()) {
      children.add(child);
    }
  }
}
