package org.yarndeadline.benchmarks.sim;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.RandomStream;

/** The machines that store one map's input, sorted by index. Empty if the map reads no block. */
record Block(List<Machine> replicas) {
  static final Block NONE = new Block(List.of());

  /** The default of {@code dfs.replication}. */
  private static final int REPLICA_COUNT = 3;

  // The extra time to read a 128 MB block over a busy network, at about 30 and 13 MB/s.
  private static final double SAME_RACK_SECONDS = 4;
  private static final double OTHER_RACK_SECONDS = 10;

  /** HDFS's default placement: one replica anywhere, and two on one other rack. */
  static Block placeReplicas(List<Machine> machines, RandomStream random) {
    int nodesPerRack = ClusterSpec.NODES_PER_RACK;
    Machine first = random.chooseUniform(machines);
    Machine second = random.chooseUniform(machines);
    while (machines.size() > nodesPerRack && second.rack == first.rack) {
      second = random.chooseUniform(machines);
    }
    List<Machine> rack =
        machines.subList(
            second.rack * nodesPerRack,
            Math.min(machines.size(), (second.rack + 1) * nodesPerRack));
    Set<Machine> replicas = new TreeSet<>(Comparator.comparingInt(machine -> machine.index));
    replicas.add(first);
    replicas.add(second);
    int replicaCount = Math.min(REPLICA_COUNT, rack.size() + (first.rack == second.rack ? 0 : 1));
    while (replicas.size() < replicaCount) {
      replicas.add(random.chooseUniform(rack));
    }
    return new Block(List.copyOf(replicas));
  }

  /** Returns the hosts that store a replica, and then their distinct racks. */
  List<String> getLocations() {
    List<String> locations = new ArrayList<>(2 * replicas.size());
    replicas.forEach(replica -> locations.add(replica.node.getHostName()));
    for (Machine replica : replicas) {
      if (!locations.contains(replica.node.getRackName())) {
        locations.add(replica.node.getRackName());
      }
    }
    return locations;
  }

  /** Returns the extra task time for reading the whole block on {@code reader}. */
  double getReadPenaltySeconds(Machine reader) {
    if (replicas.isEmpty() || replicas.contains(reader)) {
      return 0;
    }
    for (Machine replica : replicas) {
      if (replica.rack == reader.rack) {
        return SAME_RACK_SECONDS;
      }
    }
    return OTHER_RACK_SECONDS;
  }
}
