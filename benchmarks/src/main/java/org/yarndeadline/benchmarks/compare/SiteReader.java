package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.trace.ClusterExport;
import org.yarndeadline.benchmarks.trace.Format;
import org.yarndeadline.benchmarks.trace.InferredQueues;
import org.yarndeadline.benchmarks.trace.QueuesReader;
import org.yarndeadline.benchmarks.trace.RecordedJobs;
import org.yarndeadline.benchmarks.trace.SiteRuleApplier;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.forecast.TextFormat;

/** Reads a site's files, and infers the nodes and queues that they do not give. */
final class SiteReader {
  private static final int DEFAULT_NODES = 100;

  private static final int MAX_DESCRIPTION_LENGTH = 400;

  private final NodeOptions nodeOptions;
  private final SequencedMap<Path, Format> formatsByPath = new LinkedHashMap<>();
  private final List<String> notices = new ArrayList<>();
  private @Nullable ClusterExport export;
  private ClusterSpec cluster = ClusterSpec.of(DEFAULT_NODES, ClusterSpec.DEFAULT_NODE_MEMORY_MB);

  /**
   * Determines the format of each of {@code workloadPaths}.
   *
   * @param format the format of the files among them; null to detect it
   */
  SiteReader(List<Path> workloadPaths, @Nullable Format format, NodeOptions nodeOptions) {
    this.nodeOptions = nodeOptions;
    for (Path path : workloadPaths) {
      var candidate = new ClusterExport(path);
      if (candidate.exists()) {
        export = requireNonNullElse(export, candidate);
        formatsByPath.put(candidate.getAppsFile(), Format.APPS);
      }
      formatsByPath.put(
          path, format == null || Files.isDirectory(path) ? Format.detect(path) : format);
    }
    if (formatsByPath.size() > 1 && !formatsByPath.values().stream().allMatch(Format::isRecorded)) {
      throw new InputException(
          "--workload can be repeated, or given with --rm, only for an export, a record of outcomes and Spark event logs");
    }
  }

  /**
   * Reads the site.
   *
   * @param queuesPath null for the export's queues, or else inferred or default ones
   * @param rm the address that the export comes from, for the description
   */
  Site read(@Nullable Double scale, @Nullable Path queuesPath, @Nullable String rm) {
    Format format = formatsByPath.isEmpty() ? null : formatsByPath.firstEntry().getValue();
    boolean hasOwnJobs = format != null && !format.isPublicLog();
    if (scale != null && hasOwnJobs) {
      throw new InputException("--scale applies only to SWIM and SWF files");
    }
    Trace trace;
    if (format != null && format.isRecorded()) {
      trace = readRecordedJobs();
    } else {
      cluster = nodeOptions.applyTo(hasOwnJobs ? cluster : cluster.withMixedSpeeds());
      trace = format == null ? null : format.read(formatsByPath.firstEntry().getKey(), scale);
      if (hasOwnJobs && !nodeOptions.hasNodeCount()) {
        notices.add(
            "The file does not say how large the cluster is, so %s were assumed. Give --nodes and --node-memory."
                .formatted(describeNodes()));
      }
    }
    QueuePlan queues = QueuePlan.getDefault();
    String origin = "";
    if (queuesPath != null) {
      queues = QueuesReader.read(queuesPath, cluster.getTotalMemoryMb());
      origin = " of " + queuesPath;
      if (trace != null && format == Format.CSV) {
        requireConfiguredQueues(trace, queues, queuesPath);
      }
    } else if (export != null && export.hasQueues()) {
      queues = QueuesReader.read(export.directory(), cluster.getTotalMemoryMb());
      origin = " of " + (rm == null ? export.directory() : rm);
      notices.addAll(export.readNotices());
    } else if (trace != null && hasOwnJobs) {
      trace = InferredQueues.assignDefaultQueue(trace);
      queues = InferredQueues.create(trace, cluster);
      notices.add(
          "No queue settings were given, so the present scheduler is CapacityScheduler with the jobs' own queues,"
              + " each guaranteed its share of the work, and with no limits. Give --queues for yours.");
    }
    if (!queues.limitsVcores()) {
      cluster = cluster.withVcores(0);
    } else if (cluster.nodeVcores() == 0 && hasOwnJobs) {
      notices.add(
          "The site schedules vcores, but the nodes' vcores are unknown, so only memory limits the replay. --rm reads them.");
    }
    return new Site(
        cluster,
        queues,
        describeQueues(queues, origin),
        trace == null ? null : SiteRuleApplier.apply(trace, queues),
        hasOwnJobs,
        List.copyOf(notices));
  }

  private Trace readRecordedJobs() {
    RecordedJobs jobs = RecordedJobs.read(formatsByPath);
    Optional<ClusterSpec> exported =
        Optional.ofNullable(export).flatMap(ClusterExport::readClusterSpec);
    if (exported.isPresent()) {
      cluster = nodeOptions.applyTo(exported.get());
      return jobs.toTrace(exported.get());
    }
    cluster = nodeOptions.applyTo(jobs.inferNodeSize());
    ClusterSpec inferred = jobs.inferNodeCount(cluster);
    if (!nodeOptions.hasNodeCount()) {
      cluster = inferred;
      notices.add(
          "The cluster's size was inferred from the memory that the jobs used: %s. Give --nodes and --node-memory for the real one."
              .formatted(describeNodes()));
    }
    // A smaller --nodes asks what would happen, and does not describe the recorded cluster.
    return jobs.toTrace(inferred.nodes() > cluster.nodes() ? inferred : cluster);
  }

  private static void requireConfiguredQueues(Trace trace, QueuePlan queues, Path queuesPath) {
    for (TraceJob job : trace.jobs()) {
      if (job.queue() != null && queues.findLeaf(job.queue()).isEmpty()) {
        throw new InputException(
            "%s is in the queue '%s', which is not a leaf in %s"
                .formatted(
                    job.formatLabel(trace.name(), trace.jobs().indexOf(job) + 1),
                    job.queue(),
                    queuesPath));
      }
    }
  }

  private String describeNodes() {
    return "%d nodes of %s GB"
        .formatted(cluster.nodes(), TextFormat.formatGigabytes(cluster.nodeMemoryMb()));
  }

  private static String describeQueues(QueuePlan queues, String origin) {
    return "%d leaf queue(s)%s: %s"
        .formatted(
            queues.getLeafShares().size(),
            origin,
            TextFormat.abbreviate(
                queues.getLeafShares().entrySet().stream()
                    .map(leaf -> leaf.getKey() + " " + Math.round(100 * leaf.getValue()) + "%")
                    .collect(Collectors.joining(", ")),
                MAX_DESCRIPTION_LENGTH));
  }
}
