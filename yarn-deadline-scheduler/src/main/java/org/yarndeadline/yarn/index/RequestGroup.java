package org.yarndeadline.yarn.index;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.DataLocation;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;

/**
 * The resource requests of one task group. Reads YARN's live counts, because copying a job's host
 * requests after each allocation would cost more than the allocation. Planning and commit both
 * check hard constraints with {@link HardConstraints}.
 */
public final class RequestGroup implements DataLocation {
  private final FiCaSchedulerApp app;
  private final UnacknowledgedAllocations unacknowledged;
  private final ResourceNameFilter resourceNames;
  private final NodeIndex nodes;
  private final Resource size;
  private final String partition;
  private final List<SchedulerRequestKey> keys = new ArrayList<>(1);
  private final List<Map<String, ResourceRequest>> requestsByKey = new ArrayList<>(1);
  private int nextKeyIndex;

  RequestGroup(
      FiCaSchedulerApp app, JobEntry job, NodeIndex nodes, Resource size, String partition) {
    this.app = app;
    unacknowledged = job.unacknowledged;
    resourceNames = job.resourceNames;
    this.nodes = nodes;
    this.size = size;
    this.partition = partition;
  }

  /**
   * Adds a key. Keys after the first have the same resource names, each with the key's full task
   * count.
   */
  void addKey(SchedulerRequestKey key, Map<String, ResourceRequest> requestsByName) {
    keys.add(key);
    requestsByKey.add(requestsByName);
  }

  public FiCaSchedulerApp getApp() {
    return app;
  }

  public Resource getSize() {
    return size;
  }

  @Override
  public Collection<String> places() {
    return requestsByKey.get(0).keySet();
  }

  @Override
  public int tasksAt(String resourceName) {
    return multiplyByKeyCount(getContainerCount(requestsByKey.get(0), resourceName));
  }

  @Override
  public boolean mayName(int nameHash) {
    return resourceNames.mayContain(nameHash);
  }

  @Override
  public void forEachPlace(ObjIntConsumer<String> visitor) {
    requestsByKey
        .get(0)
        .forEach((resourceName, request) -> {
          if (request.getNumContainers() > 0) {
            visitor.accept(resourceName, multiplyByKeyCount(request.getNumContainers()));
          }
        });
  }

  @Override
  public int allowedOn(Node node) {
    NodeEntry entry = nodes.get(node.id());
    long countPerKey =
        entry == null
            ? 0
            : HardConstraints.getAllowedCount(
                app, keys.get(0), partition, requestsByKey.get(0), entry.getNode());
    return multiplyByKeyCount(countPerKey);
  }

  private int multiplyByKeyCount(long countPerKey) {
    return (int) Math.min(Integer.MAX_VALUE, countPerKey * keys.size());
  }

  /** Returns the first key that still needs a container, or null. */
  public @Nullable SchedulerRequestKey findNextPendingKey(long nowMs) {
    for (; nextKeyIndex < keys.size(); nextKeyIndex++) {
      SchedulerRequestKey key = keys.get(nextKeyIndex);
      if (app.getOutstandingAsksCount(key) > unacknowledged.getSurplus(key, nowMs)) {
        return key;
      }
    }
    return null;
  }

  /** Returns whether the AM still requests this size and partition under {@code key}. */
  public boolean isUnchanged(SchedulerRequestKey key) {
    AppPlacementAllocator<FiCaSchedulerNode> allocator = app.getAppPlacementAllocator(key);
    return allocator != null
        && allocator.getPrimaryRequestedNodePartition().equals(partition)
        && allocator.getPendingAsk(ResourceRequest.ANY).getPerAllocationResource().equals(size);
  }

  /**
   * Returns the best locality that CapacityScheduler accepts on {@code node}, which requires a
   * positive count at each enclosing level.
   */
  public Locality getLocality(SchedulerRequestKey key, FiCaSchedulerNode node) {
    Map<String, ResourceRequest> current = getCurrentRequests(key);
    if (getContainerCount(current, node.getRackName()) == 0) {
      return Locality.ANY;
    }
    return getContainerCount(current, node.getNodeName()) > 0 ? Locality.NODE : Locality.RACK;
  }

  private Map<String, ResourceRequest> getCurrentRequests(SchedulerRequestKey key) {
    AppPlacementAllocator<FiCaSchedulerNode> allocator = app.getAppPlacementAllocator(key);
    return allocator == null ? Map.of() : allocator.getResourceRequests();
  }

  static int getContainerCount(Map<String, ResourceRequest> requestsByName, String resourceName) {
    ResourceRequest request = requestsByName.get(resourceName);
    return request == null ? 0 : Math.max(0, request.getNumContainers());
  }
}
