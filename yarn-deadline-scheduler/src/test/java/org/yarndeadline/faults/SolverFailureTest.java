package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mockConstruction;
import static org.mockito.Mockito.when;

import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Test;
import org.mockito.MockedConstruction;
import org.yarndeadline.mcf.FlowSolver;
import org.yarndeadline.mcf.GreedySolver;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.yarn.report.RoundCounters;

class SolverFailureTest {
  /** Two container sizes make two solver calls in one round. */
  @Test
  void flowSolverFailureFallsBackToGreedyPlacementForOneRound() throws Exception {
    try (MockedConstruction<FlowSolver> solvers = mockConstruction(FlowSolver.class);
        TestCluster cluster = new TestCluster()) {
      when(solvers.constructed().getFirst().solve(any(), any()))
          .thenThrow(new UnsatisfiedLinkError("a symbol is missing"))
          .thenAnswer(call -> new GreedySolver().solve(call.getArgument(0), call.getArgument(1)));
      cluster.addNodes(2, 8);
      TestJob small = cluster.submitJob(cluster.newJob());
      TestJob large =
          cluster.submitJob(
              cluster
                  .newJob()
                  .withResource(Resource.newInstance(2 * TestCluster.GB, 1))
                  .withAmResourceRequests(null));
      cluster.runFor(2);
      assertThat(small.isRunning()).isTrue();
      assertThat(large.isRunning()).isTrue();
      small.requestContainers(4, 1);
      cluster.runFor(2);

      RoundCounters counters = cluster.getScheduler().getCounters();
      assertThat(small.getRunningContainers()).hasSize(4);
      assertThat(counters.getGreedyFallbackCount()).isEqualTo(1);
      assertThat(counters.getExceptionCount()).isEqualTo(1);
      assertThat(counters.getFallbackAllocatorRunCount()).isZero();
    }
  }
}
