package org.yarndeadline.yarn.index;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.jspecify.annotations.Nullable;

/**
 * What one {@code allocate} call from an AM changed.
 *
 * @param otherChanges whether it also sent constraints, container updates or blacklist removals
 */
public record AllocateCall(
    List<ResourceRequest> asks, List<String> blacklisted, boolean otherChanges) {

  public static boolean hasOtherChanges(
      @Nullable List<SchedulingRequest> requests,
      @Nullable List<String> blacklistRemovals,
      ContainerUpdates updates) {
    return isNonEmpty(requests)
        || isNonEmpty(blacklistRemovals)
        || isNonEmpty(updates.getIncreaseRequests())
        || isNonEmpty(updates.getPromotionRequests());
  }

  private static boolean isNonEmpty(@Nullable List<?> list) {
    return list != null && !list.isEmpty();
  }
}
