package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.UserLimitChecker;

/**
 * Determines why a job is not allocated a container in one partition, checking the most persistent
 * cause first.
 */
final class WaitReasonResolver {
  /**
   * A job that is excluded from this many nodes with free capacity is assumed to be excluded from
   * all of them.
   */
  private static final int MAX_PROBES = 256;

  /** Containers of ordinary sizes leave up to a tenth of each node unused. */
  private static final double FULL_SHARE = 0.9;

  private final Snapshot snapshot;
  private final Partition partition;
  private final PostPlanState postPlanState;
  private final ReportContext reportContext;
  private final Set<Resources> nodeSizes = new HashSet<>();
  private final Map<String, List<Queue>> ancestries = new HashMap<>();
  private final Map<String, UserLimitChecker> userUsageByQueue = new HashMap<>();
  private final Map<Resources, List<Node>> fittingNodesBySize = new HashMap<>();
  private final Resources maxNodeFree;
  private final Resources totalFree;

  WaitReasonResolver(
      Snapshot snapshot,
      Partition partition,
      PostPlanState postPlanState,
      ReportContext reportContext) {
    this.snapshot = snapshot;
    this.partition = partition;
    this.postPlanState = postPlanState;
    this.reportContext = reportContext;
    reportContext
        .getNodesByPartition()
        .getOrDefault(partition.name(), List.of())
        .forEach(node -> nodeSizes.add(node.total()));
    indexAncestries(partition.root(), List.of());
    Resources maxFree = partition.total().none();
    Resources sumFree = maxFree;
    for (Node node : partition.openNodes()) {
      Resources free = postPlanState.getFreeResources(node);
      maxFree =
          free.shareOf(partition.total()) > maxFree.shareOf(partition.total()) ? free : maxFree;
      sumFree = sumFree.plus(free);
    }
    maxNodeFree = maxFree;
    totalFree = sumFree;
  }

  /** Returns a wait reason that no other job's completion can remove, or null. */
  @Nullable WaitStatus findPermanentWaitReason(Job job, Resources size) {
    if (nodeSizes.isEmpty()) {
      return WaitStatus.of(WaitReason.NO_NODES, partition.name());
    }
    if (!fitsAnyNode(size)) {
      Resources nearest =
          Collections.min(
              nodeSizes, Comparator.comparingDouble(total -> computeMaxRatio(size, total)));
      return createShortageStatus(
          WaitReason.FITS_NO_NODE, partition.name(), size.none(), nearest, size);
    }
    for (Queue queue : getAncestry(job)) {
      if (!size.fitsIn(queue.maximum())) {
        return createShortageStatus(
            WaitReason.EXCEEDS_QUEUE_MAXIMUM, queue.path(), size.none(), queue.maximum(), size);
      }
    }
    return null;
  }

  boolean fitsAnyNode(Resources size) {
    for (Resources total : nodeSizes) {
      if (size.fitsIn(total)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the wait reason for a {@code demand} that has no permanent one.
   *
   * @param jobsAheadCount the number of preceding jobs in the queue that also wait for resources
   */
  WaitStatus findTransientWaitReason(Job job, Demand demand, int workerCount, int jobsAheadCount) {
    WaitStatus limitWait = findLimitWaitReason(job, demand.size());
    int gangSize =
        Math.min(job.spec().gang() - workerCount, postPlanState.countPendingTasks(demand));
    if (limitWait == null
        && demand.role() == Role.WORKER
        && gangSize > 1
        && !reportContext.isWatchMode()) {
      limitWait = findGangWaitReason(job, demand, gangSize);
    }
    return limitWait != null ? limitWait : findCapacityWaitReason(job, demand, jobsAheadCount);
  }

  private @Nullable WaitStatus findLimitWaitReason(Job job, Resources size) {
    List<Queue> ancestry = getAncestry(job);
    for (Queue queue : ancestry) {
      Resources used = postPlanState.getUsedResources(queue, partition);
      // A maximum equal to the whole partition is the limit only if a node has shrunk below its
      // usage.
      if (!used.plus(size).fitsIn(queue.maximum())
          && !(partition.total().fitsIn(queue.maximum())
              && fittingNodesBySize.computeIfAbsent(size, this::findFittingNodes).isEmpty())) {
        return createShortageStatus(
            WaitReason.QUEUE_MAXIMUM, queue.path(), used, queue.maximum(), size);
      }
    }
    UserLimitChecker.Excess excess = getUserUsage(job).findExcess(job);
    return excess == null
        ? null
        : createShortageStatus(
            WaitReason.USER_LIMIT, job.user(), excess.used(), excess.limit(), size.none());
  }

  private @Nullable WaitStatus findGangWaitReason(Job job, Demand demand, int gangSize) {
    Resources size = demand.size();
    TaskGroup group = demand.groups().get(demand.groups().size() - 1);
    long count = 0;
    for (Node node : fittingNodesBySize.computeIfAbsent(size, this::findFittingNodes)) {
      int allowed = group.restricted() ? group.location().allowedOn(node) : gangSize;
      count += Math.min(allowed, size.countIn(postPlanState.getFreeResources(node)));
      if (count >= gangSize) {
        count = gangSize;
        break;
      }
    }
    String limitingQueue = "";
    for (Queue queue : getAncestry(job)) {
      int allowed =
          size.countIn(queue.maximum().minus(postPlanState.getUsedResources(queue, partition)));
      if (queue.leaf() != null) {
        allowed =
            getUserUsage(job).countAllowedContainers(job, size, (int) Math.min(count, allowed));
      }
      if (allowed < count) {
        count = allowed;
        limitingQueue = queue.path();
      }
    }
    return count < gangSize
        ? new WaitStatus(WaitReason.GANG, limitingQueue, "containers", 0, count, gangSize)
        : null;
  }

  private WaitStatus findCapacityWaitReason(Job job, Demand demand, int jobsAheadCount) {
    Resources size = demand.size();
    List<Node> fittingNodes = fittingNodesBySize.computeIfAbsent(size, this::findFittingNodes);

    NodeReservation reservation = postPlanState.findReservation(job);
    // In a full partition the cause is the other jobs' usage, whatever fragments are left.
    boolean full = fittingNodes.isEmpty() && isFull(size);
    if (reservation != null && !full) {
      int type = findScarcestType(size, reservation.reserved());
      return new WaitStatus(
          WaitReason.NODE_RESERVED,
          reservation.nodeId(),
          reportContext.getResourceUnit(type),
          reservation.reserved().amountOf(type),
          0,
          size.amountOf(type));
    }
    if (!fittingNodes.isEmpty()) {
      Deferral deferral = postPlanState.findDeferral(job);
      return deferral == null
          ? findPlacementWaitReason(job, demand, fittingNodes)
          : WaitStatus.of(deferral);
    }
    if (jobsAheadCount > 0) {
      return new WaitStatus(WaitReason.JOBS_AHEAD, job.queue(), "jobs", jobsAheadCount, 0, 0);
    }
    if (!full && size.fitsIn(totalFree)) {
      return createShortageStatus(
          WaitReason.FRAGMENTED_CAPACITY, partition.name(), size.none(), maxNodeFree, size);
    }
    Queue leaf = getAncestry(job).get(0);
    return createShortageStatus(
        WaitReason.CLUSTER_FULL,
        leaf.path(),
        postPlanState.getUsedResources(leaf, partition),
        leaf.guarantee(),
        size);
  }

  /** Returns whether little is left of a resource that {@code size} needs. */
  private boolean isFull(Resources size) {
    Resources used = postPlanState.getUsedResources(partition.root(), partition);
    for (int type = 0; type < size.types(); type++) {
      if (size.amountOf(type) > 0
          && used.amountOf(type) > FULL_SHARE * (double) partition.total().amountOf(type)) {
        return true;
      }
    }
    return false;
  }

  private WaitStatus findPlacementWaitReason(Job job, Demand demand, List<Node> nodes) {
    TaskGroup group = demand.groups().get(demand.groups().size() - 1);
    if (group.restricted()
        && nodes.stream()
            .limit(MAX_PROBES)
            .allMatch(node -> group.location().allowedOn(node) == 0)) {
      return new WaitStatus(
          WaitReason.PLACEMENT_RULES, partition.name(), "nodes", nodes.size(), 0, 0);
    }
    if (reportContext.isWatchMode()) {
      return WaitStatus.of(WaitReason.CAPACITY_SCHEDULER, "");
    }
    Job reservingJob = findHeadroomReservingJob(job, demand.size());
    if (reservingJob != null) {
      return WaitStatus.of(WaitReason.HEADROOM_RESERVED, reservingJob.id());
    }
    return postPlanState.hasDelayedTasks()
        ? new WaitStatus(
            WaitReason.BETTER_NODE, "", "ms", 0, snapshot.settings().maxWait().toMillis(), 0)
        : WaitStatus.of(WaitReason.NEXT_ROUND, "");
  }

  /**
   * Returns the job whose node reservation exhausts a limit of {@code job}, or null. A reserved
   * container counts in full against the limits of its queues and its user.
   */
  private @Nullable Job findHeadroomReservingJob(Job job, Resources size) {
    for (Queue queue : getAncestry(job)) {
      Resources used = postPlanState.getUsedResources(queue, partition).plus(size);
      Resources reservedForUser = size.none();
      for (NodeReservation reservation : postPlanState.getReservations(partition)) {
        Job reservingJob = Objects.requireNonNull(snapshot.jobs().get(reservation.jobId()));
        if (reservingJob.isIn(queue.path())) {
          used = used.plus(reservation.size());
          boolean sameUser = queue.leaf() != null && reservingJob.user().equals(job.user());
          reservedForUser = sameUser ? reservedForUser.plus(reservation.size()) : reservedForUser;
          if ((!used.fitsIn(queue.maximum()) && !partition.total().fitsIn(queue.maximum()))
              || (sameUser && !getUserUsage(job).admitsAfter(job, reservedForUser))) {
            return reservingJob;
          }
        }
      }
    }
    return null;
  }

  /** Returns the nodes with enough free capacity for {@code size}. */
  private List<Node> findFittingNodes(Resources size) {
    return partition.openNodes().stream()
        .filter(node -> size.fitsIn(postPlanState.getFreeResources(node)))
        .toList();
  }

  private UserLimitChecker getUserUsage(Job job) {
    Queue queue = getAncestry(job).get(0);
    return userUsageByQueue.computeIfAbsent(
        job.queue(),
        path ->
            new UserLimitChecker(
                snapshot,
                partition,
                queue,
                Objects.requireNonNull(queue.leaf()),
                postPlanState.getAllocations(queue, partition)));
  }

  /** Creates a wait status with the amounts of the scarcest resource type. */
  private WaitStatus createShortageStatus(
      WaitReason reason, String subject, Resources used, Resources limit, Resources requested) {
    int type = findScarcestType(used.plus(requested), limit);
    return new WaitStatus(
        reason,
        subject,
        reportContext.getResourceUnit(type),
        used.amountOf(type),
        limit.amountOf(type),
        requested.amountOf(type));
  }

  private static int findScarcestType(Resources required, Resources available) {
    int scarcestType = 0;
    for (int type = 1; type < required.types(); type++) {
      scarcestType =
          computeRatio(required, available, type) > computeRatio(required, available, scarcestType)
              ? type
              : scarcestType;
    }
    return scarcestType;
  }

  private static double computeMaxRatio(Resources required, Resources available) {
    return computeRatio(required, available, findScarcestType(required, available));
  }

  private static double computeRatio(Resources required, Resources available, int type) {
    return required.amountOf(type) == 0
        ? 0
        : (double) required.amountOf(type) / available.amountOf(type);
  }

  /** The job's leaf first, and the root last. */
  private List<Queue> getAncestry(Job job) {
    return Objects.requireNonNull(ancestries.get(job.queue()));
  }

  private void indexAncestries(Queue queue, List<Queue> ancestors) {
    List<Queue> ancestry = new ArrayList<>(ancestors);
    ancestry.add(0, queue);
    ancestries.put(queue.path(), ancestry);
    queue.children().forEach(child -> indexAncestries(child, ancestry));
  }
}
