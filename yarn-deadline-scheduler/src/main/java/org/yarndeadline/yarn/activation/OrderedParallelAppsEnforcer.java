package org.yarndeadline.yarn.activation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSMaxRunningAppsEnforcer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Assigns a freed {@code max-parallel-apps} slot to the next job in the level 1 order.
 * CapacityScheduler offers the slot to pending jobs by age, so each job declines it while a
 * predecessor in its leaf queue is runnable. Called under CapacityScheduler's write lock.
 */
public final class OrderedParallelAppsEnforcer extends CSMaxRunningAppsEnforcer {
  private final Function<String, List<FiCaSchedulerApp>> pendingAttemptsLookup;
  private final Map<String, List<FiCaSchedulerApp>> pendingAttemptsCache = new HashMap<>();
  private boolean enforcingOrder;
  private boolean anyAccepted;
  private boolean anyDeclined;

  public OrderedParallelAppsEnforcer(
      CapacityScheduler scheduler, Function<String, List<FiCaSchedulerApp>> pendingAttemptsLookup) {
    super(scheduler);
    this.pendingAttemptsLookup = pendingAttemptsLookup;
  }

  /**
   * Removes a non-runnable or stopped attempt from the pending list, where CapacityScheduler adds
   * it on a priority change. It would otherwise be activated twice and remain permanently in its
   * queue's application count and AM usage. Call within the same write lock acquisition as the
   * change.
   */
  public static void onPriorityChanged(CapacityScheduler scheduler, ApplicationId applicationId) {
    SchedulerApplication<FiCaSchedulerApp> app =
        scheduler.getSchedulerApplications().get(applicationId);
    FiCaSchedulerApp attempt = app == null ? null : app.getCurrentAppAttempt();
    if (attempt != null && (!attempt.isRunnable() || attempt.isStopped())) {
      AbstractLeafQueue leaf = attempt.getCSLeafQueue();
      leaf.getWriteLock().lock();
      try {
        leaf.getPendingAppsOrderingPolicy().removeSchedulableEntity(attempt);
      } finally {
        leaf.getWriteLock().unlock();
      }
    }
  }

  @Override
  public void updateRunnabilityOnAppRemoval(FiCaSchedulerApp app) {
    runInOrder(() -> super.updateRunnabilityOnAppRemoval(app));
  }

  @Override
  public void updateRunnabilityOnReload() {
    runInOrder(super::updateRunnabilityOnReload);
  }

  @Override
  public boolean checkRunnabilityWithUpdate(FiCaSchedulerApp app) {
    if (!super.checkRunnabilityWithUpdate(app)) {
      return false;
    }
    if (enforcingOrder && hasRunnablePredecessor(app)) {
      app.setRunnable(false);
      anyDeclined = true;
      return false;
    }
    anyAccepted = true;
    return true;
  }

  /**
   * Repeats {@code updateRunnability} with the order enforced. A final pass without enforcement
   * leaves no slot unused.
   */
  private void runInOrder(Runnable updateRunnability) {
    enforcingOrder = true;
    try {
      do {
        anyAccepted = false;
        anyDeclined = false;
        updateRunnability.run();
      } while (anyAccepted && anyDeclined);
    } finally {
      enforcingOrder = false;
      pendingAttemptsCache.clear();
    }
    if (anyDeclined) {
      updateRunnability.run();
    }
  }

  private boolean hasRunnablePredecessor(FiCaSchedulerApp app) {
    String path = app.getCSLeafQueue().getQueuePath();
    for (FiCaSchedulerApp other :
        pendingAttemptsCache.computeIfAbsent(path, pendingAttemptsLookup)) {
      if (other.equals(app)) {
        return false;
      }
      if (!other.isRunnable() && !other.isStopped() && super.checkRunnabilityWithUpdate(other)) {
        other.setRunnable(false);
        return true;
      }
    }
    return false;
  }
}
