package org.yarndeadline.benchmarks.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** A generated workload, and its replay from each kind of record of one simulated run. */
final class RoundTrip {
  /** The inputs that are given to {@code compare}, beside the export's nodes and queues. */
  enum Records {
    EXPORT,
    OUTCOMES,
    EVENT_LOGS,
    ALL
  }

  private static final int NODE_COUNT = 10;

  final Workload original;
  private final Path directory;

  /** Simulates {@code mix} under CapacityScheduler, and exports it to {@code directory}. */
  RoundTrip(Mix mix, int jobCount, long seed, Path directory) throws IOException {
    this.directory = directory;
    Map<String, String> settings = new HashMap<>(QueuePlan.getDefault().settings());
    settings.put(QueuePlan.PREFIX + "node-locality-delay", "-1");
    var queues = new QueuePlan(settings);
    ClusterSpec cluster = ClusterSpec.of(NODE_COUNT, Mix.NODE_MEMORY_MB);
    Trace trace = mix.generate(cluster, queues, jobCount, Variant.BASE, seed);
    original =
        new WorkloadBuilder(trace, cluster, queues, Scenario.of(mix), Variant.BASE, seed).build();
    if (!Files.exists(directory.resolve("events"))) {
      SiteExporter.export(original, directory);
    }
  }

  Workload readReplay(Records records) {
    List<Path> paths = new ArrayList<>(List.of(directory.resolve("export")));
    if (records == Records.OUTCOMES || records == Records.ALL) {
      paths.add(directory.resolve("outcomes"));
    }
    if (records == Records.EVENT_LOGS || records == Records.ALL) {
      paths.add(directory.resolve("events"));
    }
    Site site = new SiteReader(paths, null, new NodeOptions()).read(null, null, null);
    return new WorkloadBuilder(
            site.trace(), site.cluster(), site.queues(), Scenario.RECORDED, Variant.BASE, 1)
        .build();
  }

  /** Counts a pipeline's run once. Warm-up runs count too, because a replay cannot tell them. */
  static long countMisses(SchedulerUnderTest scheduler, Workload workload) throws IOException {
    return scheduler.run(workload, Map.of()).stream()
        .filter(outcome -> outcome.isLate() && outcome.job().structure().role().isScored())
        .map(JobOutcome::job)
        .map(job -> job.stage() == null ? job.number() : job.stage().getRunId())
        .distinct()
        .count();
  }

  /** Returns the fewest nodes on which {@code scheduler} misses at most {@code maxMissCount}. */
  static int findNodeCount(SchedulerUnderTest scheduler, Workload workload, long maxMissCount)
      throws IOException {
    int nodeCount = NODE_COUNT;
    while (nodeCount < 4 * NODE_COUNT
        && countMisses(scheduler, workload.withNodes(nodeCount)) > maxMissCount) {
      nodeCount++;
    }
    return nodeCount;
  }
}
