package org.yarndeadline.yarn.index;

import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerAppUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks a request's hard constraints on a node: blacklists, strict locality and placement
 * constraints.
 */
public final class HardConstraints {
  private static final Logger LOG = LoggerFactory.getLogger(HardConstraints.class);

  private HardConstraints() {}

  /**
   * Returns whether the current request of {@code key} may run on {@code node}. The caller checks
   * the node's partition.
   */
  public static boolean isAllowed(
      FiCaSchedulerApp app, SchedulerRequestKey key, FiCaSchedulerNode node) {
    AppPlacementAllocator<FiCaSchedulerNode> allocator = app.getAppPlacementAllocator(key);
    return allocator != null
        && getAllowedCount(
                app,
                key,
                allocator.getPrimaryRequestedNodePartition(),
                allocator.getResourceRequests(),
                node)
            > 0;
  }

  /** Returns how many containers of {@code key} may be allocated on {@code node}. */
  static int getAllowedCount(
      FiCaSchedulerApp app,
      SchedulerRequestKey key,
      String partition,
      Map<String, ResourceRequest> requestsByName,
      FiCaSchedulerNode node) {
    if (SchedulerAppUtils.isPlaceBlacklisted(app, node, LOG)) {
      return 0;
    }
    if (key.getContainerToUpdate() != null) {
      return node.isValidContainer(key.getContainerToUpdate()) ? 1 : 0;
    }
    ResourceRequest anyRequest = requestsByName.get(ResourceRequest.ANY);
    if (anyRequest == null) {
      // A placement constraint. Each allocation can change its result, so a check is valid for one
      // container.
      SchedulingMode mode =
          node.getPartition().equals(partition)
              ? SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY
              : SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
      return app.getAppSchedulingInfo().precheckNode(key, node, mode, Optional.empty()) ? 1 : 0;
    }
    ResourceRequest rackRequest = requestsByName.get(node.getRackName());
    int rackCount = rackRequest == null ? 0 : Math.max(0, rackRequest.getNumContainers());
    if (rackRequest != null && rackCount > 0 && !rackRequest.getRelaxLocality()) {
      return Math.min(
          rackCount, RequestGroup.getContainerCount(requestsByName, node.getNodeName()));
    }
    return anyRequest.getRelaxLocality() ? Integer.MAX_VALUE : rackCount;
  }
}
