package org.yarndeadline.benchmarks.studies;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.sim.JobOutcome.MapTotals;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/**
 * MapReduce jobs where the choice of node matters, under both solvers, with and without look-ahead.
 */
final class PlacementStudy {
  private static final int JOBS = 400;
  private static final int JOBS_PER_BURST = 25;
  private static final ClusterSpec CLUSTER = ClusterSpec.of(60, 16_384).withMixedSpeeds();

  private PlacementStudy() {}

  static List<Trial> createTrials(long seed) {
    Trace steadyTrace = TraceGenerator.generate(JOBS, seed);
    return List.of(
        createTrial(
            "bursts onto a half-empty cluster",
            groupIntoBursts(steadyTrace),
            50,
            Variant.BASE,
            seed),
        createTrial("scarce fast nodes", steadyTrace, 70, Variant.SCARCE_FAST_NODES, seed),
        createTrial("a contended network", steadyTrace, 90, Variant.CONTENDED_NETWORK, seed),
        createTrial(
            "remote reads at a third of the cost", steadyTrace, 90, Variant.CHEAP_READS, seed),
        createTrial(
            "remote reads at three times the cost", steadyTrace, 90, Variant.COSTLY_READS, seed));
  }

  private static Trace groupIntoBursts(Trace trace) {
    List<TraceJob> jobs = trace.jobs();
    return new Trace(
        trace.name(),
        IntStream.range(0, jobs.size())
            .mapToObj(jobIndex ->
                new TraceJob(
                    jobs.get(jobIndex - jobIndex % JOBS_PER_BURST).submitSeconds(),
                    jobs.get(jobIndex).demand()))
            .toList(),
        trace.providedFields(),
        trace.assumedFields());
  }

  private static Trial createTrial(
      String title, Trace trace, int loadPercent, Variant variant, long seed) {
    return new Trial(
        "placement: " + title + ", at " + loadPercent + "% load",
        new WorkloadBuilder(
                trace, CLUSTER, QueuePlan.getDefault(), Scenario.atLoad(loadPercent), variant, seed)
            .build(),
        Stream.of("flow", "greedy")
            .flatMap(solver ->
                Stream.of(
                    createSolverConfig(solver, solver),
                    createSolverConfig(solver + "-no-wait", solver)
                        .withSetting("placement.max-wait", "0s")))
            .toList(),
        List.of(
            new StudyMetric(
                "Maps",
                " s",
                outcomes ->
                    MapTotals.sumOutcomes(outcomes).turnaroundSeconds()
                        / MapTotals.sumOutcomes(outcomes).count()),
            StudyMetric.TURNAROUND,
            StudyMetric.LATE,
            new StudyMetric(
                "Node-local",
                "%",
                outcomes ->
                    100.0
                        * MapTotals.sumOutcomes(outcomes).nodeLocalCount()
                        / MapTotals.sumOutcomes(outcomes).blockReadCount())));
  }

  private static SchedulerConfig createSolverConfig(String name, String solver) {
    return new SchedulerConfig(name, SchedulerUnderTest.DEADLINE, Map.of())
        .withSetting("placement.solver", solver);
  }
}
