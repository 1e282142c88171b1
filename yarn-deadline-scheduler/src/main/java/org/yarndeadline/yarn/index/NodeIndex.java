package org.yarndeadline.yarn.index;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.NodeSpeeds;
import org.yarndeadline.model.Fleet;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodePressure;
import org.yarndeadline.model.NodeSpeed;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.SchedulerSettings;

/** The nodes as last read by the round thread, by partition, host and rack. */
final class NodeIndex {
  /** Speeds are quantized in steps of this ratio, so that nodes fall into a few cost classes. */
  private static final double SPEED_STEP = Math.log(1.12);

  private static final double FAILURE_SCORE_STEP = 0.25;

  /** Large enough that a sampled node in the fastest 10% frees a container within seconds. */
  private static final int SAMPLED_NODES = 48;

  /** The rack that YARN assigns to every host missing from the topology. */
  private static final String UNKNOWN_RACK = "/default-rack";

  /** The nodes that carry one label. */
  final class PartitionNodes implements Fleet {
    final Set<NodeEntry> allNodes = new LinkedHashSet<>();
    private final Set<NodeEntry> availableNodes = new LinkedHashSet<>();
    private final NodeFailures failures = new NodeFailures();
    private @Nullable List<NodeEntry> sampled;

    /**
     * Returns the nodes with free capacity whose last heartbeat is at or after {@code
     * minHeartbeatMs}.
     */
    List<Node> getAvailableNodes(long minHeartbeatMs) {
      List<Node> nodes = new ArrayList<>(availableNodes.size());
      for (NodeEntry entry : availableNodes) {
        if (entry.lastHeartbeatMs >= minHeartbeatMs) {
          nodes.add(Objects.requireNonNull(entry.model));
        } else {
          entry.skippedForMissedHeartbeats = true;
        }
      }
      return nodes;
    }

    @Override
    public List<Node> nodes() {
      return getModelsByState(/* running= */ true);
    }

    @Override
    public List<Node> decommissioningNodes() {
      return getModelsByState(/* running= */ false);
    }

    private List<Node> getModelsByState(boolean running) {
      return allNodes.stream()
          .filter(entry -> entry.running == running)
          .map(entry -> Objects.requireNonNull(entry.model))
          .toList();
    }

    /** Fast path: the first node nearly always has a failure score of 0. */
    @Override
    public double leastTrouble() {
      for (NodeEntry entry : allNodes) {
        if (entry.running && Objects.requireNonNull(entry.model).trouble() == 0) {
          return 0;
        }
      }
      return Fleet.super.leastTrouble();
    }

    @Override
    public double nodeLifeMs(long nowMs) {
      return failures.estimateMeanTimeToFailureMs(allNodes.size(), nowMs);
    }

    @Override
    public List<Node> sample() {
      if (sampled == null) {
        List<NodeEntry> entries = List.copyOf(allNodes);
        int count = Math.min(SAMPLED_NODES, entries.size());
        sampled =
            IntStream.range(0, count)
                .mapToObj(index -> entries.get(index * entries.size() / count))
                .toList();
      }
      return getRunningModels(sampled);
    }

    @Override
    public List<Node> onHost(String host) {
      return getRunningModels(NodeIndex.this.getNodesOnHost(host));
    }

    private List<Node> getRunningModels(List<NodeEntry> entries) {
      List<Node> nodes = new ArrayList<>(entries.size());
      for (NodeEntry entry : entries) {
        if (entry.running && allNodes.contains(entry)) {
          nodes.add(Objects.requireNonNull(entry.model));
        }
      }
      return nodes;
    }
  }

  final ResourceClassifier classifier = new ResourceClassifier();
  private final NodeSpeeds speeds;
  private final Map<String, NodeEntry> byId = new HashMap<>();
  private final Map<String, List<NodeEntry>> byHost = new HashMap<>();
  private final Map<String, Integer> rackSizes = new HashMap<>();
  private final Map<String, PartitionNodes> partitions = new TreeMap<>();

  NodeIndex(NodeSpeeds speeds) {
    this.speeds = speeds;
    partitions.put(Partition.DEFAULT, new PartitionNodes());
  }

  @Nullable NodeEntry get(String id) {
    return byId.get(id);
  }

  List<NodeEntry> getNodesOnHost(String host) {
    return byHost.getOrDefault(host, List.of());
  }

  int size() {
    return byId.size();
  }

  /** Returns the partitions, the default partition first. */
  Map<String, PartitionNodes> getPartitions() {
    return partitions;
  }

  /**
   * Excludes the default rack, which accompanies requests for unknown hosts and carries no locality
   * information.
   */
  boolean isKnownRack(String name) {
    return rackSizes.containsKey(name) && !name.equals(UNKNOWN_RACK);
  }

  void readNode(
      NodeEntry entry,
      Resources minimumAllocation,
      ResourceTypes types,
      SchedulerSettings settings,
      long nowMs) {
    FiCaSchedulerNode node = entry.getNode();
    if (entry.partition == null) {
      add(entry);
    }
    String partition = node.getPartition();
    if (!partition.equals(entry.partition)) {
      removeFromPartition(entry);
      entry.partition = partition;
      PartitionNodes partitionNodes =
          partitions.computeIfAbsent(partition, name -> new PartitionNodes());
      partitionNodes.allNodes.add(entry);
      partitionNodes.sampled = null;
      partitionNodes.failures.onNodeAdded(nowMs);
    }
    entry.running = node.getRMNode().getState() == NodeState.RUNNING;
    entry.freeMb = node.getUnallocatedResource().getMemorySize();
    Node model =
        new Node(
            entry.id,
            node.getNodeName(),
            node.getRackName(),
            types.fromYarn(node.getTotalResource()),
            types.toAvailableResources(node.getUnallocatedResource()),
            types.fromYarn(node.getTotalKillableResources()),
            computeNodeSpeed(entry, settings, nowMs),
            Math.ceil(speeds.getFailureScore(entry.id, nowMs) / FAILURE_SCORE_STEP)
                * FAILURE_SCORE_STEP,
            settings.balanceLoad() ? entry.load.computePressure(node) : NodePressure.NONE);
    entry.model = model;

    Set<NodeEntry> availableNodes =
        Objects.requireNonNull(partitions.get(partition)).availableNodes;
    if (entry.running
        && (minimumAllocation.fitsIn(model.free()) || !model.reclaimable().isNone())) {
      availableNodes.add(entry);
    } else {
      availableNodes.remove(entry);
    }
  }

  void remove(NodeEntry entry) {
    if (byId.remove(entry.id, entry)) {
      if (entry.running) {
        Objects.requireNonNull(partitions.get(entry.partition))
            .failures
            .onNodeFailed(entry.lastHeartbeatMs);
      }
      removeFromPartition(entry);
      getNodesOnHost(entry.getNode().getNodeName()).remove(entry);
      byHost.remove(entry.getNode().getNodeName(), List.of());
      rackSizes.computeIfPresent(
          entry.getNode().getRackName(), (rack, size) -> size > 1 ? size - 1 : null);
      entry.partition = null;
      speeds.removeNode(entry.id);
    }
  }

  /** A reconnected node is a new entry with the same id. */
  private void add(NodeEntry entry) {
    NodeEntry previous = byId.get(entry.id);
    if (previous != null) {
      remove(previous);
    }
    byId.put(entry.id, entry);
    byHost.computeIfAbsent(entry.getNode().getNodeName(), name -> new ArrayList<>(1)).add(entry);
    rackSizes.merge(entry.getNode().getRackName(), 1, Integer::sum);
  }

  private void removeFromPartition(NodeEntry entry) {
    PartitionNodes partitionNodes =
        entry.partition == null ? null : partitions.get(entry.partition);
    if (partitionNodes != null) {
      partitionNodes.allNodes.remove(entry);
      partitionNodes.sampled = null;
      partitionNodes.availableNodes.remove(entry);
      if (partitionNodes.allNodes.isEmpty() && !Partition.DEFAULT.equals(entry.partition)) {
        partitions.remove(entry.partition);
      }
    }
  }

  private NodeSpeed computeNodeSpeed(NodeEntry entry, SchedulerSettings settings, long nowMs) {
    entry.speedAttributes.updateAttributes(entry.getNode());
    double declaredSpeed = entry.speedAttributes.getSpeed();
    double speed =
        settings.learnNodeSpeeds()
            ? speeds.getSpeed(entry.id, declaredSpeed, nowMs)
            : declaredSpeed;
    return new NodeSpeed(
        quantizeSpeed(speed),
        quantizeSpeed(entry.speedAttributes.getRelativeIoSpeed()),
        settings.balanceLoad() ? entry.load.getExternalCpuShare() : 0);
  }

  private static double quantizeSpeed(double speed) {
    return speed == 1 ? 1 : Math.exp(Math.rint(Math.log(speed) / SPEED_STEP) * SPEED_STEP);
  }
}
