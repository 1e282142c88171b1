package org.yarndeadline.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;

/**
 * The capacity that one schedule plans: that of a partition, and of the non-exclusive partitions
 * whose idle resources it may use. Decommissioning nodes are not part of it.
 */
final class PartitionCapacity {
  /** Each size costs a scan of the open nodes. Further sizes are assumed to fit anywhere. */
  private static final int MAX_SIZES = 32;

  private final List<Partition> partitions;
  private final Snapshot snapshot;
  private final QueueShares shares;
  private final Map<String, Resources> decommissioningByJobId = new HashMap<>();
  private final Map<Resources, Double> strandedMbBySize = new HashMap<>();
  private Resources total;
  private Resources free;

  private PartitionCapacity(List<Partition> partitions, Snapshot snapshot) {
    this.partitions = partitions;
    this.snapshot = snapshot;
    shares = new QueueShares(partitions, snapshot.cluster());
    total = snapshot.cluster().none();
    free = total;
    for (Partition partition : partitions) {
      total = total.plus(partition.total());
      free = free.plus(partition.total().minus(partition.root().used()));
      for (Node node : partition.fleet().decommissioningNodes()) {
        total = total.minus(node.total());
        free = free.minus(node.free());
        for (RunningTask task : snapshot.tasksOnNode().apply(node.id())) {
          decommissioningByJobId.merge(task.jobId(), task.size(), Resources::plus);
        }
      }
    }
  }

  /** Returns that of the default partition, and then that of each exclusive partition. */
  static List<PartitionCapacity> createAll(Snapshot snapshot) {
    Predicate<Partition> pooled =
        partition -> partition.shared() || partition.name().equals(Partition.DEFAULT);
    return Stream.concat(
            Stream.of(snapshot.partitions().stream().filter(pooled).toList()),
            snapshot.partitions().stream().filter(pooled.negate()).map(List::of))
        .map(partitions -> new PartitionCapacity(partitions, snapshot))
        .toList();
  }

  /** Returns the partition that names the schedule, and then the non-exclusive ones. */
  List<Partition> getPartitions() {
    return partitions;
  }

  Resources getTotal() {
    return total;
  }

  @Nullable QueueLimits findQueueLimits(String leafPath) {
    return shares.getLimitsByLeafPath().get(leafPath);
  }

  /** Returns the most that one user's job could have in a leaf queue on an empty cluster. */
  double getStandaloneMb(String leafPath) {
    QueueLimits queue = findQueueLimits(leafPath);
    return Math.max(1, queue == null ? total.weightMb(snapshot.cluster()) : queue.userLimitMb());
  }

  Resources getUsed(Job job) {
    Resources used = job.used().getOrDefault(partitions.get(0).name(), total.none());
    for (int index = 1; index < partitions.size(); index++) {
      used = used.plus(job.used().getOrDefault(partitions.get(index).name(), total.none()));
    }
    return used;
  }

  /** Returns the part of {@code used} that will be free capacity once the job releases it. */
  Resources excludeDecommissioning(Job job, Resources used) {
    Resources decommissioning = decommissioningByJobId.get(job.id());
    return decommissioning == null ? used : used.minus(decommissioning);
  }

  /** A job that requests a non-exclusive label can use only the nodes that have it. */
  Optional<QueueLimits.SharedLimit> findLabelLimit(Demand demand) {
    if (demand.role() == Role.MASTER || demand.partition().equals(partitions.get(0).name())) {
      return Optional.empty();
    }
    Resources labelTotal =
        snapshot.findPartition(demand.partition()).map(Partition::total).orElse(total.none());
    return Optional.of(
        QueueLimits.SharedLimit.of("label " + demand.partition(), labelTotal, snapshot.cluster()));
  }

  /** Returns the free capacity that containers of {@code size} cannot use. */
  double getStrandedMb(Resources size) {
    return strandedMbBySize.size() == MAX_SIZES
        ? strandedMbBySize.getOrDefault(size, 0.0)
        : strandedMbBySize.computeIfAbsent(size, this::computeStrandedMb);
  }

  private double computeStrandedMb(Resources size) {
    Resources cluster = snapshot.cluster();
    long fittingCount = 0;
    for (Partition partition : partitions) {
      for (Node node : partition.openNodes()) {
        fittingCount += size.countIn(node.free());
      }
    }
    double[] freeMb = ResourceMix.toMbByType(free, cluster);
    double usableMb = ResourceMix.of(size, cluster).fitIn(freeMb.length, type -> freeMb[type]);
    return Math.max(0, usableMb - fittingCount * size.weightMb(cluster));
  }
}
