package org.yarndeadline.benchmarks.studies;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

class BackfillingTest {
  private static final ClusterSpec CLUSTER = ClusterSpec.of(5, 16_384);
  private static final int RUNNING_JOB_COUNT = 3;

  /** Tolerance for heartbeat timing differences between runs. */
  private static final double JITTER_SECONDS = 2;

  @Test
  void backfilledJobsDoNotDelayLargeGang() throws IOException {
    long backfilledCount = 0;
    for (long seed = 1; seed <= 24; seed++) {
      var random = new RandomStream(seed, "jobs");
      List<TraceJob> jobs = new ArrayList<>();
      while (jobs.size() < RUNNING_JOB_COUNT) {
        jobs.add(createRigidJob(0, 5 + random.nextInt(5), random.nextDouble(100, 500), 2048));
      }
      jobs.add(createRigidJob(20, 26 + random.nextInt(11), 50, 2048));
      double baselineFinishSeconds = runJobs(jobs, seed).get(RUNNING_JOB_COUNT).finishSeconds();

      while (jobs.size() < 30) {
        int memoryMb = random.chooseUniform(List.of(2048, 3072, 4096));
        jobs.add(
            createRigidJob(
                random.nextDouble(30, 300),
                1 + random.nextInt(5),
                random.nextDouble(5, 300),
                memoryMb));
      }
      List<JobOutcome> outcomes = runJobs(jobs, seed);
      assertThat(outcomes.get(RUNNING_JOB_COUNT).finishSeconds())
          .as("seed %d", seed)
          .isLessThan(baselineFinishSeconds + JITTER_SECONDS);
      backfilledCount +=
          outcomes.stream()
              .skip(RUNNING_JOB_COUNT)
              .filter(job -> job.finishSeconds() < baselineFinishSeconds - 50)
              .count();
    }
    assertThat(backfilledCount).isGreaterThan(48);
  }

  private static TraceJob createRigidJob(
      double submitSeconds, int gangSize, double seconds, int memoryMb) {
    Stage workers = Stage.of(gangSize, seconds, memoryMb);
    return new TraceJob(submitSeconds, new JobStructure(JobKind.RIGID, workers, Stage.NONE, 0, 0));
  }

  private static List<JobOutcome> runJobs(List<TraceJob> jobs, long seed) throws IOException {
    var trace = new Trace("rigid", jobs, List.of(), List.of());
    var builder =
        new WorkloadBuilder(
            trace,
            CLUSTER,
            Trial.createSingleQueue("1"),
            Scenario.RECORDED,
            Variant.NO_HISTORY,
            seed);
    SchedulerConfig scheduler =
        SchedulerConfig.ofPolicy("largest-area").withSetting("reserve-after", "1m");
    return scheduler.runWorkload(LargestAreaStudy.withTrueRuntimes(builder.build()));
  }
}
