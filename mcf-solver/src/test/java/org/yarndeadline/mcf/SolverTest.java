package org.yarndeadline.mcf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SolverTest {
  private static final int SEED_COUNT = 1500;

  @Test
  void flowSolverMatchesBruteForce() {
    Solver solver = new FlowSolver();
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      RandomProblem sample = new RandomProblem(seed);
      Assignment assignment = solver.solve(sample.problem, sample);
      assertThat(assignment.cost()).as("seed %d", seed).isEqualTo(sample.computeOptimalCost());
      assertThat(sample.computeCost(assignment)).as("seed %d", seed).isEqualTo(assignment.cost());
      assertThat(solver.solve(sample.problem, sample)).isEqualTo(assignment);
    }
  }

  @Test
  void greedySolverIsFeasibleAndSometimesSuboptimal() {
    int suboptimalCount = 0;
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      RandomProblem sample = new RandomProblem(seed);
      Assignment assignment = new GreedySolver().solve(sample.problem, sample);
      long optimum = sample.computeOptimalCost();
      assertThat(sample.computeCost(assignment))
          .as("seed %d", seed)
          .isBetween(optimum, assignment.cost());
      assertThat(assignment.placements().isEmpty()).as("seed %d", seed).isEqualTo(optimum == 0);
      suboptimalCount += assignment.cost() > optimum ? 1 : 0;
    }
    assertThat(suboptimalCount).isBetween(1, SEED_COUNT / 4);
  }

  @Test
  void problemRejectsOutOfRangeNodeIndex() {
    Problem.Group group =
        new Problem.Group(
            1, Problem.UNLIMITED, List.of(new Problem.Preference(0, 1)), List.of(), true);
    assertThatThrownBy(() -> new Problem(List.of(), List.of(), List.of(group)))
        .hasMessage("Group.nodes has a locationIndex >= nodes.size()");
  }

  @Test
  void loadLeavesNoFilesInTempDirectory() throws IOException {
    NativeLibrary.load();
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      assertThat(files.map(Path::toString))
          .noneMatch(name -> name.contains("ortools-" + ProcessHandle.current().pid() + "-"));
    }
  }
}
