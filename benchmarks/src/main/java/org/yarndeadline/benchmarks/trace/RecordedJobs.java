package org.yarndeadline.benchmarks.trace;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** The jobs of a real cluster, from its export, its record of outcomes and its Spark event logs. */
public final class RecordedJobs {
  /** A job that ran longer is a session or a service. */
  private static final double SESSION_SECONDS = 86_400;

  /** Leaves the last jobs time to end within the limit on a run. */
  private static final double MAX_SPAN_SECONDS = WorkloadBuilder.MAX_SECONDS - SESSION_SECONDS;

  private final String name;
  private final List<RecordedJob> jobs = new ArrayList<>();
  private final Map<String, Integer> indexesById = new HashMap<>();
  private final Map<String, Integer> skippedCountsByReason = new LinkedHashMap<>();
  private final List<String> notices = new ArrayList<>();
  private double reportedClusterMb;

  private RecordedJobs(String name) {
    this.name = name;
  }

  /** Reads each file or directory of {@code formatsByPath}, and joins the jobs by their IDs. */
  public static RecordedJobs read(SequencedMap<Path, Format> formatsByPath) {
    var jobs = new RecordedJobs(String.valueOf(formatsByPath.firstEntry().getKey().getFileName()));
    // An export has the most exact times, and an event log the least complete ones.
    formatsByPath.forEach((path, format) -> {
      if (format == Format.APPS) {
        AppsReader.read(path, jobs);
      }
    });
    formatsByPath.forEach((path, format) -> {
      if (format == Format.OUTCOMES) {
        OutcomesReader.read(path, jobs);
      }
    });
    SparkLogReader.read(
        formatsByPath.keySet().stream()
            .filter(path -> formatsByPath.get(path) == Format.SPARK || Files.isDirectory(path))
            .toList(),
        jobs);
    return jobs;
  }

  /** Returns nodes of a size that holds the largest known container beside an AM as large. */
  public ClusterSpec inferNodeSize() {
    int largestMb =
        jobs.stream()
            .mapToInt(job ->
                job.spark() == null
                    ? Math.max(job.getAmMemoryMb(0), job.getMeanWorkerMb())
                    : job.spark().settings().getLargestContainerMb())
            .max()
            .orElse(0);
    return ClusterSpec.of(1, Math.max(ClusterSpec.DEFAULT_NODE_MEMORY_MB, 2 * largestMb));
  }

  /**
   * Returns {@code nodeSize} with the node count that a running job's share of the cluster implies,
   * or else the peak usage.
   */
  public ClusterSpec inferNodeCount(ClusterSpec nodeSize) {
    double nodeCount =
        reportedClusterMb > 0
            ? Math.rint(reportedClusterMb / nodeSize.nodeMemoryMb())
            : Math.ceil(new UsageHistory(jobs).findPeakMb() / nodeSize.nodeMemoryMb());
    return nodeSize.withNodes(Math.clamp((long) nodeCount, 1, ClusterSpec.MAX_NODES));
  }

  /**
   * Builds the jobs to replay.
   *
   * @param cluster the cluster on which they were recorded
   */
  public Trace toTrace(ClusterSpec cluster) {
    List<RecordedJob> meteredJobs = new ArrayList<>();
    for (RecordedJob job : jobs) {
      if (job.memoryMbSeconds() > 0) {
        meteredJobs.add(job);
      } else {
        recordSkipped("their memorySeconds is 0, so they held no container or were not metered");
      }
    }
    List<RecordedJob> shortJobs =
        meteredJobs.stream().filter(job -> job.getDurationSeconds() <= SESSION_SECONDS).toList();
    List<RecordedJob> windowJobs = shortJobs.isEmpty() ? meteredJobs : shortJobs;
    double endSeconds = windowJobs.stream().mapToDouble(RecordedJob::finishSeconds).max().orElse(0);
    double startSeconds =
        Math.max(
            endSeconds - MAX_SPAN_SECONDS,
            windowJobs.stream().mapToDouble(RecordedJob::submitSeconds).min().orElse(0));
    var builder = new ReplayBuilder(meteredJobs, cluster);
    for (RecordedJob job : meteredJobs) {
      boolean isSession = job.getDurationSeconds() > SESSION_SECONDS;
      if (job.submitSeconds() >= startSeconds && job.finishSeconds() <= endSeconds) {
        builder.addJob(job);
      } else if (isSession
          && job.finishSeconds() > startSeconds
          && job.launchSeconds() < endSeconds) {
        builder.addPart(
            job,
            Math.max(startSeconds, job.launchSeconds()),
            Math.min(endSeconds, job.finishSeconds()));
      } else {
        recordSkipped(
            isSession
                ? "they ran for over a day, and not beside the others"
                : "they began more than 13 days before the last job ended");
      }
    }
    skippedCountsByReason.forEach(
        (reason, count) -> notices.add(count + " job(s) were left out, because " + reason + "."));
    return builder.buildTrace(name, notices);
  }

  /** Adds {@code job}, or joins it to an earlier record of the same application. */
  void add(RecordedJob job) {
    if (job.finishSeconds() < job.launchSeconds()) {
      throw job.location().createException("it ends before it starts");
    }
    Integer index = job.id().isEmpty() ? null : indexesById.get(job.id());
    // A different submit time shows that an edited or generated file has reused the ID.
    if (index == null
        || (job.spark() == null
            && Math.abs(jobs.get(index).submitSeconds() - job.submitSeconds()) > 2)) {
      indexesById.put(job.id(), jobs.size());
      jobs.add(job);
    } else {
      RecordedJob earlier = jobs.get(index);
      boolean replacesEarlier =
          earlier.role() == JobRole.BACKGROUND
              && job.spark() == null
              && job.finishSeconds() > earlier.finishSeconds();
      jobs.set(index, replacesEarlier ? job.join(earlier) : earlier.join(job));
    }
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  boolean containsId(String id) {
    return indexesById.containsKey(id);
  }

  /** Counts a skipped job. In the notice, {@code reason} follows the word "because". */
  void recordSkipped(String reason) {
    skippedCountsByReason.merge(reason, 1, Integer::sum);
  }

  void addNotice(String notice) {
    notices.add(notice);
  }

  void setReportedClusterMb(double memoryMb) {
    reportedClusterMb = memoryMb;
  }
}
