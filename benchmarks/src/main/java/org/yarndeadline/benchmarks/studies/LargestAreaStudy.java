package org.yarndeadline.benchmarks.studies;

import java.nio.file.Path;
import java.util.List;
import org.yarndeadline.benchmarks.baseline.EasyBackfilling;
import org.yarndeadline.benchmarks.baseline.StrictFifo;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.trace.Format;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** Rigid jobs of up to 256 containers, with true {@code runtime} tags and no deadlines. */
final class LargestAreaStudy {
  /** Help text that describes the required SWF log. */
  static final String LOG_DESCRIPTION =
      "a log of rigid jobs for 256 processors, such as lublin_256.swf from https://github.com/DIR-LAB/deep-batch-scheduler";

  /** The log's 256 processors, and 32 more for AMs. */
  private static final ClusterSpec CLUSTER = ClusterSpec.of(36, 16_384);

  private static final int JOBS = 600;

  /** The log's 80-minute mean job takes about 100 s. */
  private static final double TIME_SCALE = 0.02;

  /** One job in twenty has at least this many containers. */
  private static final int LARGE_JOB_PARALLELISM = 128;

  private LargestAreaStudy() {}

  /** The seed picks one of the log's windows, which share no job. */
  static List<Trial> createTrials(long seed, Path log) {
    Trace fullTrace = Format.SWF.read(log, TIME_SCALE);
    int window = Math.floorMod(seed, Math.max(1, fullTrace.jobs().size() / JOBS));
    Workload workload =
        new WorkloadBuilder(
                fullTrace.selectWindow(window * JOBS, JOBS),
                CLUSTER,
                Trial.createSingleQueue("1"),
                Scenario.atLoad(90),
                Variant.NO_HISTORY,
                seed)
            .build();
    return List.of(
        new Trial(
            "largest-area: rigid jobs at 90% load",
            withTrueRuntimes(workload),
            List.of(
                SchedulerConfig.ofBaseline("fifo", StrictFifo.class),
                SchedulerConfig.ofBaseline("easy", EasyBackfilling.class),
                SchedulerConfig.ofPolicy("deadline"),
                SchedulerConfig.ofPolicy("largest-area")),
            List.of(
                new StudyMetric("Utilisation", "%", LargestAreaStudy::computeUtilisation),
                createWaitMetric("Wait, 256 wide", 2 * LARGE_JOB_PARALLELISM, Integer.MAX_VALUE),
                createWaitMetric("128 or wider", LARGE_JOB_PARALLELISM, Integer.MAX_VALUE),
                createWaitMetric("Narrower", 1, LARGE_JOB_PARALLELISM - 1),
                new StudyMetric(
                    "Longest wait",
                    " s",
                    outcomes ->
                        outcomes.stream()
                            .mapToDouble(LargestAreaStudy::computeWaitSeconds)
                            .max()
                            .orElseThrow()))));
  }

  static Workload withTrueRuntimes(Workload workload) {
    List<Job> jobs = workload.jobs().stream().map(LargestAreaStudy::withTrueRuntime).toList();
    return new Workload(
        workload.cluster(),
        workload.queues(),
        jobs,
        workload.variant(),
        workload.busiestUser(),
        workload.seed());
  }

  private static Job withTrueRuntime(Job job) {
    return new Job(
        job.number(),
        job.name(),
        job.user(),
        job.queue(),
        job.structure(),
        job.submitSeconds(),
        null,
        job.standaloneSeconds(),
        job.gigabyteSeconds(),
        new Job.DeclaredValues(null, (long) Math.ceil(job.standaloneSeconds()), null),
        null,
        null);
  }

  private static StudyMetric createWaitMetric(
      String heading, int minParallelism, int maxParallelism) {
    return StudyMetric.ofMean(
        heading,
        " s",
        job -> getParallelism(job) >= minParallelism && getParallelism(job) <= maxParallelism,
        LargestAreaStudy::computeWaitSeconds);
  }

  private static double computeWaitSeconds(JobOutcome outcome) {
    return outcome.turnaroundSeconds() - outcome.job().standaloneSeconds();
  }

  /**
   * Returns the percentage of the cluster that runs tasks, up to the last submission. AMs are
   * excluded.
   */
  private static double computeUtilisation(List<JobOutcome> outcomes) {
    double lastSubmitSeconds = outcomes.get(outcomes.size() - 1).job().submitSeconds();
    double busyContainerSeconds = 0;
    for (JobOutcome outcome : outcomes) {
      double end = outcome.finishSeconds() - JobKind.COMMIT_SECONDS;
      double start = end - outcome.job().structure().getMapStage().seconds().getFirst();
      busyContainerSeconds +=
          getParallelism(outcome.job()) * Math.max(0, Math.min(lastSubmitSeconds, end) - start);
    }
    return 100
        * busyContainerSeconds
        * Stage.DEFAULT_MEMORY_MB
        / (lastSubmitSeconds * CLUSTER.nodes() * CLUSTER.nodeMemoryMb());
  }

  private static int getParallelism(Job job) {
    return job.structure().getMapStage().getTaskCount();
  }
}
