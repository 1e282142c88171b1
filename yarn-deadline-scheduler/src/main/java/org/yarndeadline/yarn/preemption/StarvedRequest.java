package org.yarndeadline.yarn.preemption;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.yarndeadline.yarn.compat.LeafQueueLimits;

/** A pending request for which Hadoop's preemption monitor may be preempting. */
record StarvedRequest(
    FiCaSchedulerApp app, SchedulerRequestKey key, String partition, Resource size, int count) {
  /**
   * Bounds the cost per victim. This many requests are a sufficient sample of the requested sizes.
   */
  private static final int MAX_REQUESTS = 64;

  /**
   * Returns the requests entitled to the resources of {@code victim}: those of other queues under
   * their guarantees, and those of jobs with precedence in its own queue. The monitor does not
   * report which request a victim was selected for.
   */
  static List<StarvedRequest> findForVictim(
      FiCaSchedulerApp victim, Resource size, LeafQueueLimits victimLimits) {
    CapacityScheduler scheduler = victimLimits.scheduler();
    String partition = victimLimits.partition();
    boolean victimMeetsGuarantee = !victimLimits.isUnderGuarantee();
    List<StarvedRequest> starvedRequests = new ArrayList<>();
    for (CSQueue queue : scheduler.getCapacitySchedulerQueueManager().getQueues().values()) {
      if (queue instanceof AbstractLeafQueue leaf
          && leaf.getQueueResourceUsage().getPending(partition).getMemorySize() > 0) {
        boolean isVictimQueue = leaf.equals(victim.getCSLeafQueue());
        LeafQueueLimits limits = new LeafQueueLimits(scheduler, leaf, partition);
        if (isVictimQueue
            ? !leaf.getIntraQueuePreemptionDisabled()
            : victimMeetsGuarantee && limits.isUnderGuarantee()) {
          for (FiCaSchedulerApp app : leaf.getApplications()) {
            if (starvedRequests.size() < MAX_REQUESTS
                && (!isVictimQueue || hasPrecedence(app, victim, size, limits))
                && limits.isWithinUserLimit(app.getUser())) {
              addRequests(app, partition, starvedRequests);
            }
          }
        }
      }
    }
    return starvedRequests;
  }

  boolean isSameRequest(StarvedRequest other) {
    return app.equals(other.app) && key.equals(other.key);
  }

  /**
   * Returns whether this request may preempt a container of {@code victim}, whose queue would lose
   * {@code queueTotal}.
   */
  boolean mayPreempt(FiCaSchedulerApp victim, Resource queueTotal, CapacityScheduler scheduler) {
    LeafQueueLimits victimLimits =
        new LeafQueueLimits(scheduler, victim.getCSLeafQueue(), partition);
    return victim.getCSLeafQueue().equals(app.getCSLeafQueue())
        ? hasPrecedence(app, victim, queueTotal, victimLimits)
        : victimLimits.meetsGuaranteeWithout(queueTotal);
  }

  /**
   * Returns whether the level 1 order would also give {@code size} of the resources of {@code
   * victim} to {@code app}.
   */
  private static boolean hasPrecedence(
      FiCaSchedulerApp app, FiCaSchedulerApp victim, Resource size, LeafQueueLimits limits) {
    return app.getPriority().getPriority() > victim.getPriority().getPriority()
        || !limits.isWithinUserLimitWithout(victim.getUser(), size);
  }

  /** The job's requests in the partition, in the order of their priorities. */
  static List<StarvedRequest> findForApplication(FiCaSchedulerApp app, String partition) {
    List<StarvedRequest> starvedRequests = new ArrayList<>();
    addRequests(app, partition, starvedRequests);
    return starvedRequests;
  }

  private static void addRequests(
      FiCaSchedulerApp app, String partition, List<StarvedRequest> starvedRequests) {
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      AppPlacementAllocator<FiCaSchedulerNode> requests = app.getAppPlacementAllocator(key);
      if (starvedRequests.size() == MAX_REQUESTS) {
        return;
      }
      if (requests != null && requests.getPrimaryRequestedNodePartition().equals(partition)) {
        PendingAsk ask = requests.getPendingAsk(ResourceRequest.ANY);
        if (ask.getCount() > 0) {
          starvedRequests.add(
              new StarvedRequest(
                  app, key, partition, ask.getPerAllocationResource(), ask.getCount()));
        }
      }
    }
  }
}
