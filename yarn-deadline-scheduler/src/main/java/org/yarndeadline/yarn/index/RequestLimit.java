package org.yarndeadline.yarn.index;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * Validates one job's requests, because CapacityScheduler's resource accounting accepts whatever an
 * AM sends.
 */
final class RequestLimit {
  /**
   * The maximum number of resource requests, constraints and blacklist entries stored per job: some
   * hundreds of MB. A MapReduce job on 10,000 nodes needs about 20,000.
   */
  static final int MAX_ENTRIES = 1_000_000;

  /**
   * Incremented by every entry sent. YARN's stored entries are counted only when this exceeds the
   * limit.
   */
  private final AtomicLong entryCountUpperBound = new AtomicLong();

  /**
   * Checks the entry limit, and sets negative container counts in {@code asks} to zero, because
   * CapacityScheduler would subtract them permanently from the queue's pending resources.
   *
   * @param otherEntryCount the number of constraints and blacklist entries in the call
   * @throws YarnRuntimeException if the call would exceed {@code MAX_ENTRIES}
   */
  void validateRequests(
      AppSchedulingInfo schedulingInfo, List<ResourceRequest> asks, int otherEntryCount) {
    for (ResourceRequest ask : asks) {
      if (ask.getNumContainers() < 0) {
        ask.setNumContainers(0);
      }
    }
    int sentCount = asks.size() + otherEntryCount;
    if (sentCount == 0 || entryCountUpperBound.addAndGet(sentCount) <= MAX_ENTRIES) {
      return;
    }
    long entryCount =
        otherEntryCount
            + asks.stream().filter(ask -> isNew(ask, schedulingInfo)).count()
            + schedulingInfo.getAllResourceRequests().size()
            + schedulingInfo.getAllSchedulingRequests().size()
            + schedulingInfo.getBlackListCopy().size();
    entryCountUpperBound.set(entryCount);
    if (entryCount > MAX_ENTRIES) {
      // The subclass that CapacityScheduler throws for an invalid request has a different name in
      // Hadoop 3.4.
      throw new YarnRuntimeException(
          "%s would have %d request rows, constraints and blacklisted places. The limit is %d."
              .formatted(schedulingInfo.getApplicationId(), entryCount, MAX_ENTRIES));
    }
  }

  private static boolean isNew(ResourceRequest ask, AppSchedulingInfo schedulingInfo) {
    AppPlacementAllocator<?> allocator =
        schedulingInfo.getAppPlacementAllocator(SchedulerRequestKey.create(ask));
    return allocator == null || !allocator.getResourceRequests().containsKey(ask.getResourceName());
  }
}
