package org.yarndeadline.preschedule;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;

/**
 * A trial packing of one partition's available resources. It proves that all level 1 offers can be
 * placed together; level 2 then selects better nodes.
 */
final class FreeResources {
  static final int NONE = -1;

  final OpenNodes nodes;
  private final Resources minimumAllocation;
  private final Resources[] remaining;
  private final Resources[] availableForPlacement;
  private final Map<Integer, Resources> reclaimable = new TreeMap<>();

  /**
   * By container size: the index below which no node fits it. Available resources only decrease, so
   * each cursor visits a node once.
   */
  private final Map<Resources, int[]> cursors = new HashMap<>();

  private int usableNodeCount;
  private @Nullable Resources totalRemaining;

  FreeResources(List<Node> openNodes, Resources minimumAllocation) {
    this.minimumAllocation = minimumAllocation;
    nodes = new OpenNodes(openNodes);
    remaining = new Resources[nodes.size()];
    for (int nodeIndex = 0; nodeIndex < remaining.length; nodeIndex++) {
      remaining[nodeIndex] = nodes.get(nodeIndex).free();
      usableNodeCount += minimumAllocation.fitsIn(remaining[nodeIndex]) ? 1 : 0;
      if (!nodes.get(nodeIndex).reclaimable().isNone()) {
        reclaimable.put(nodeIndex, nodes.get(nodeIndex).reclaimable());
      }
    }
    availableForPlacement = remaining.clone();
  }

  boolean isExhausted() {
    return usableNodeCount == 0 && reclaimable.isEmpty();
  }

  Resources getRemaining(int nodeIndex) {
    return remaining[nodeIndex];
  }

  /**
   * Returns the sum over all nodes. Computed on the first call and updated incrementally
   * afterwards.
   */
  Resources getTotalRemaining() {
    if (totalRemaining == null) {
      totalRemaining = Arrays.stream(remaining).reduce(minimumAllocation.none(), Resources::plus);
    }
    return totalRemaining;
  }

  List<Resources> getAvailableForPlacement() {
    return Arrays.asList(availableForPlacement);
  }

  /** Returns the index of the fullest node that fits {@code size}, or {@link #NONE}. */
  int findFirstFit(Resources size) {
    int[] cursor = cursors.computeIfAbsent(size, unused -> new int[1]);
    while (cursor[0] < remaining.length && !size.fitsIn(remaining[cursor[0]])) {
      cursor[0]++;
    }
    return cursor[0] < remaining.length ? cursor[0] : NONE;
  }

  /** Returns how many containers of {@code size} fit in the remaining resources. */
  long countFitting(Resources size) {
    long count = 0;
    for (Resources available : remaining) {
      count += size.countIn(available);
    }
    return count;
  }

  boolean fitsAnyEmptyNode(Resources size) {
    for (int nodeIndex = remaining.length - 1; nodeIndex >= 0; nodeIndex--) {
      if (size.fitsIn(nodes.get(nodeIndex).total())) {
        return true;
      }
    }
    return false;
  }

  void consume(int nodeIndex, Resources size) {
    if (totalRemaining != null) {
      totalRemaining = totalRemaining.minus(size.cappedAt(remaining[nodeIndex]));
    }
    usableNodeCount -= minimumAllocation.fitsIn(remaining[nodeIndex]) ? 1 : 0;
    remaining[nodeIndex] = remaining[nodeIndex].minus(size);
    usableNodeCount += minimumAllocation.fitsIn(remaining[nodeIndex]) ? 1 : 0;
  }

  /** Consumes {@code size} on the node at {@code nodeIndex} and makes it unavailable to level 2. */
  void reserveOnNode(int nodeIndex, Resources size) {
    availableForPlacement[nodeIndex] =
        availableForPlacement[nodeIndex].minus(size.cappedAt(remaining[nodeIndex]));
    consume(nodeIndex, size);
  }

  /**
   * Reserves {@code size} on a node where it fits once the containers marked for preemption are
   * killed. Returns the node index, or {@link #NONE}.
   */
  int reserveReclaimable(Resources size, Predicate<Node> allowed) {
    for (Map.Entry<Integer, Resources> marked : reclaimable.entrySet()) {
      int nodeIndex = marked.getKey();
      if (size.fitsIn(remaining[nodeIndex].plus(marked.getValue()))
          && allowed.test(nodes.get(nodeIndex))) {
        marked.setValue(marked.getValue().minus(size.minus(remaining[nodeIndex])));
        reserveOnNode(nodeIndex, size);
        return nodeIndex;
      }
    }
    return NONE;
  }
}
