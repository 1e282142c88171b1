package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.plan.QueueLimits.SharedLimit;

/**
 * Divides one partition among its leaf queues. The default partition includes the nodes of
 * non-exclusive labels, because it may use their idle resources.
 */
final class QueueShares {

  private final Resources cluster;
  private final Resources nonExclusive;
  private final double nonExclusiveMb;
  private final Map<String, QueueLimits> limitsByLeafPath = new LinkedHashMap<>();

  /** One queue's amounts, summed over the partitions. */
  private record QueueTotals(
      List<Queue> queues, double guaranteeMb, double maximumMb, double demandMb) {}

  /** The capacity that a parent queue divides among its children. */
  private record CapacityBudget(
      double guaranteedDemandMb,
      double shareMb,
      double maxBorrowableMb,
      double maximumMb,
      List<SharedLimit> sharedLimits) {}

  /**
   * @param partitions one partition, followed by the non-exclusive partitions whose idle resources
   *     it may use
   */
  QueueShares(List<Partition> partitions, Resources cluster) {

    this.cluster = cluster;
    nonExclusive =
        partitions.stream().skip(1).map(Partition::total).reduce(cluster.none(), Resources::plus);
    double totalMb =
        partitions.stream().mapToDouble(partition -> partition.total().weightMb(cluster)).sum();
    nonExclusiveMb = totalMb - partitions.get(0).total().weightMb(cluster);
    // The root has no guaranteed demand, so that of its children is limited to their own
    // guarantees.
    divideCapacity(
        partitions.stream().map(Partition::root).toList(),
        new CapacityBudget(0, totalMb, totalMb, totalMb, List.of()));
  }

  /** Returns the limits of each leaf queue, by queue path. */
  Map<String, QueueLimits> getLimitsByLeafPath() {
    return limitsByLeafPath;
  }

  private void divideCapacity(List<Queue> parent, CapacityBudget parentBudget) {
    List<QueueTotals> children = new ArrayList<>();
    for (int childIndex = 0; childIndex < parent.get(0).children().size(); childIndex++) {
      children.add(sumOverPartitions(parent, childIndex));
    }
    double demandMb = 0;
    double guaranteedMb = 0;
    double overloadedGuaranteesMb = 0;
    for (QueueTotals child : children) {
      demandMb += child.demandMb();
      guaranteedMb += Math.min(child.demandMb(), child.guaranteeMb());
      overloadedGuaranteesMb += child.demandMb() > child.guaranteeMb() ? child.guaranteeMb() : 0;
    }
    for (QueueTotals child : children) {
      double guaranteeMb = child.guaranteeMb();
      double siblingsMb = guaranteedMb - Math.min(child.demandMb(), guaranteeMb);
      double competingGuaranteesMb =
          overloadedGuaranteesMb + (child.demandMb() > guaranteeMb ? 0 : guaranteeMb);
      double weight = competingGuaranteesMb > 0 ? guaranteeMb / competingGuaranteesMb : 0;
      double maximumMb = Math.min(child.maximumMb(), parentBudget.maximumMb());
      double guaranteedDemandMb =
          guaranteeMb
              + weight * Math.max(0, parentBudget.guaranteedDemandMb() - siblingsMb - guaranteeMb);
      double shareMb =
          Math.max(
              parentBudget.shareMb() - (demandMb - child.demandMb()),
              guaranteeMb
                  + weight * Math.max(0, parentBudget.shareMb() - siblingsMb - guaranteeMb));
      shareMb = Math.min(maximumMb, Math.min(shareMb, parentBudget.shareMb()));
      Queue queue = child.queues().get(0);
      List<SharedLimit> sharedLimits = new ArrayList<>(parentBudget.sharedLimits());
      if (maximumMb < parentBudget.maximumMb()) {
        sharedLimits.add(SharedLimit.of(queue.path(), queue.maximum().plus(nonExclusive), cluster));
      }
      CapacityBudget budget =
          new CapacityBudget(
              Math.min(child.demandMb(), guaranteedDemandMb),
              shareMb,
              Math.min(maximumMb, Math.max(shareMb, parentBudget.maxBorrowableMb() - siblingsMb)),
              maximumMb,
              sharedLimits);
      Leaf leaf = queue.leaf();
      if (leaf == null) {
        divideCapacity(child.queues(), budget);
      } else {
        limitsByLeafPath.put(queue.path(), buildLimits(leaf, child, budget));
      }
    }
  }

  private QueueTotals sumOverPartitions(List<Queue> parent, int childIndex) {
    List<Queue> queues = new ArrayList<>(parent.size());
    double guaranteeMb = 0;
    double demandMb = 0;
    for (Queue parentQueue : parent) {
      Queue queue = parentQueue.children().get(childIndex);
      queues.add(queue);
      guaranteeMb += queue.guarantee().weightMb(cluster);
      demandMb += queue.used().weightMb(cluster) + queue.pending().weightMb(cluster);
    }
    // Non-exclusive allocations count against neither queue maximums nor user limits.
    double maximumMb = queues.get(0).maximum().weightMb(cluster) + nonExclusiveMb;
    return new QueueTotals(queues, guaranteeMb, maximumMb, Math.min(maximumMb, demandMb));
  }

  private QueueLimits buildLimits(Leaf leaf, QueueTotals totals, CapacityBudget budget) {
    double ownGuaranteeMb = totals.queues().get(0).guarantee().weightMb(cluster);
    double userLimitMb =
        leaf.userLimitFactor() < 0 || ownGuaranteeMb == 0
            ? budget.maximumMb()
            : Math.min(
                budget.maximumMb(), ownGuaranteeMb * leaf.userLimitFactor() + nonExclusiveMb);
    double userShare =
        Math.max(leaf.minimumUserShare(), 1.0 / Math.max(1, leaf.activeUsers().size()));
    return new QueueLimits(
        leaf.path(),
        totals.guaranteeMb(),
        budget.guaranteedDemandMb(),
        budget.shareMb(),
        budget.maxBorrowableMb(),
        budget.maximumMb(),
        userLimitMb,
        userShare < 1 ? Math.min(userLimitMb, userShare * budget.maxBorrowableMb()) : userLimitMb,
        budget.sharedLimits(),
        leaf.settings().preempts());
  }
}
