package org.yarndeadline.benchmarks.trace;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.RecordedUsage;
import org.yarndeadline.benchmarks.workload.Recording;
import org.yarndeadline.benchmarks.workload.Source;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Gives each recorded job the tasks that its best evidence supports, and says which that was. */
final class ReplayBuilder {
  /** A smaller correction is within the error of the recorded times. */
  private static final double MIN_REPORTED_WAIT_SHARE = 0.05;

  /** YARN's default minimum allocation. */
  private static final int MIN_CONTAINER_MB = 1024;

  /** On smaller nodes, an AM of unknown size is assumed to be as small as possible. */
  private static final int MIN_NODE_MB_FOR_DEFAULT_AM = 3 * JobKind.AM_MEMORY_MB;

  private final WaitEstimator waitEstimator;
  private final int defaultAmMemoryMb;
  private final int maxContainerMb;
  private final List<TraceJob> jobs = new ArrayList<>();
  private int eventLogCount;
  private int recordedWaitCount;
  private int estimatedWaitCount;
  private int partCount;
  private int runningCount;
  private int failedCount;

  ReplayBuilder(List<RecordedJob> recordedJobs, ClusterSpec cluster) {
    defaultAmMemoryMb =
        cluster.nodeMemoryMb() < MIN_NODE_MB_FOR_DEFAULT_AM
            ? MIN_CONTAINER_MB
            : JobKind.AM_MEMORY_MB;
    maxContainerMb = Math.max(MIN_CONTAINER_MB, cluster.nodeMemoryMb() - defaultAmMemoryMb);
    waitEstimator =
        new WaitEstimator(recordedJobs, (double) cluster.getTotalMemoryMb(), defaultAmMemoryMb);
  }

  void addJob(RecordedJob job) {
    RecordedJob.Details details = job.details();
    JobStructure structure;
    if (job.spark() != null) {
      structure = job.spark().toStructure(job.launchSeconds(), job.finishSeconds(), job.role());
      eventLogCount++;
    } else {
      double runSeconds = waitEstimator.estimateRunSeconds(job);
      structure =
          inferStructure(job, runSeconds, job.getWorkerMbSeconds(defaultAmMemoryMb), job.role());
      if (runSeconds < (1 - MIN_REPORTED_WAIT_SHARE) * job.getDurationSeconds()) {
        recordedWaitCount += details == null ? 0 : 1;
        estimatedWaitCount += details == null ? 1 : 0;
      }
    }
    boolean isRunning = job.role() == JobRole.BACKGROUND;
    runningCount += isRunning ? 1 : 0;
    failedCount += job.role() == JobRole.FAILED_RUN ? 1 : 0;
    addTraceJob(
        job,
        job.submitSeconds(),
        structure,
        details == null || isRunning ? null : details.deadlineSeconds());
  }

  /** Adds the part of a session or service from {@code startSeconds} to {@code endSeconds}. */
  void addPart(RecordedJob job, double startSeconds, double endSeconds) {
    double seconds = endSeconds - startSeconds;
    double workerMbSeconds =
        job.getWorkerMbSeconds(defaultAmMemoryMb) * seconds / job.getDurationSeconds();
    addTraceJob(
        job, startSeconds, inferStructure(job, seconds, workerMbSeconds, JobRole.BACKGROUND), null);
    partCount++;
  }

  Trace buildTrace(String name, List<String> readerNotices) {
    List<String> notices = new ArrayList<>(readerNotices);
    addCount(
        notices,
        partCount,
        "that ran for over a day were cut to the time in which the others ran.");
    addCount(
        notices,
        runningCount,
        "were still running. They hold capacity up to the export's time, and are not scored.");
    addCount(
        notices, failedCount, "failed or were killed. They hold capacity, and are not scored.");
    addCount(
        notices, recordedWaitCount, "are replayed without the waits that their outcomes record.");
    addCount(
        notices,
        estimatedWaitCount,
        "seem to have waited for containers, and are replayed without an estimate of that wait."
            + " Spark event logs or the record of outcomes give the real one.");
    List<String> providedFields =
        new ArrayList<>(List.of("each job's submit time, name, user, queue, priority and tags"));
    List<String> assumedFields = new ArrayList<>();
    if (eventLogCount > 0) {
      providedFields.add(
          "the stages, task times and executors of " + eventLogCount + " Spark job(s)");
    }
    if (eventLogCount < jobs.size()) {
      int count = jobs.size() - eventLogCount;
      providedFields.add("the running time and memory-seconds of " + count + " job(s)");
      assumedFields.add("tasks that add up to the use of " + count + " job(s), at an even width");
    }
    return new Trace(name, jobs, providedFields, assumedFields, notices);
  }

  private static void addCount(List<String> notices, int count, String predicate) {
    if (count > 0) {
      notices.add(count + " job(s) " + predicate);
    }
  }

  private JobStructure inferStructure(
      RecordedJob job, double runSeconds, double workerMbSeconds, JobRole role) {
    double vcoresPerMb =
        Math.max(0, job.vcoreSeconds() - job.getDurationSeconds())
            / Math.max(1, job.getWorkerMbSeconds(defaultAmMemoryMb));
    int workerMb = job.getMeanWorkerMb();
    if (workerMb == 0 && vcoresPerMb > 0) {
      // Unless the scheduler counts vcores, it gives each container one.
      workerMb = (int) Math.max(MIN_CONTAINER_MB, 1 / vcoresPerMb);
    }
    return new RecordedUsage(
            job.identity().type(),
            runSeconds,
            Math.min(
                job.getAmMemoryMb(defaultAmMemoryMb),
                job.memoryMbSeconds() / job.getDurationSeconds()),
            workerMbSeconds,
            workerMb,
            job.getContainers().workerCount(),
            vcoresPerMb)
        .inferStructure(maxContainerMb)
        .withRole(role);
  }

  private void addTraceJob(
      RecordedJob job,
      double submitSeconds,
      JobStructure structure,
      @Nullable Double deadlineSeconds) {
    RecordedJob.Identity identity = job.identity();
    jobs.add(
        new TraceJob(
            submitSeconds,
            structure,
            identity.name(),
            identity.user(),
            identity.queue(),
            deadlineSeconds == null ? null : Math.max(0, deadlineSeconds - submitSeconds),
            null,
            new Source(
                job.location().toString(),
                identity.type(),
                identity.tags(),
                new Recording(job.id(), job.priority(), submitSeconds, job.finishSeconds()))));
  }
}
