package org.yarndeadline.yarn.index;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.TaskGroup;

/** Reads one attempt's requests as demands and task groups. */
final class DemandReader {
  /**
   * Only this many request keys of a job are read, in order of priority and id. The rest wait until
   * these are satisfied.
   */
  static final int MAX_KEYS = 2_000;

  /**
   * The same limit for combinations of priority and size, each of which can require a separate
   * solver run.
   */
  private static final int MAX_DEMANDS = 128;

  /** Larger counts are clamped to this value, which prevents overflow in sums. */
  static final int MAX_TASKS_PER_KEY = 1_000_000;

  /** Bounds the scan, because satisfied placement constraints remain in the list of keys. */
  private static final int MAX_KEYS_SCANNED = 100_000;

  /**
   * If none of a key's first resource requests names a known node, it is treated as having no local
   * data.
   */
  private static final int MAX_REQUESTS_SCANNED = 256;

  /**
   * A replica set, its racks and {@code *}. A key with more resource requests is assumed unique and
   * is not merged.
   */
  private static final int MAX_REQUESTS_MERGED = 12;

  private static final int RETRIED_MAP_PRIORITY = 5;
  private static final int REDUCE_PRIORITY = 10;
  private static final int MAP_PRIORITY = 20;

  /** Requests with an equal key form one demand. */
  private record DemandKey(int priority, Role role, Resource size, String partition) {}

  private static final class TaskGroupBuilder {
    final RequestGroup requestGroup;
    final Map<String, ResourceRequest> requestsByName;
    int taskCount;
    int unacknowledgedCount;

    TaskGroupBuilder(RequestGroup requestGroup, Map<String, ResourceRequest> requestsByName) {
      this.requestGroup = requestGroup;
      this.requestsByName = requestsByName;
    }
  }

  private final JobEntry job;
  private final FiCaSchedulerApp app;
  private final NodeIndex nodes;
  private final Map<DemandKey, Map<Object, TaskGroupBuilder>> buildersByDemand =
      new LinkedHashMap<>();
  private final List<RequestGroup> requestGroups = new ArrayList<>();
  private int keyCount;

  DemandReader(JobEntry job, FiCaSchedulerApp app, NodeIndex nodes) {
    this.job = job;
    this.app = app;
    this.nodes = nodes;
  }

  /** Returns the request groups, indexed by task group id. Valid after {@link #readDemands}. */
  List<RequestGroup> getRequestGroups() {
    return requestGroups;
  }

  /** Returns the number of keys with pending containers. Valid after {@link #readDemands}. */
  int getKeyCount() {
    return keyCount;
  }

  /**
   * Returns the demands by request priority, except that reduces follow maps: a reduce that starts
   * while maps are pending occupies a container idly.
   */
  List<Demand> readDemands(ResourceTypes types, boolean amNonExclusiveAllowed, long nowMs) {
    boolean isAmRequest = app.isWaitingForAMContainer();

    int scannedCount = 0;
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      keyCount += addKey(key, isAmRequest, nowMs) ? 1 : 0;
      if (keyCount == MAX_KEYS
          || buildersByDemand.size() == MAX_DEMANDS
          || ++scannedCount == MAX_KEYS_SCANNED) {
        break;
      }
    }
    List<Demand> demands = new ArrayList<>(buildersByDemand.size());
    buildersByDemand.forEach((demandKey, builders) -> {
      List<TaskGroup> groups = new ArrayList<>(builders.size());
      int taskCount = 0;
      for (TaskGroupBuilder builder : builders.values()) {
        groups.add(buildTaskGroup(builder, demandKey));
        taskCount += builder.taskCount;
      }
      demands.add(
          new Demand(
              getPhase(job.getSpec().framework(), demandKey.priority()),
              demandKey.role(),
              types.fromYarn(demandKey.size()),
              nodes.classifier.classify(job.getSpec(), demandKey.role(), demandKey.size()),
              demandKey.partition(),
              demandKey.role() != Role.MASTER || amNonExclusiveAllowed,
              taskCount,
              groups));
    });
    demands.sort(Comparator.comparing(demand -> demand.role() == Role.REDUCE));
    return demands;
  }

  static int getPhase(Framework framework, int priority) {
    return framework == Framework.MAPREDUCE && priority == RETRIED_MAP_PRIORITY
        ? MAP_PRIORITY
        : priority;
  }

  static boolean isRetryRequest(Framework framework, ResourceRequest ask) {
    return framework == Framework.MAPREDUCE
        && ask.getPriority().getPriority() == RETRIED_MAP_PRIORITY
        && ask.getNumContainers() > 0;
  }

  static Role getRole(Framework framework, SchedulerRequestKey key, boolean isAmRequest) {
    if (key.getContainerToUpdate() != null) {
      return Role.GROWTH;
    }
    if (isAmRequest) {
      return Role.MASTER;
    }
    return framework == Framework.MAPREDUCE && key.getPriority().getPriority() == REDUCE_PRIORITY
        ? Role.REDUCE
        : Role.WORKER;
  }

  private boolean addKey(SchedulerRequestKey key, boolean isAmRequest, long nowMs) {
    AppPlacementAllocator<FiCaSchedulerNode> allocator = app.getAppPlacementAllocator(key);
    if (allocator == null) {
      return false;
    }
    PendingAsk pending = allocator.getPendingAsk(ResourceRequest.ANY);
    int taskCount =
        Math.min(MAX_TASKS_PER_KEY, pending.getCount() - job.unacknowledged.getSurplus(key, nowMs));
    if (taskCount <= 0) {
      return false;
    }
    DemandKey demandKey =
        new DemandKey(
            key.getPriority().getPriority(),
            getRole(job.getSpec().framework(), key, isAmRequest),
            pending.getPerAllocationResource(),
            allocator.getPrimaryRequestedNodePartition());
    Map<String, ResourceRequest> requestsByName = allocator.getResourceRequests();
    TaskGroupBuilder builder =
        buildersByDemand
            .computeIfAbsent(demandKey, unused -> new LinkedHashMap<>())
            .computeIfAbsent(
                computeGroupingKey(key, requestsByName, pending.getCount()),
                unused ->
                    new TaskGroupBuilder(
                        new RequestGroup(app, job, nodes, demandKey.size(), demandKey.partition()),
                        requestsByName));
    builder.requestGroup.addKey(key, requestsByName);
    builder.taskCount += taskCount;
    builder.unacknowledgedCount += job.unacknowledged.getUnacknowledgedCount(key);
    return true;
  }

  /**
   * Returns a value that is equal for keys whose containers are interchangeable, or {@code key}
   * itself if it cannot be merged.
   */
  private static Object computeGroupingKey(
      SchedulerRequestKey key, Map<String, ResourceRequest> requestsByName, int taskCount) {
    if (key.getAllocationRequestId() <= 0
        || key.getContainerToUpdate() != null
        || requestsByName.isEmpty()
        || requestsByName.size() > MAX_REQUESTS_MERGED) {
      return key;
    }
    Map<String, Boolean> relaxLocalityByName = new HashMap<>();
    for (Map.Entry<String, ResourceRequest> entry : requestsByName.entrySet()) {
      if (entry.getValue().getNumContainers() != taskCount) {
        return key;
      }
      relaxLocalityByName.put(entry.getKey(), entry.getValue().getRelaxLocality());
    }
    return List.of(taskCount, relaxLocalityByName);
  }

  private TaskGroup buildTaskGroup(TaskGroupBuilder builder, DemandKey demandKey) {
    Locality bestLocality = Locality.ANY;
    Locality worstLocality = Locality.ANY;
    ResourceRequest anyRequest = builder.requestsByName.get(ResourceRequest.ANY);
    if (demandKey.role() == Role.GROWTH || (anyRequest != null && !anyRequest.getRelaxLocality())) {
      worstLocality = Locality.RACK;
    }
    int scannedCount = 0;
    for (Map.Entry<String, ResourceRequest> entry : builder.requestsByName.entrySet()) {
      if (entry.getValue().getNumContainers() > 0) {
        if (!nodes.getNodesOnHost(entry.getKey()).isEmpty()) {
          bestLocality = Locality.NODE;
        } else if (bestLocality == Locality.ANY && nodes.isKnownRack(entry.getKey())) {
          bestLocality = Locality.RACK;
        }
      }
      if (bestLocality == Locality.NODE || ++scannedCount == MAX_REQUESTS_SCANNED) {
        break;
      }
    }
    boolean restricted =
        job.hasHardConstraints() || anyRequest == null || worstLocality != Locality.ANY;
    requestGroups.add(builder.requestGroup);
    return new TaskGroup(
        requestGroups.size() - 1,
        builder.taskCount,
        builder.requestGroup,
        bestLocality,
        worstLocality,
        restricted,
        builder.unacknowledgedCount);
  }
}
