package org.yarndeadline.yarn;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityLevel;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.ActivitiesInfo;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.yarn.compat.LeafQueueLimits;
import org.yarndeadline.yarn.index.HardConstraints;

/**
 * Serves the activities REST calls. CapacityScheduler records its allocator's activity at the next
 * heartbeat, and the bulk call waits for that without a timeout. Rounds record no activities, so
 * each call returns immediately with the reason why each pending request cannot currently be
 * allocated on each node.
 */
public final class RoundActivitiesManager extends ActivitiesManager {
  /** Limits on one response, whose cost is proportional to requests times nodes. */
  private static final int MAX_JOBS_PER_LEAF = 20;

  private static final int MAX_REQUESTS = 10;
  private static final int MAX_NODES = 1_000;

  private static final String NODE_AVAILABLE_DIAGNOSTIC =
      "Node has free resources, which a round has not allocated yet, has reserved, or found too costly";

  private final CapacityScheduler scheduler;

  public RoundActivitiesManager(CapacityScheduler scheduler) {
    super(scheduler.getRMContext());
    this.scheduler = scheduler;
  }

  @Override
  public synchronized void recordNextNodeUpdateActivities(@Nullable String nodeId) {
    scheduler.getAllNodes().stream()
        .filter(node -> nodeId == null || node.getNodeID().toString().equals(nodeId))
        .findFirst()
        .ifPresent(this::recordNode);
  }

  /**
   * Returns at most one record per node. With a count of 0, the superclass returns its buffered
   * records without blocking.
   */
  @Override
  public synchronized List<ActivitiesInfo> recordAndGetBulkActivitiesInfo(
      int count, RMWSConsts.@Nullable ActivitiesGroupBy groupBy) throws InterruptedException {
    super.recordAndGetBulkActivitiesInfo(0, groupBy);
    scheduler.getAllNodes().stream().limit(count).forEach(this::recordNode);
    return super.recordAndGetBulkActivitiesInfo(0, groupBy);
  }

  @Override
  public synchronized void turnOnAppActivitiesRecording(ApplicationId id, double seconds) {
    SchedulerApplication<FiCaSchedulerApp> application =
        scheduler.getSchedulerApplications().get(id);
    FiCaSchedulerApp app = application == null ? null : application.getCurrentAppAttempt();
    if (app == null) {
      return;
    }
    // A duration of 0 expires the recording after this single record.
    super.turnOnAppActivitiesRecording(id, 0);
    ActivitiesLogger.APP.startAppAllocationRecording(this, null, 0, app);
    List<SchedulerRequestKey> keys = getPendingKeys(app);
    for (FiCaSchedulerNode node : scheduler.getAllNodes().stream().limit(MAX_NODES).toList()) {
      for (SchedulerRequestKey key : keys) {
        ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
            this, node, app, key, getSkipDiagnostic(app, key, node), ActivityLevel.NODE);
      }
    }
    ActivitiesLogger.APP.finishSkippedAppAllocationRecording(
        this,
        id,
        ActivityState.SKIPPED,
        keys.isEmpty() ? ActivityDiagnosticConstant.APPLICATION_DO_NOT_NEED_RESOURCE : null);
  }

  private void recordNode(FiCaSchedulerNode node) {
    super.recordNextNodeUpdateActivities(node.getNodeID().toString());
    ActivitiesLogger.NODE.startNodeUpdateRecording(this, node.getNodeID());
    recordQueue(scheduler.getRootQueue(), node);
    ActivitiesLogger.NODE.finishSkippedNodeAllocation(this, node);
    ActivitiesLogger.NODE.finishNodeUpdateRecording(this, node.getNodeID(), node.getPartition());
  }

  /** Records in post-order, because ActivitiesManager expects children before their parent. */
  private void recordQueue(CSQueue queue, FiCaSchedulerNode node) {
    if (queue instanceof AbstractLeafQueue leaf) {
      leaf.getApplications().stream()
          .filter(app -> !getPendingKeys(app).isEmpty())
          .limit(MAX_JOBS_PER_LEAF)
          .forEach(app -> recordJob(app, node));
    } else {
      queue.getChildQueues().forEach(child -> recordQueue(child, node));
    }
    ActivitiesLogger.QUEUE.recordQueueActivity(
        this,
        node,
        queue.getParent() == null ? "" : queue.getParent().getQueuePath(),
        queue.getQueuePath(),
        ActivityState.SKIPPED,
        queue.getQueueResourceUsage().getPending(node.getPartition()).getMemorySize() > 0
            ? null
            : ActivityDiagnosticConstant.QUEUE_DO_NOT_NEED_MORE_RESOURCE);
  }

  private void recordJob(FiCaSchedulerApp app, FiCaSchedulerNode node) {
    for (SchedulerRequestKey key : getPendingKeys(app).stream().limit(1).toList()) {
      ActivitiesLogger.APP.recordSkippedAppActivityWithoutAllocation(
          this, node, app, key, getSkipDiagnostic(app, key, node), ActivityLevel.APP);
    }
  }

  private static List<SchedulerRequestKey> getPendingKeys(FiCaSchedulerApp app) {
    return app.getSchedulerKeys().stream()
        .filter(key -> app.getOutstandingAsksCount(key) > 0)
        .limit(MAX_REQUESTS)
        .toList();
  }

  /**
   * Returns why the request is not allocated on {@code node}. Uses Hadoop's diagnostic constants
   * where one applies, because tools parse them.
   */
  private String getSkipDiagnostic(
      FiCaSchedulerApp app, SchedulerRequestKey key, FiCaSchedulerNode node) {
    Resource size = app.getPendingAsk(key, ResourceRequest.ANY).getPerAllocationResource();
    LeafQueueLimits limits =
        new LeafQueueLimits(scheduler, app.getCSLeafQueue(), node.getPartition());
    if (!app.getCSLeafQueue().getApplications().contains(app)) {
      return "Application is not activated yet";
    }
    if (app.isPlaceBlacklisted(node.getNodeName()) || app.isPlaceBlacklisted(node.getRackName())) {
      return ActivityDiagnosticConstant.NODE_IS_BLACKLISTED;
    }
    if (!app.getAppSchedulingInfo()
        .precheckNode(key, node, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY, Optional.empty())) {
      return ActivityDiagnosticConstant.NODE_DO_NOT_MATCH_PARTITION_OR_PLACEMENT_CONSTRAINTS;
    }
    if (!HardConstraints.isAllowed(app, key, node)) {
      return ActivityDiagnosticConstant.NODE_SKIPPED_BECAUSE_OF_RELAX_LOCALITY;
    }
    if (!limits.fits(size, node.getTotalResource())) {
      return ActivityDiagnosticConstant.NODE_TOTAL_RESOURCE_INSUFFICIENT_FOR_REQUEST;
    }
    if (!limits.fits(size, node.getUnallocatedResource())) {
      return ActivityDiagnosticConstant.NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE;
    }
    if (!limits.fits(size, limits.getHeadroom())) {
      return ActivityDiagnosticConstant.QUEUE_HIT_MAX_CAPACITY_LIMIT;
    }
    return limits.isWithinUserLimit(app.getUser())
        ? NODE_AVAILABLE_DIAGNOSTIC
        : ActivityDiagnosticConstant.QUEUE_HIT_USER_MAX_CAPACITY_LIMIT;
  }
}
