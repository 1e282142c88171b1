package org.yarndeadline.benchmarks.studies;

import java.util.ArrayList;
import java.util.List;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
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

/** Sets of twelve jobs that are submitted together and differ in their share of the cluster. */
final class UrgencyStudy {
  private static final ClusterSpec CLUSTER = ClusterSpec.of(10, 16_384);

  /** A type of job; times are its median task's. */
  private record JobType(JobKind kind, double mapSeconds, double reduceSeconds) {}

  private static final JobType WORD_COUNT = new JobType(JobKind.MAPREDUCE, 40, 20);
  private static final JobType SORT = new JobType(JobKind.MAPREDUCE, 20, 60);
  private static final JobType ITERATIVE = new JobType(JobKind.SPARK, 15, 15);

  /** There are four jobs of each size. Their maps request 10%, 30% and 80% of the cluster. */
  private record JobSize(int maps, int memoryMb) {}

  private static final JobSize HEAVY = new JobSize(32, 4096);
  private static final List<JobSize> JOB_SIZES =
      List.of(new JobSize(16, 1024), new JobSize(24, 2048), HEAVY);
  private static final int JOBS_PER_SIZE = 4;
  private static final int MAPS_PER_REDUCE = 8;
  private static final double SHUFFLE_SECONDS = 10;
  private static final double SUBMITTED_WITHIN_SECONDS = 10;

  /** A deadline that cannot be missed, so that no random deadline is generated. */
  private static final double ALLOWED_SECONDS = 86_400;

  private UrgencyStudy() {}

  static List<Trial> createTrials(long seed) {
    return List.of(
        createTrial("urgency: a set of one job type", List.of(WORD_COUNT), seed),
        createTrial("urgency: a mixed set", List.of(WORD_COUNT, SORT, ITERATIVE), seed));
  }

  private static Trial createTrial(String title, List<JobType> types, long seed) {
    var random = new RandomStream(seed, title);
    List<TraceJob> jobs = new ArrayList<>();
    for (int jobIndex = 0; jobIndex < JOBS_PER_SIZE * JOB_SIZES.size(); jobIndex++) {
      JobSize size = JOB_SIZES.get(jobIndex % JOB_SIZES.size());
      JobType type = random.chooseUniform(types);
      JobStructure structure =
          new JobStructure(
              type.kind(),
              Stage.generate(size.maps(), type.mapSeconds(), size.memoryMb(), random),
              Stage.generate(
                  size.maps() / MAPS_PER_REDUCE, type.reduceSeconds(), size.memoryMb(), random),
              SHUFFLE_SECONDS,
              1);
      jobs.add(
          new TraceJob(
              random.nextDouble(0, SUBMITTED_WITHIN_SECONDS),
              structure,
              null,
              "ann",
              null,
              ALLOWED_SECONDS));
    }
    var trace = new Trace(title, jobs, List.of(), List.of());
    return new Trial(
        title,
        new WorkloadBuilder(
                trace,
                CLUSTER,
                Trial.createSingleQueue("0.4"),
                Scenario.RECORDED,
                Variant.NO_HISTORY,
                seed)
            .build(),
        List.of(
            SchedulerConfig.of(SchedulerUnderTest.FAIR),
            SchedulerConfig.of(SchedulerUnderTest.CAPACITY_FAIR),
            SchedulerConfig.ofPolicy("deadline"),
            SchedulerConfig.ofPolicy("urgency")),
        List.of(
            new StudyMetric(
                "Whole set",
                " s",
                outcomes ->
                    outcomes.stream().mapToDouble(JobOutcome::finishSeconds).max().orElseThrow()),
            StudyMetric.ofTurnaround(
                "Heavy jobs", job -> job.structure().getMapStage().memoryMb() == HEAVY.memoryMb()),
            StudyMetric.ofTurnaround(
                "Other jobs",
                job -> job.structure().getMapStage().memoryMb() != HEAVY.memoryMb())));
  }
}
