package org.yarndeadline.benchmarks.studies;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** MapReduce jobs on 30 identical nodes, with and without load from outside YARN. */
final class LoadStudy {
  private static final int JOBS = 400;

  private static final int NODES = 30;

  /** Sixteen of these containers fit on a node with eight cores, and each needs a full core. */
  private static final int CPU_HEAVY_MB = 1024;

  /** Three of these fill a node, and leave most of its cores idle. */
  private static final int MEMORY_HEAVY_MB = 5120;

  private LoadStudy() {}

  static List<Trial> createTrials(long seed) {
    Trace defaultTrace = TraceGenerator.generate(JOBS, seed);
    return List.of(
        createTrial("outside load on a third of the nodes", defaultTrace, 70, 1.0 / 3, seed),
        createTrial("no outside load", defaultTrace, 70, 0, seed),
        createTrial("outside load on a third of the nodes", defaultTrace, 90, 1.0 / 3, seed),
        createTrial(
            "CPU-heavy and memory-heavy jobs, and outside load on half of the nodes",
            generateContendingTrace(seed),
            50,
            0.5,
            seed));
  }

  private static Trace generateContendingTrace(long seed) {
    var random = new RandomStream(seed, "contending jobs");
    List<TraceJob> jobs = new ArrayList<>();
    for (double seconds = 0; jobs.size() < JOBS; seconds += random.nextExponential(10)) {
      boolean cpuHeavy = random.nextBoolean(0.7);
      var maps =
          Stage.generate(
              1 + random.nextInt(cpuHeavy ? 60 : 15),
              random.nextDouble(20, 80),
              cpuHeavy ? CPU_HEAVY_MB : MEMORY_HEAVY_MB,
              random);
      jobs.add(
          new TraceJob(
              seconds,
              new JobStructure(JobKind.MAPREDUCE, maps, Stage.NONE, 0, 1),
              (cpuHeavy ? "score-" : "join-") + random.nextInt(5),
              null,
              null,
              null));
    }
    return new Trace("contending jobs", jobs, List.of(), List.of());
  }

  private static Trial createTrial(
      String title, Trace trace, int loadPercent, double loadedShare, long seed) {
    return new Trial(
        "load-balancing: " + title + ", at " + loadPercent + "% load",
        new WorkloadBuilder(
                trace,
                ClusterSpec.of(NODES, 16_384).withOutsideLoad(loadedShare),
                QueuePlan.getDefault(),
                Scenario.atLoad(loadPercent),
                Variant.BASE,
                seed)
            .build(),
        List.of(
            SchedulerConfig.of(SchedulerUnderTest.CAPACITY_FIFO),
            SchedulerConfig.of(SchedulerUnderTest.CAPACITY_FAIR),
            new SchedulerConfig("off", SchedulerUnderTest.DEADLINE, Map.of())
                .withSetting("load-balancing.enabled", "false"),
            new SchedulerConfig("on", SchedulerUnderTest.DEADLINE, Map.of())),
        List.of(StudyMetric.TURNAROUND, StudyMetric.LATE));
  }
}
