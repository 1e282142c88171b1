package org.yarndeadline.benchmarks.bench;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.workload.ClusterSpec;

/** The names of a harness's hosts and racks. */
final class ResourceNameTable {
  private final List<String> hosts;
  private final List<String> racks;

  ResourceNameTable(int hostCount) {
    hosts = IntStream.range(0, hostCount).mapToObj(host -> "node" + host).toList();
    racks =
        IntStream.range(0, Math.ceilDiv(hostCount, ClusterSpec.NODES_PER_RACK))
            .mapToObj(rack -> "/rack" + rack)
            .toList();
  }

  String getHost(int hostIndex) {
    return hosts.get(hostIndex);
  }

  String getRack(int hostIndex) {
    return racks.get(hostIndex / ClusterSpec.NODES_PER_RACK);
  }

  /**
   * Returns the hosts and racks of a random block. As in HDFS, one replica is on any host and two
   * share a rack.
   */
  List<String> sampleBlockLocations(RandomGenerator random) {
    int first = random.nextInt(hosts.size());
    int second = random.nextInt(hosts.size());
    int rackStart = second - second % ClusterSpec.NODES_PER_RACK;
    int third =
        random.nextInt(rackStart, Math.min(hosts.size(), rackStart + ClusterSpec.NODES_PER_RACK));
    return Stream.of(
            getHost(first), getHost(second), getHost(third), getRack(first), getRack(second))
        .distinct()
        .toList();
  }
}
