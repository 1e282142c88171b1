package org.yarndeadline.benchmarks.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.mcf.CostModel;
import org.yarndeadline.mcf.FlowSolver;
import org.yarndeadline.mcf.Problem;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.Ranker;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.preschedule.Backlog;
import org.yarndeadline.preschedule.PassType;
import org.yarndeadline.preschedule.Prescheduler;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.round.Planner;
import org.yarndeadline.yarn.index.ClusterIndex;

/** JMH benchmarks of the planning stages, on a snapshot of the medium cluster with its backlog. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls takeSnapshot first.
public class PlannerMicrobenchmarks {
  /** The number of containers that complete between two rounds. */
  private static final int FREE_SLOTS = 200;

  @Param("1")
  public double scale;

  private ClusterIndex index;
  private Snapshot snapshot;
  private Ranking ranking;
  private Prescheduler prescheduler;
  private Solver solver;
  private Problem problem;
  private CostModel costs;

  /** Called by JMH. */
  public PlannerMicrobenchmarks() {}

  static Table measure(BenchmarkRunner runner) {
    var options =
        new OptionsBuilder()
            .include(PlannerMicrobenchmarks.class.getName())
            .param("scale", String.valueOf(runner.scale()))
            .verbosity(VerboseMode.SILENT)
            .shouldFailOnError(true)
            .build();
    List<List<String>> rows = new ArrayList<>(List.of(List.of("", "µs", "±")));
    try {
      for (RunResult run : new Runner(options).run()) {
        var result = run.getPrimaryResult();
        rows.add(
            List.of(
                result.getLabel(),
                String.format(Locale.ROOT, "%,.0f", result.getScore()),
                String.format(
                    Locale.ROOT, "%,.0f", result.getStatistics().getStandardDeviation())));
      }
    } catch (RunnerException e) {
      throw new IllegalStateException("JMH failed", e);
    }
    return new Table("Parts of a round: " + runner.getLabel(LoadSpec.MEDIUM), rows);
  }

  /** Fills the cluster, frees some slots, and plans once to get the flow problem. */
  @Setup
  public void takeSnapshot() throws IOException {
    LogFile.open().getPath().toFile().deleteOnExit();
    new BenchmarkRunner(List.of(SchedulerUnderTest.DEADLINE), scale, 1, Map.of())
        .runTrial(LoadSpec.MEDIUM, this::captureSnapshot);
    solver = new FlowSolver();
    var planner =
        new Planner(
            index.getEstimator(),
            index.getPipelines(),
            Policies::getPolicy,
            PlannerMicrobenchmarks::throwFailure);
    ranking = planner.rankJobs(snapshot, 0);
    planner.planRound(
        snapshot,
        ranking,
        Set.of(),
        Map.of(),
        (flowProblem, costModel) -> {
          problem = flowProblem;
          costs = costModel;
          return solver.solve(flowProblem, costModel);
        });
    prescheduler = new Prescheduler();
  }

  /**
   * Estimates every job, plans over time and orders every queue, as the scheduler does about once
   * per second.
   */
  @Benchmark
  public Object ranking() {
    return new Ranker(
            index.getEstimator(),
            index.getPipelines(),
            Policies::getPolicy,
            PlannerMicrobenchmarks::throwFailure)
        .refreshRanking(snapshot, 0);
  }

  /** Runs the prescheduler's traversal of the queues for one round. */
  @Benchmark
  public Object walk() {
    var backlog = new Backlog(ranking, Set.of(), Map.of(), new IdentityHashMap<>());
    prescheduler.beginRound(ranking, snapshot.nowMs());
    return prescheduler.preschedule(
        snapshot, snapshot.partitions().get(0), PassType.OWN_PARTITION, backlog);
  }

  /** Builds and solves one round's flow. */
  @Benchmark
  public Object solver() {
    return solver.solve(problem, costs);
  }

  private Snapshot captureSnapshot(BenchmarkHarness harness) {
    harness.startAms();
    harness.heartbeatAllAms();
    harness.fillCluster();
    harness.runSeconds(10);
    // Heartbeats would trigger a round, so report the completions to the scheduler directly.
    for (HarnessNode node : harness.getNodes().subList(0, (int) Math.ceil(FREE_SLOTS * scale))) {
      SchedulerNode schedulerNode = harness.rm.getScheduler().getNode(node.node.getNodeID());
      RMContainer container = schedulerNode.getCopiedListOfRunningContainers().get(0);
      harness
          .rm
          .getScheduler()
          .completedContainer(
              container,
              SchedulerUtils.createAbnormalContainerStatus(container.getContainerId(), ""),
              RMContainerEventType.FINISHED);
      schedulerNode.releaseContainer(container.getContainerId(), true);
    }
    index = SchedulerInternals.getClusterIndex(harness);
    snapshot = index.createSnapshot();
    return snapshot;
  }

  private static void throwFailure(Throwable cause) {
    throw new IllegalStateException(cause);
  }
}
