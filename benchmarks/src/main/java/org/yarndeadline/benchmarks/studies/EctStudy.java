package org.yarndeadline.benchmarks.studies;

import java.util.List;
import org.yarndeadline.benchmarks.baseline.MappingPolicy;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** MapReduce jobs of four users with three priorities, on two racks of mixed nodes that fail. */
final class EctStudy {
  private static final ClusterSpec CLUSTER =
      ClusterSpec.of(40, 8192).withMixedSpeeds().withFailures(0.5);
  private static final int JOBS = 400;
  private static final String TOP_USER = "default-a";
  private static final String SECOND_USER = "default-b";

  private EctStudy() {}

  static List<Trial> createTrials(long seed) {
    Workload workload =
        new WorkloadBuilder(
                TraceGenerator.generate(JOBS, seed),
                CLUSTER,
                Trial.createSingleQueue("0.4"),
                Scenario.atLoad(100),
                Variant.BASE,
                seed)
            .build();
    return List.of(
        new Trial(
            "ect: three priorities on mixed nodes that fail, at 100% load",
            workload,
            List.of(
                SchedulerConfig.ofBaseline("min-min", MappingPolicy.MinMin.class),
                SchedulerConfig.ofBaseline("max-min", MappingPolicy.MaxMin.class),
                SchedulerConfig.ofBaseline("xsufferage", MappingPolicy.XSufferage.class),
                SchedulerConfig.ofPolicy("deadline"),
                SchedulerConfig.ofPolicy("ect")
                    .withSetting("user-priorities", TOP_USER + "=2," + SECOND_USER + "=1")),
            List.of(
                StudyMetric.LATE,
                StudyMetric.ofTurnaround("Top priority", job -> job.user().equals(TOP_USER)),
                StudyMetric.ofMean(
                    "Top, alone",
                    " s",
                    job -> job.user().equals(TOP_USER),
                    outcome -> outcome.job().standaloneSeconds()),
                StudyMetric.TURNAROUND)));
  }
}
