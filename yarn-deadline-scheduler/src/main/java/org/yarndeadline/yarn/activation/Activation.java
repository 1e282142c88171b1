package org.yarndeadline.yarn.activation;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.yarn.compat.DelegateCall;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.index.RaisedPriority;
import org.yarndeadline.yarn.preemption.VictimOrder;

/**
 * Activates pending applications in the level 1 order. CapacityScheduler activates by priority,
 * then by age, inside several of its own methods. For the duration of each such call, the first
 * pending attempts get raised priorities that encode the level 1 order.
 */
public final class Activation {
  /**
   * One event rarely frees enough of the AM limit for more applications. Any others are activated
   * in CapacityScheduler's order.
   */
  private static final int MAX_REORDERED = 64;

  private record PendingApplications(LeafOrder order, List<ApplicationId> jobs) {}

  private final SchedulerAccess access;
  private final ClusterIndex index;
  private final Map<String, PendingApplications> pendingByLeaf = new ConcurrentHashMap<>();
  private final AmLimits amLimits;
  public final DeferredAttempts deferredAttempts;

  public Activation(SchedulerAccess access, ClusterIndex index) {
    this.access = access;
    this.index = index;
    amLimits = new AmLimits(access.scheduler());
    deferredAttempts = new DeferredAttempts(access, index);
    access
        .scheduler()
        .setMaxRunningAppsEnforcer(
            new OrderedParallelAppsEnforcer(access.scheduler(), this::getPendingAttempts));
  }

  /**
   * Stores a round's {@code orders}. For each leaf queue whose order changed, also updates the AM
   * limit and the preemption victim order.
   */
  public void updateOrders(Map<String, LeafOrder> orders) {
    pendingByLeaf.keySet().retainAll(orders.keySet());
    amLimits.retainQueues(orders.keySet());
    orders.forEach((path, order) -> {
      PendingApplications previous = pendingByLeaf.get(path);
      if (previous == null || !previous.order().isSameAs(order)) {
        pendingByLeaf.put(
            path, new PendingApplications(order, findFirstInactiveApplications(order)));
        if (access.scheduler().getQueue(path) instanceof AbstractLeafQueue leaf) {
          amLimits.updateIfChanged(leaf, update -> runInQueues(Set.of(path), update::run));
          if (!leaf.getPreemptionDisabled()
              && !index.getSettings().usesCapacitySchedulerOrder(path)) {
            // A concurrent refresh may be switching to watch mode.
            access.runWithWriteLock(() -> {
              if (!index.getSettings().isWatchMode()) {
                VictimOrder.applyOrder(leaf, order);
              }
            });
          }
        }
      }
    });
  }

  /**
   * Runs {@code call}, which may activate applications only in the leaf queue of {@code
   * applicationId}.
   */
  public void runInJobQueue(ApplicationId applicationId, Runnable call) {
    SchedulerApplication<?> app = access.scheduler().getSchedulerApplications().get(applicationId);
    runInQueues(
        app != null && app.getQueue() instanceof CSQueue queue
            ? Set.of(queue.getQueuePath())
            : Set.of(),
        call::run);
  }

  public <E extends Exception> void runInAllQueues(DelegateCall<E> call) throws E {
    runInQueues(pendingByLeaf.keySet(), call);
  }

  private <E extends Exception> void runInQueues(Set<String> paths, DelegateCall<E> call) throws E {
    List<FiCaSchedulerApp> raisedAttempts = new ArrayList<>();
    access.writeLock().lock();
    try {
      try {
        for (String path : paths) {
          List<FiCaSchedulerApp> waiting = getPendingAttempts(path);
          if (!waiting.isEmpty()
              && access.scheduler().getQueue(path) instanceof AbstractLeafQueue leaf) {
            raisePriorities(leaf, waiting, raisedAttempts);
          }
        }
        call.run();
      } finally {
        raisedAttempts.forEach(app -> setPriority(app, RaisedPriority.unwrap(app.getPriority())));
        index.onActivationChanged();
      }
    } finally {
      access.writeLock().unlock();
    }
  }

  /**
   * Returns the attempts that were inactive when the leaf queue was last ordered, in that order.
   */
  private List<FiCaSchedulerApp> getPendingAttempts(String path) {
    PendingApplications waiting =
        index.getSettings().isWatchMode() ? null : pendingByLeaf.get(path);
    List<FiCaSchedulerApp> attempts = new ArrayList<>();
    for (ApplicationId id : waiting == null ? List.<ApplicationId>of() : waiting.jobs()) {
      SchedulerApplication<FiCaSchedulerApp> app =
          access.scheduler().getSchedulerApplications().get(id);
      if (app != null && app.getCurrentAppAttempt() != null) {
        attempts.add(app.getCurrentAppAttempt());
      }
    }
    return attempts;
  }

  /**
   * Raises the priorities of {@code orderedAttempts}. CapacityScheduler's first pending attempts
   * are included, so that a new job of higher priority is not skipped.
   */
  private void raisePriorities(
      AbstractLeafQueue leaf,
      List<FiCaSchedulerApp> orderedAttempts,
      List<FiCaSchedulerApp> raisedAttempts) {
    Collection<FiCaSchedulerApp> pending = leaf.getPendingApplications();
    Set<FiCaSchedulerApp> selected = new LinkedHashSet<>();
    orderedAttempts.stream().filter(pending::contains).forEach(selected::add);
    pending.stream().limit(MAX_REORDERED).forEach(selected::add);
    List<FiCaSchedulerApp> sortedAttempts = new ArrayList<>(selected);
    sortedAttempts.sort(
        Comparator.comparing(
            FiCaSchedulerApp::getPriority, Comparator.nullsLast(Comparator.naturalOrder())));
    int priorityValue = Integer.MAX_VALUE / 2;
    for (FiCaSchedulerApp app : sortedAttempts) {
      raisedAttempts.add(app);
      setPriority(app, new RaisedPriority(priorityValue--, app.getPriority()));
    }
  }

  /**
   * Priority is a sort key, so the attempt is removed from its ordering policy during the change.
   */
  private static void setPriority(FiCaSchedulerApp app, @Nullable Priority priority) {
    AbstractLeafQueue leaf = app.getCSLeafQueue();
    leaf.getWriteLock().lock();
    try {
      for (OrderingPolicy<FiCaSchedulerApp> policy :
          List.of(leaf.getPendingAppsOrderingPolicy(), leaf.getOrderingPolicy())) {
        if (policy.removeSchedulableEntity(app)) {
          app.setPriority(priority);
          policy.addSchedulableEntity(app);
          return;
        }
      }
      app.setPriority(priority);
    } finally {
      leaf.getWriteLock().unlock();
    }
  }

  private List<ApplicationId> findFirstInactiveApplications(LeafOrder order) {
    List<ApplicationId> waiting = new ArrayList<>();
    for (Claim claim : order.claims()) {
      JobEntry entry =
          claim.job().stage() == Job.Stage.INACTIVE ? index.getJob(claim.job().id()) : null;
      if (entry != null && claim.standing() != Standing.STOCK && waiting.size() < MAX_REORDERED) {
        waiting.add(entry.getId());
      }
    }
    return waiting;
  }
}
