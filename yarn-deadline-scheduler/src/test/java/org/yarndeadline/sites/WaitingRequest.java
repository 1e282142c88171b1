package org.yarndeadline.sites;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * A job's pending request at one instant, evaluated against CapacityScheduler's resource accounting
 * and limits. It is independent of the planner.
 */
final class WaitingRequest {
  final SiteJob job;
  final Resource size;
  final String partition;
  final AbstractLeafQueue leaf;

  /** The number of containers that must be allocated atomically. */
  final int minContainerCount;

  private final @Nullable FiCaSchedulerApp attempt;
  private final SiteRun run;
  private final CapacityScheduler scheduler;

  private WaitingRequest(SiteJob job, Resource size, int containerCount, SiteRun run) {
    this.job = job;
    this.size = size;
    this.run = run;
    scheduler = run.getScheduler();
    attempt = job.getAttempt();
    partition = job.spec.label();
    leaf = (AbstractLeafQueue) scheduler.getQueue(job.spec.queue());
    minContainerCount = Math.clamp(job.spec.gangSize() - job.getWorkerCount(), 1, containerCount);
  }

  /** Returns one request for each waiting job of {@code run}, oldest job first. */
  static List<WaitingRequest> collectAll(SiteRun run) {
    List<WaitingRequest> requests = new ArrayList<>();
    for (SiteJob job : run.getLiveJobs()) {
      FiCaSchedulerApp attempt = job.getAttempt();
      PendingAsk ask =
          attempt == null
              ? new PendingAsk(job.app.getAMResourceRequests().getFirst().getCapability(), 1)
              : attempt.getAppSchedulingInfo().getNextPendingAsk();
      if (ask != null && ask.getCount() > 0) {
        requests.add(new WaitingRequest(job, ask.getPerAllocationResource(), ask.getCount(), run));
      }
    }
    return requests;
  }

  boolean isActive() {
    return attempt != null
        && leaf.getOrderingPolicy().getSchedulableEntities().stream().anyMatch(attempt::equals);
  }

  boolean isRunnable() {
    return attempt == null || attempt.isRunnable();
  }

  boolean isForAm() {
    return attempt == null || attempt.isWaitingForAMContainer();
  }

  List<FiCaSchedulerNode> getPartitionNodes() {
    return scheduler.getAllNodes().stream()
        .filter(node -> node.getPartition().equals(partition))
        .toList();
  }

  boolean canUseNode(FiCaSchedulerNode node) {
    return attempt == null || !attempt.isPlaceBlacklisted(node.getNodeName());
  }

  /** Returns the nodes that the job may use and that currently fit one container. */
  List<FiCaSchedulerNode> findFittingNodes() {
    return getPartitionNodes().stream()
        .filter(
            node -> countFittingContainers(node.getUnallocatedResource()) > 0 && canUseNode(node))
        .toList();
  }

  /**
   * Returns how many containers fit in {@code availableResources}, or 0 if any resource value is
   * negative.
   */
  int countFittingContainers(Resource availableResources) {
    long count = Integer.MAX_VALUE;
    int typeCount =
        scheduler.getResourceCalculator() instanceof DominantResourceCalculator
            ? size.getResources().length
            : 1;
    for (int typeIndex = 0; typeIndex < typeCount; typeIndex++) {
      long available = availableResources.getResourceInformation(typeIndex).getValue();
      long requested = size.getResourceInformation(typeIndex).getValue();
      count = available < 0 ? 0 : requested == 0 ? count : Math.min(count, available / requested);
    }
    return (int) count;
  }

  /**
   * Returns whether {@code minContainerCount} containers fit under the maximum of the leaf queue
   * and of each ancestor, given the usage {@code used}.
   */
  boolean fitsQueueMaximums(Function<CSQueue, Resource> used) {
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      Resource maximum =
          queue.getEffectiveMaxCapacityDown(partition, scheduler.getMinimumResourceCapability());
      if (countFittingContainers(Resources.subtract(maximum, used.apply(queue)))
          < minContainerCount) {
        return false;
      }
    }
    return true;
  }

  boolean fitsQueueHeadroom() {
    return fitsQueueMaximums(queue -> queue.getQueueResourceUsage().getUsed(partition));
  }

  /** The last container may take the user over the limit. */
  boolean isWithinUserLimit() {
    return isWithinUserLimit(minContainerCount);
  }

  /**
   * Returns whether CapacityScheduler would allocate the first container of a gang, and the whole
   * gang fits the limit set by user-limit-factor.
   */
  boolean canStartGangIncrementally() {
    float factor = leaf.getUserLimitFactor();
    Resource used = leaf.getUser(job.spec.user()).getUsed(partition);
    Resource maxUserResources = Resources.multiply(leaf.getEffectiveCapacity(partition), factor);
    return isWithinUserLimit(1)
        && (factor < 0
            || countFittingContainers(Resources.subtract(maxUserResources, used))
                >= minContainerCount);
  }

  /** Returns whether the request would be within the limit if its user had {@code amount} more. */
  boolean isWithinUserLimitAfter(Resource amount) {
    return isWithinUserLimit(
        Resources.add(amount, Resources.multiply(size, minContainerCount - 1)));
  }

  private boolean isWithinUserLimit(int containerCount) {
    return isWithinUserLimit(Resources.multiply(size, containerCount - 1));
  }

  private boolean isWithinUserLimit(Resource additional) {
    UsersManager.User user = leaf.getUser(job.spec.user());
    Resource limit =
        leaf.getResourceLimitForActiveUsers(
            job.spec.user(),
            scheduler.getClusterResource(),
            partition,
            SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    return !exceedsLimit(Resources.add(user.getUsed(partition), additional), limit);
  }

  boolean isWithinLimits() {
    return isActive() && fitsQueueHeadroom() && isWithinUserLimit();
  }

  boolean isWithinGuarantee() {
    for (CSQueue queue = leaf; queue.getParent() != null; queue = queue.getParent()) {
      Resource used = queue.getQueueResourceUsage().getUsed(partition);
      if (countFittingContainers(Resources.subtract(queue.getEffectiveCapacity(partition), used))
          < minContainerCount) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns whether the request would fit the nodes and queues after all containers that end
   * without further allocations have ended.
   */
  boolean fitsAfterFiniteContainersEnd() {
    Map<CSQueue, Resource> nonTerminatingUsage = new HashMap<>();
    int count = 0;
    for (FiCaSchedulerNode node : getPartitionNodes()) {
      Resource availableResources = Resources.clone(node.getTotalResource());
      for (RMContainer container : node.getCopiedListOfRunningContainers()) {
        SiteJob owner = run.getJob(container.getApplicationAttemptId().getApplicationId());
        if (!owner.endsWithoutFurtherAllocations(container)) {
          Resources.subtractFrom(availableResources, container.getAllocatedResource());
          for (CSQueue queue = scheduler.getQueue(owner.spec.queue());
              queue != null;
              queue = queue.getParent()) {
            nonTerminatingUsage.merge(queue, container.getAllocatedResource(), Resources::add);
          }
        }
      }
      count += canUseNode(node) ? countFittingContainers(availableResources) : 0;
    }
    return count >= minContainerCount
        && fitsQueueMaximums(queue -> nonTerminatingUsage.getOrDefault(queue, Resources.none()));
  }

  /** Compares {@code amount} with {@code limit} using CapacityScheduler's resource calculator. */
  boolean exceedsLimit(Resource amount, Resource limit) {
    return Resources.greaterThan(
        scheduler.getResourceCalculator(), scheduler.getClusterResource(), amount, limit);
  }
}
