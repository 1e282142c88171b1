package org.yarndeadline.yarn.report;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.yarndeadline.forecast.WaitReason;
import org.yarndeadline.forecast.WaitStatus;
import org.yarndeadline.model.Job;

/**
 * Determines which CapacityScheduler limit keeps an application inactive. Results are cached, so an
 * instance is valid for one forecast.
 */
final class ActivationLimitResolver {
  /** Applications with an equal key have the same wait reason. */
  private record CacheKey(
      String queue, String user, String partition, Resource size, boolean runnable) {}

  private final CapacityScheduler scheduler;
  private final Map<CacheKey, WaitStatus> cache = new HashMap<>();

  ActivationLimitResolver(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  WaitStatus findWaitReason(ApplicationId id, Job job) {
    SchedulerApplication<FiCaSchedulerApp> application =
        scheduler.getSchedulerApplications().get(id);
    FiCaSchedulerApp app = application == null ? null : application.getCurrentAppAttempt();
    if (app == null || app.isStopped()) {
      return WaitStatus.of(WaitReason.ACTIVATION, job.queue());
    }
    String partition = app.getAppAMNodePartitionName();
    return cache.computeIfAbsent(
        new CacheKey(
            job.queue(), job.user(), partition, app.getAMResource(partition), app.isRunnable()),
        key ->
            key.runnable()
                ? findAmLimitWait(key, app.getCSLeafQueue())
                : findParallelAppsWait(key, app.getCSLeafQueue()));
  }

  /** Returns the unit of a {@link Wait} on the resource with index {@code type}. */
  static String getResourceUnit(int type) {
    return type == 0 ? WaitStatus.MB : ResourceUtils.getResourceTypesArray()[type].getName();
  }

  private WaitStatus findAmLimitWait(CacheKey key, AbstractLeafQueue leaf) {
    Resource used = leaf.getQueueResourceUsage().getAMUsed(key.partition());
    Resource limit = leaf.getAMResourceLimitPerPartition(key.partition());
    if (!fits(key.size(), used, limit)) {
      return createLimitWait(WaitReason.QUEUE_AM_LIMIT, key.queue(), used, limit, key.size());
    }
    UsersManager.User user = leaf.getUser(key.user());
    if (user != null) {
      used = user.getConsumedAMResources(key.partition());
      limit = leaf.getUserAMResourceLimitPerPartition(key.partition(), key.user());
      if (!fits(key.size(), used, limit)) {
        return createLimitWait(WaitReason.USER_AM_LIMIT, key.user(), used, limit, key.size());
      }
    }
    return WaitStatus.of(WaitReason.ACTIVATION, key.queue());
  }

  private WaitStatus findParallelAppsWait(CacheKey key, AbstractLeafQueue leaf) {
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      QueueMetrics metrics = queue.getMetrics();
      int limit = queue.getMaxParallelApps();
      if (metrics.getAppsRunning() + metrics.getAppsPending() > limit) {
        return new WaitStatus(
            WaitReason.PARALLEL_APPS, "queue " + queue.getQueuePath(), "jobs", limit, limit, 1);
      }
    }
    int limit = scheduler.getConfiguration().getMaxParallelAppsForUser(key.user());
    return new WaitStatus(WaitReason.PARALLEL_APPS, "user " + key.user(), "jobs", limit, limit, 1);
  }

  private boolean fits(Resource size, Resource used, Resource limit) {
    return scheduler.getResourceCalculator().fitsIn(Resources.add(used, size), limit);
  }

  private static WaitStatus createLimitWait(
      WaitReason reason, String subject, Resource used, Resource limit, Resource size) {
    int type = 0;
    while (type + 1 < size.getResources().length
        && getResourceValue(used, type) + getResourceValue(size, type)
            <= getResourceValue(limit, type)) {
      type++;
    }
    return new WaitStatus(
        reason,
        subject,
        getResourceUnit(type),
        getResourceValue(used, type),
        getResourceValue(limit, type),
        getResourceValue(size, type));
  }

  private static long getResourceValue(Resource resource, int type) {
    return resource.getResourceInformation(type).getValue();
  }
}
