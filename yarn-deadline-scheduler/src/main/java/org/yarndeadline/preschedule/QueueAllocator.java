package org.yarndeadline.preschedule;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;

/** A queue's state in one pass over the queue tree, which allocates one container at a time. */
abstract class QueueAllocator {
  /**
   * A queue under its guarantee precedes one over its guarantee. Within each group, a queue whose
   * next job is urgent comes first; remaining ties follow CapacityScheduler's order.
   */
  static final Comparator<QueueAllocator> ALLOCATION_ORDER =
      (first, second) -> {
        int order = Boolean.compare(second.isEarmarked(), first.isEarmarked());
        if (order == 0) {
          order = Boolean.compare(second.isUnderGuarantee(), first.isUnderGuarantee());
        }
        if (order == 0 && first.isUnderGuarantee()) {
          order = Integer.compare(second.queue.priority(), first.queue.priority());
        }
        if (order == 0) {
          order = Double.compare(first.getUrgentScore(), second.getUrgentScore());
        }
        if (order == 0) {
          order = Boolean.compare(first.guaranteeShare == 0, second.guaranteeShare == 0);
        }
        if (order == 0) {
          order = Integer.compare(second.queue.priority(), first.queue.priority());
        }
        if (order == 0) {
          order = Double.compare(first.usedCapacityRatio, second.usedCapacityRatio);
        }
        if (order == 0) {
          order = Double.compare(second.guaranteeShare, first.guaranteeShare);
        }
        return order != 0 ? order : first.queue.path().compareTo(second.queue.path());
      };

  final Queue queue;
  final AllocationPass allocationPass;
  final @Nullable QueueAllocator parent;
  private final double guaranteeShare;
  private final Resources maximum;
  private final boolean maximumApplies;
  private Resources used;
  private double usedCapacityRatio;

  QueueAllocator(Queue queue, @Nullable QueueAllocator parent, AllocationPass allocationPass) {
    this.queue = queue;
    this.parent = parent;
    this.allocationPass = allocationPass;
    guaranteeShare = queue.guarantee().shareOf(allocationPass.partition.total());
    maximum =
        allocationPass.passType == PassType.NON_EXCLUSIVE
            ? allocationPass.partition.total()
            : queue.maximum();
    // If a node has shrunk below its usage, the other nodes have more free resources than the
    // root's maximum allows.
    maximumApplies =
        !allocationPass.partition.total().fitsIn(maximum)
            || (parent == null
                && !queue
                    .used()
                    .plus(allocationPass.freeResources.getTotalRemaining())
                    .fitsIn(maximum));
    setUsed(queue.used());
  }

  static QueueAllocator of(
      Queue queue, @Nullable QueueAllocator parent, AllocationPass allocationPass) {
    Leaf leaf = queue.leaf();
    return leaf == null
        ? new ParentAllocator(queue, parent, allocationPass)
        : new LeafAllocator(queue, leaf, parent, allocationPass);
  }

  /** Returns whether any job in this queue or its descendants may still be served. */
  abstract boolean hasNext();

  /** Returns the next job's score if it is urgent, else infinity. Requires {@link #hasNext}. */
  abstract double getUrgentScore();

  /** Allocates at most one container and always advances the pass. Requires {@link #hasNext}. */
  abstract void allocateNext();

  /**
   * Returns whether resources that preemption freed, or that are reserved for a starved job, belong
   * to one of this queue's leaves.
   */
  abstract boolean isEarmarked();

  final double getUsedMb() {
    return used.weightMb(allocationPass.snapshot.cluster());
  }

  final boolean isUnderGuarantee() {
    return guaranteeShare > 0 && usedCapacityRatio < 1;
  }

  /**
   * Returns whether {@code size} fits under the maximums of this queue and its ancestors. A queue
   * that may use the whole partition is bounded only by the nodes: its node reservation must not
   * leave resources idle on other nodes.
   */
  final boolean hasHeadroomFor(Resources size) {
    return findHighestLimitingQueue(size) == null;
  }

  final @Nullable QueueAllocator findHighestLimitingQueue(Resources size) {
    QueueAllocator limitingAncestor = parent == null ? null : parent.findHighestLimitingQueue(size);
    return limitingAncestor != null || fitsUnderOwnMaximum(size) ? limitingAncestor : this;
  }

  /** Like {@link #findHighestLimitingQueue}, for a container that needs a node reservation. */
  final @Nullable QueueAllocator findLimitingQueueBelowRoot(Resources size) {
    QueueAllocator limitingAncestor =
        parent == null ? null : parent.findLimitingQueueBelowRoot(size);
    return limitingAncestor != null || parent == null || fitsUnderOwnMaximum(size)
        ? limitingAncestor
        : this;
  }

  private boolean fitsUnderOwnMaximum(Resources size) {
    return !maximumApplies || used.plus(size).fitsIn(maximum);
  }

  /** Returns the headroom under this queue's own maximum. */
  final Resources getHeadroom() {
    return maximum.minus(used);
  }

  final boolean fitsUnderMaximums(Resources size) {
    return size.fitsIn(maximum) && (parent == null || parent.fitsUnderMaximums(size));
  }

  final void addUsage(Resources size) {
    setUsed(used.plus(size));
    if (parent != null) {
      parent.addUsage(size);
    }
  }

  /**
   * Like {@link #addUsage}, for a container that has a node reservation. It does not count at the
   * root, whose maximum is only what the nodes have.
   */
  final void addNodeReservation(Resources size) {
    if (parent != null) {
      setUsed(used.plus(size));
      parent.addNodeReservation(size);
    }
  }

  private void setUsed(Resources amount) {
    used = amount;
    usedCapacityRatio =
        used.shareOf(allocationPass.partition.total()) / (guaranteeShare > 0 ? guaranteeShare : 1);
  }
}
