package org.yarndeadline.yarn.report;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.Resources;
import org.yarndeadline.yarn.index.ResourceTypes;

/**
 * Reports the planner's reservations in YARN's {@link QueueMetrics}, which autoscalers read. It
 * changes only gauges, never the queues' resource usage, so no limit check sees a reservation.
 *
 * <p>YARN computes the cluster's total as allocated + reserved + available. The reported amounts
 * are therefore capped, in plan order, at the partition's unallocated resources.
 *
 * <p>CapacityScheduler overwrites a queue's available gauges whenever its usage or capacity
 * changes, so each such call must be followed by {@link #onUsageChanged} or {@link
 * #onQueuesChanged}. Thread-safe. It acquires no scheduler or queue lock, so callers may hold them.
 */
public final class ReservationMetrics {
  /**
   * Reservations that no round has confirmed for this long are withdrawn, because rounds are
   * failing or blocked. Far above the one-second interval of idle rounds.
   */
  private static final long CONFIRMATION_TIMEOUT_MS = 30_000;

  private record Owner(String queue, String user) {}

  /** The sum of one owner's reservations in one partition. */
  private static final class OwnerTotal {
    final CSQueue leaf;
    final String user;
    Resources plannedAmount = toAllTypes(Resource.newInstance(0, 0));
    int plannedCount;
    Resources reportedAmount = plannedAmount;
    int reportedCount;

    OwnerTotal(CSQueue leaf, String user) {
      this.leaf = leaf;
      this.user = user;
    }
  }

  private final CapacityScheduler scheduler;
  private final BooleanSupplier watchMode;
  private final LongSupplier clockMs;
  private final Map<String, PartitionTotals> partitions = new HashMap<>();
  private volatile List<ReservedCapacity> reservations = List.of();
  private volatile long confirmedAtMs;
  private boolean stopped;

  ReservationMetrics(CapacityScheduler scheduler, BooleanSupplier watchMode, LongSupplier clockMs) {
    this.clockMs = clockMs;
    this.scheduler = scheduler;
    this.watchMode = watchMode;
  }

  /** Replaces the reported reservations with {@code planned}, those of the latest round. */
  synchronized void setReservations(List<ReservedCapacity> planned) {
    confirmedAtMs = clockMs.getAsLong();
    // A round that was in progress during a stop or a mode change must not restore its
    // reservations.
    if (!stopped && !watchMode.getAsBoolean() && !planned.equals(reservations)) {
      applyReservations(List.copyOf(planned));
    }
  }

  /** Withdraws all reservations. */
  public synchronized void clearReservations() {
    applyReservations(List.of());
  }

  /** Withdraws all reservations if no round has confirmed them within the timeout. */
  public void expireReservations() {
    if (hasReservations() && clockMs.getAsLong() - confirmedAtMs > CONFIRMATION_TIMEOUT_MS) {
      clearReservations();
    }
  }

  synchronized void stop() {
    stopped = true;
    clearReservations();
  }

  /** Corrects the gauges after {@code container} was allocated or released. */
  public void onUsageChanged(RMContainer container) {
    if (!hasReservations()) {
      return;
    }
    FiCaSchedulerApp app = scheduler.getCurrentAttemptForContainer(container.getContainerId());
    FiCaSchedulerNode node = scheduler.getNode(container.getNodeId());
    if (app == null || node == null) {
      onQueuesChanged();
      return;
    }
    CSQueue leaf = app.getCSLeafQueue();
    synchronized (this) {
      PartitionTotals partition = partitions.get(node.getPartition());
      if (partition != null) {
        partition.updateReservedGauges();
        partition.updateAvailableGauges(leaf);
      }
    }
  }

  /** Corrects the gauges after a change that may affect the capacity or usage of any queue. */
  public void onQueuesChanged() {
    if (hasReservations()) {
      synchronized (this) {
        applyReservations(reservations);
      }
    }
  }

  private boolean hasReservations() {
    return !reservations.isEmpty();
  }

  private void applyReservations(List<ReservedCapacity> planned) {
    // Must precede the writes: a concurrent allocation that finds no reservations skips its
    // correction.
    reservations = planned;
    partitions.values().forEach(PartitionTotals::resetPlannedAmounts);
    for (ReservedCapacity reservation : planned) {
      CSQueue leaf = scheduler.getQueue(reservation.queue());
      if (leaf != null) {
        partitions
            .computeIfAbsent(reservation.partition(), PartitionTotals::new)
            .addReservation(reservation, leaf);
      }
    }
    partitions.values().forEach(PartitionTotals::updateAllGauges);
    partitions.values().removeIf(partition -> partition.owners.isEmpty());
  }

  /**
   * Returns {@code amount} with every countable type. The default calculator counts only memory,
   * and normalizes each container to one vcore.
   */
  private static Resources toAllTypes(Resources amount) {
    Resource resource = ResourceTypes.toYarn(amount);
    if (amount.types() == 1) {
      resource.setVirtualCores(1);
    }
    return toAllTypes(resource);
  }

  private static Resources toAllTypes(Resource resource) {
    long[] otherAmounts = new long[ResourceUtils.getNumberOfCountableResourceTypes() - 1];
    for (int type = 1;
        type <= otherAmounts.length && type < resource.getResources().length;
        type++) {
      otherAmounts[type - 1] = resource.getResourceInformation(type).getValue();
    }
    return Resources.of(resource.getMemorySize(), otherAmounts);
  }

  /** The reservations of one partition. Guarded by the enclosing instance's monitor. */
  private final class PartitionTotals {
    final Map<Owner, OwnerTotal> owners = new LinkedHashMap<>();
    private final String partition;

    /** By queue path, the reported amount of the queue and its descendants. */
    private final Map<String, Resources> reportedByQueue = new HashMap<>();

    PartitionTotals(String partition) {
      this.partition = partition;
    }

    void resetPlannedAmounts() {
      for (OwnerTotal total : owners.values()) {
        total.plannedAmount = total.plannedAmount.none();
        total.plannedCount = 0;
      }
    }

    void addReservation(ReservedCapacity reservation, CSQueue leaf) {
      Owner owner = new Owner(reservation.queue(), reservation.user());
      OwnerTotal total =
          owners.computeIfAbsent(owner, unused -> new OwnerTotal(leaf, reservation.user()));
      if (total.plannedCount == 0) {
        // Reinsertion keeps the owners in plan order.
        owners.remove(owner);
        owners.put(owner, total);
      }
      total.plannedAmount = total.plannedAmount.plus(toAllTypes(reservation.amount()));
      total.plannedCount++;
    }

    void updateAllGauges() {
      updateReservedGauges();
      owners.values().removeIf(total -> total.plannedCount == 0);
      for (String path : reportedByQueue.keySet()) {
        CSQueue queue = scheduler.getQueue(path);
        if (queue != null) {
          writeAvailableGauges(queue);
        }
      }
    }

    /** Distributes the partition's unallocated resources among the owners. */
    void updateReservedGauges() {
      Resources unallocated = computeUnusedGuarantee(scheduler.getRootQueue());
      for (OwnerTotal total : owners.values()) {
        Resources amount = total.plannedAmount.cappedAt(unallocated);
        unallocated = unallocated.minus(amount);
        if (!amount.equals(total.reportedAmount) || total.plannedCount != total.reportedCount) {
          reportAmount(total, amount);
        }
      }
    }

    /** Updates {@code leaf} and its ancestors, except those with no reservation. */
    void updateAvailableGauges(CSQueue leaf) {
      for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
        if (reportedByQueue.containsKey(queue.getQueuePath())) {
          writeAvailableGauges(queue);
        }
      }
    }

    private void reportAmount(OwnerTotal total, Resources amount) {
      Resources increase = amount.minus(total.reportedAmount);
      Resources decrease = total.reportedAmount.minus(amount);
      // Each call changes the container count by one, so this pair changes only the amounts.
      QueueMetrics metrics = total.leaf.getMetrics();
      metrics.reserveResource(partition, total.user, ResourceTypes.toYarn(increase));
      metrics.unreserveResource(partition, total.user, ResourceTypes.toYarn(decrease));
      Resource zero = Resource.newInstance(0, 0);
      for (; total.reportedCount < total.plannedCount; total.reportedCount++) {
        metrics.reserveResource(partition, total.user, zero);
      }
      for (; total.reportedCount > total.plannedCount; total.reportedCount--) {
        metrics.unreserveResource(partition, total.user, zero);
      }
      total.reportedAmount = amount;
      for (CSQueue queue = total.leaf; queue != null; queue = queue.getParent()) {
        reportedByQueue.compute(
            queue.getQueuePath(),
            (unused, previous) -> {
              Resources sum = previous == null ? increase : previous.plus(increase).minus(decrease);
              return sum.isNone() ? null : sum;
            });
        writeAvailableGauges(queue);
      }
    }

    private void writeAvailableGauges(CSQueue queue) {
      Resources unused = computeUnusedGuarantee(queue);
      Resources reserved = reportedByQueue.getOrDefault(queue.getQueuePath(), unused.none());
      Resources previousUnused;
      // Repeats if the usage changed concurrently, since this write may have replaced a newer one.
      do {
        queue
            .getMetrics()
            .setAvailableResourcesToQueue(partition, ResourceTypes.toYarn(unused.minus(reserved)));
        previousUnused = unused;
        unused = computeUnusedGuarantee(queue);
      } while (!unused.equals(previousUnused));
    }

    /** Returns what CapacityScheduler reports as available when nothing is reserved. */
    private Resources computeUnusedGuarantee(CSQueue queue) {
      Resource guarantee = queue.getEffectiveCapacity(partition);
      Resource used = queue.getQueueResourceUsage().getUsed(partition);
      Resources unused = toAllTypes(guarantee).minus(toAllTypes(used));
      boolean isBelowGuarantee =
          scheduler.getResourceCalculator().compare(scheduler.getClusterResource(), guarantee, used)
              > 0;
      return isBelowGuarantee ? unused : unused.none();
    }
  }
}
