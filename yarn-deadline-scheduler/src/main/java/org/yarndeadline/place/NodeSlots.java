package org.yarndeadline.place;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.mcf.Problem;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;
import org.yarndeadline.preschedule.OpenNodes;

/** The nodes with their free slots for one container size, indexed as in the solver's problem. */
final class NodeSlots {
  /** The load cost of a container on an otherwise full node: a tenth of a half-minute task. */
  static final double FULL_NODE_COST_MS = 3_000;

  /** The minimum number of slots per node that each have a distinct cost. */
  private static final int MIN_EXACT_COST_SLOTS = 4;

  final OpenNodes openNodes;
  final List<Problem.Node> nodes;
  final List<SpeedClass> speedClasses = new ArrayList<>();
  final List<String> racks = new ArrayList<>();

  /** The number of nodes in the partition, including full ones. */
  final int nodeCount;

  /** The indexes of the nodes that have a free slot. */
  final int[] usableNodes;

  private final int[] hostHashes;
  private final IdentityHashMap<FutureSlots.Slot, Integer> futureSlotIndexes =
      new IdentityHashMap<>(4);

  /**
   * Twice the mean number of tasks per node. Further slots share costs in buckets of doubling size,
   * to reduce the arc count.
   */
  private final int exactCostSlots;

  private int usableCursor;
  private int rackCursor;

  private final int[] occupiedSlots;
  private final int[] totalSlots;

  NodeSlots(
      OpenNodes openNodes, Resources[] available, Resources size, long taskCount, int nodeCount) {
    this.openNodes = openNodes;
    this.nodeCount = nodeCount;
    hostHashes = new int[available.length];
    Map<String, Integer> rackIndexes = new HashMap<>();
    nodes = new ArrayList<>(available.length);
    occupiedSlots = new int[available.length];
    totalSlots = new int[available.length];
    int[] usableBuffer = new int[available.length];
    int usableCount = 0;
    Map<SpeedClass, Integer> classIndexes = new HashMap<>();
    Problem.Node fullNode = new Problem.Node(0, 0, 0);
    for (int index = 0; index < available.length; index++) {
      int slotCount = size.countIn(available[index]);
      if (slotCount == 0) {
        nodes.add(fullNode);
        continue;
      }
      Node node = openNodes.get(index);
      SpeedClass speedClass = SpeedClass.of(node);
      int classIndex = classIndexes.computeIfAbsent(speedClass, unused -> speedClasses.size());
      if (classIndex == speedClasses.size()) {
        speedClasses.add(speedClass);
      }
      int rack = rackIndexes.computeIfAbsent(node.rack(), unused -> racks.size());
      if (rack == racks.size()) {
        racks.add(node.rack());
      }
      hostHashes[index] = node.host().hashCode();
      nodes.add(new Problem.Node(rack, classIndex, slotCount));
      totalSlots[index] = Math.max(slotCount, size.countIn(node.total()));
      occupiedSlots[index] = totalSlots[index] - slotCount;
      usableBuffer[usableCount++] = index;
    }
    usableNodes = Arrays.copyOf(usableBuffer, usableCount);
    exactCostSlots = (int) Math.max(MIN_EXACT_COST_SLOTS, 2 * taskCount / Math.max(1, usableCount));
  }

  /**
   * Returns the next usable node in round-robin order, so that searches that stop early do not all
   * find the same nodes.
   */
  int nextUsableNode() {
    usableCursor = usableCursor == usableNodes.length ? 0 : usableCursor;
    return usableNodes[usableCursor++];
  }

  /** Returns the next rack index in round-robin order. */
  int nextRack() {
    rackCursor %= racks.size();
    return rackCursor++;
  }

  /**
   * Returns the node index of the future {@code slot}. Its rack and speed class are used by no
   * group, so only direct arcs reach it.
   */
  int getOrAddFutureNode(FutureSlots.Slot slot) {
    return futureSlotIndexes.computeIfAbsent(
        slot,
        unused -> {
          nodes.add(new Problem.Node(racks.size(), speedClasses.size(), 1));
          return nodes.size() - 1;
        });
  }

  boolean isFuture(int node) {
    return node >= openNodes.size();
  }

  int getHostHash(int node) {
    return hostHashes[node];
  }

  SpeedClass getSpeedClass(int node) {
    return speedClasses.get(getSpeedClassIndex(node));
  }

  int getSpeedClassIndex(int node) {
    return nodes.get(node).speedClass();
  }

  boolean hasSlot(int node) {
    return nodes.get(node).slotCount() > 0;
  }

  /** Containers share a node's disks and caches, so each further one costs more. */
  double computeLoadCostMs(int node, int placedCount) {
    if (isFuture(node)) {
      return FULL_NODE_COST_MS;
    }
    int bucketStart =
        placedCount <= exactCostSlots
            ? placedCount
            : exactCostSlots * Integer.highestOneBit(placedCount / exactCostSlots);
    return FULL_NODE_COST_MS * (occupiedSlots[node] + bucketStart) / totalSlots[node];
  }
}
