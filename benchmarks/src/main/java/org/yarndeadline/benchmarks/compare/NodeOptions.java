package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Stage;
import picocli.CommandLine.Option;

/** The options that describe the nodes. */
final class NodeOptions {
  /** Memory for one task of the default size, and a small AM. */
  private static final int MIN_NODE_MEMORY_MB = Stage.DEFAULT_MEMORY_MB + 1024;

  // Larger values indicate a typo or a wrong unit.

  private static final int MAX_NODE_MEMORY_MB = 1 << 24;
  private static final int MAX_FAILURES = 10;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description =
          "Default: the site's, or inferred from recorded jobs, or else 100; 20 for spark, nightly, production and elastic.")
  private @Nullable Integer nodes;

  @Option(
      names = "--node-memory",
      paramLabel = "MB",
      description =
          "Default: the site's, or else 16384; 65536 for spark, nightly, production and elastic.")
  private @Nullable Integer nodeMemoryMb;

  @Option(
      names = "--uniform",
      description = "Give all nodes the same speed, as your own jobs always have.")
  private boolean uniform;

  @Option(
      names = "--failures",
      paramLabel = "RATE",
      description = "Failures for each node and hour. Default: 0.")
  private double failures;

  @Option(
      names = "--outside-load",
      paramLabel = "SHARE",
      description = "The share of nodes, 0 to 1, with load from outside YARN. Default: 0.")
  private double outsideLoad;

  boolean hasNodeCount() {
    return nodes != null;
  }

  /** Returns {@code defaults} with the options applied. An option can only make speeds uniform. */
  ClusterSpec applyTo(ClusterSpec defaults) {
    int nodeCount = requireNonNullElse(nodes, defaults.nodes());
    int memoryMb = requireNonNullElse(nodeMemoryMb, defaults.nodeMemoryMb());
    SiteOptions.requireRange("--nodes", nodeCount, 1, ClusterSpec.MAX_NODES);
    SiteOptions.requireRange("--node-memory", memoryMb, MIN_NODE_MEMORY_MB, MAX_NODE_MEMORY_MB);
    SiteOptions.requireRange("--failures", failures, 0, MAX_FAILURES);
    SiteOptions.requireRange("--outside-load", outsideLoad, 0, 1);
    ClusterSpec cluster =
        ClusterSpec.of(nodeCount, memoryMb)
            .withFailures(failures)
            .withOutsideLoad(outsideLoad)
            .withVcores((int) ((long) defaults.nodeVcores() * memoryMb / defaults.nodeMemoryMb()));
    return defaults.mixedSpeeds() && !uniform ? cluster.withMixedSpeeds() : cluster;
  }
}
