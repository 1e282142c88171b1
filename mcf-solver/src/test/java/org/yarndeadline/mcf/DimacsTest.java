package org.yarndeadline.mcf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Solves min-cost flow problems in the DIMACS format, whose optimum is known independently. */
class DimacsTest {
  private static final String DATA_PROPERTY = "yarndeadline.public-data";
  private static final int ASSIGNMENT_SIZE = 7;

  /**
   * The cheapest path, 1-2-3-4 at cost 3, blocks every other path. The optimum for two units is
   * 1-2-4 and 1-3-4, at cost 5 each.
   */
  private static final String REROUTING_ARCS =
      """
      a 1 2 0 1 1
      a 1 3 0 1 4
      a 2 3 0 1 1
      a 2 4 0 1 4
      a 3 4 0 1 1
      """;

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 10"})
  void reroutesFlowFromCheapestPath(int supply, long expectedCost) {
    assertThat(solveInstance("n 1 %d\nn 4 %d\n".formatted(supply, -supply) + REROUTING_ARCS))
        .isEqualTo(expectedCost);
  }

  @Test
  void supplyAboveCapacityIsRejected() {
    assertThatThrownBy(() -> solveInstance("n 1 3\nn 4 -3\n" + REROUTING_ARCS))
        .hasMessageContaining("INFEASIBLE");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void assignmentCostEqualsExhaustiveMinimum(long seed) {
    Random random = new Random(seed);
    long[][] costs = new long[ASSIGNMENT_SIZE][ASSIGNMENT_SIZE];
    StringBuilder instance = new StringBuilder();
    for (int row = 0; row < ASSIGNMENT_SIZE; row++) {
      instance.append("n %d 1\nn %d -1\n".formatted(row + 1, ASSIGNMENT_SIZE + row + 1));
      for (int column = 0; column < ASSIGNMENT_SIZE; column++) {
        // Beyond the range of int, so that truncation in the native binding would show.
        costs[row][column] = random.nextLong(1L << 40);
        instance.append(
            "a %d %d 0 1 %d\n"
                .formatted(row + 1, ASSIGNMENT_SIZE + column + 1, costs[row][column]));
      }
    }

    assertThat(solveInstance(instance.toString())).isEqualTo(findMinimumCost(costs, 0, 0));
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = DATA_PROPERTY, matches = ".+")
  @CsvSource({
    "netgen_8_08a, 142274536",
    "netgen_8_13a, 1184953451",
    "transport_40x30, 42667",
    "assignment_50x50, 50"
  })
  void costEqualsPublishedOptimum(String instance, long expectedCost) throws IOException {
    Path file = Path.of(System.getProperty(DATA_PROPERTY), "dimacs", instance + ".min");
    assumeTrue(Files.exists(file), "skipped: the DIMACS instance " + file + " is absent");

    assertThat(solveInstance(Files.readString(file))).isEqualTo(expectedCost);
  }

  /** Tries every assignment of the rows from {@code row} to the columns not in the bit mask. */
  private static long findMinimumCost(long[][] costs, int row, int usedColumnMask) {
    if (row == costs.length) {
      return 0;
    }
    long minimum = Long.MAX_VALUE;
    for (int column = 0; column < costs.length; column++) {
      if ((usedColumnMask & (1 << column)) == 0) {
        long remainingCost = findMinimumCost(costs, row + 1, usedColumnMask | (1 << column));
        minimum = Math.min(minimum, costs[row][column] + remainingCost);
      }
    }
    return minimum;
  }

  private static long solveInstance(String text) {
    NativeLibrary.load();
    try (FlowNetwork network = new FlowNetwork()) {
      for (String line : text.lines().toList()) {
        String[] fields = line.strip().split("\\s+", -1);
        if (fields[0].equals("n")) {
          network.setSupply(Integer.parseInt(fields[1]), Long.parseLong(fields[2]));
        } else if (fields[0].equals("a")) {
          assertThat(fields[3]).as("lower bound").isEqualTo("0");
          network.addArc(
              Integer.parseInt(fields[1]),
              Integer.parseInt(fields[2]),
              Long.parseLong(fields[4]),
              Long.parseLong(fields[5]));
        }
      }
      return network.solve();
    }
  }
}
