package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.TaskGroup;

/**
 * A partition's open nodes, indexed from the fullest to the emptiest, with lookup by host and rack.
 */
public final class OpenNodes {
  /**
   * With this many open nodes, a job with a few dozen tasks finds node-local data on a cluster of
   * any size.
   */
  private static final int LARGE_NODE_COUNT = 256;

  private final Node[] nodes;
  private @Nullable Map<String, List<Integer>> byHost;
  private @Nullable Map<String, List<Integer>> byRack;

  OpenNodes(List<Node> openNodes) {
    nodes = openNodes.toArray(Node[]::new);
    Arrays.sort(nodes, Comparator.comparingLong(node -> node.free().memoryMb()));
  }

  public int size() {
    return nodes.length;
  }

  /** Returns whether there are enough open nodes that a search need not be exhaustive. */
  public boolean hasManyNodes() {
    return nodes.length >= LARGE_NODE_COUNT;
  }

  public Node get(int index) {
    return nodes[index];
  }

  public List<Integer> getIndexesOnHost(String host) {
    if (byHost == null) {
      byHost = buildIndex(Node::host);
    }
    return byHost.getOrDefault(host, List.of());
  }

  public Map<String, List<Integer>> getIndexesByRack() {
    if (byRack == null) {
      byRack = buildIndex(Node::rack);
    }
    return byRack;
  }

  /**
   * Returns the indexes of the nodes that strict locality allows for {@code group}; other
   * constraints may exclude some of them.
   */
  public PrimitiveIterator.OfInt findCandidates(TaskGroup group) {
    if (group.farthest() == Locality.ANY || group.location().places().size() > nodes.length) {
      return IntStream.range(0, nodes.length).iterator();
    }
    Set<Integer> nodeIndexes = new TreeSet<>();
    for (String resourceName : group.location().places()) {
      nodeIndexes.addAll(getIndexesOnHost(resourceName));
      if (group.farthest() == Locality.RACK) {
        nodeIndexes.addAll(getIndexesByRack().getOrDefault(resourceName, List.of()));
      }
    }
    return nodeIndexes.stream().mapToInt(Integer::intValue).iterator();
  }

  private Map<String, List<Integer>> buildIndex(Function<Node, String> keyFunction) {
    Map<String, List<Integer>> index = new HashMap<>(2 * nodes.length);
    for (int nodeIndex = 0; nodeIndex < nodes.length; nodeIndex++) {
      index
          .computeIfAbsent(keyFunction.apply(nodes[nodeIndex]), unused -> new ArrayList<>(1))
          .add(nodeIndex);
    }
    return index;
  }
}
