package org.yarndeadline.benchmarks.baseline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class BatchMappingTest {
  private static final String DATA_PROPERTY = "yarndeadline.public-data";
  private static final int TASK_COUNT = 512;
  private static final int MACHINE_COUNT = 16;

  /** Three short tasks and a long one, on a fast and a slow machine. */
  private static final double[][] TIMES = {{2, 3}, {3, 4}, {4, 6}, {10, 13}};

  /** Tasks 0, 2 and 3 end at 2, 6 and 16 on machine 0; task 1 ends at 4 on machine 1. */
  @Test
  void minMinMapsEarliestCompletionFirst() {
    assertThat(BatchMapping.MIN_MIN.mapTasks(TIMES, new double[2], new int[2]))
        .isEqualTo(new BatchMapping.Result(List.of(0, 1, 2, 3), 16));
  }

  /** Tasks 3 and 0 end at 10 and 12 on machine 0; tasks 2 and 1 at 6 and 10 on machine 1. */
  @Test
  void maxMinMapsLatestCompletionFirst() {
    assertThat(BatchMapping.MAX_MIN.mapTasks(TIMES, new double[2], new int[2]))
        .isEqualTo(new BatchMapping.Result(List.of(3, 2, 1, 0), 12));
  }

  /** Tasks 0 to 2 end at 3, 7 and 13 on machine 1; task 3 ends at 22 on machine 0. */
  @Test
  void completionTimesIncludeReadyTimes() {
    double[] readyTimes = {12, 0};

    assertThat(BatchMapping.MIN_MIN.mapTasks(TIMES, readyTimes, new int[2]).makespan())
        .isEqualTo(22);
    assertThat(readyTimes).containsExactly(12, 0);
  }

  @Test
  @EnabledIfSystemProperty(named = DATA_PROPERTY, matches = ".+")
  void minMinAndMaxMinReproduceThePublishedMakespans() throws IOException {
    Path braunDirectory = Path.of(System.getProperty(DATA_PROPERTY), "braun");
    assumeTrue(Files.isDirectory(braunDirectory), "the Braun instances are absent");
    List<String> rows = Files.readAllLines(braunDirectory.resolve("makespans.csv"));
    assertThat(rows).hasSize(13);
    for (String row : rows.subList(1, rows.size())) {
      String[] cells = row.split(",", -1);
      List<String> numbers = Files.readAllLines(braunDirectory.resolve(cells[0]));
      double[][] times = new double[TASK_COUNT][MACHINE_COUNT];
      for (int cell = 0; cell < TASK_COUNT * MACHINE_COUNT; cell++) {
        times[cell / MACHINE_COUNT][cell % MACHINE_COUNT] = Double.parseDouble(numbers.get(cell));
      }
      List<BatchMapping> columns = List.of(BatchMapping.MIN_MIN, BatchMapping.MAX_MIN);
      for (BatchMapping heuristic : columns) {
        assertThat(
                heuristic
                    .mapTasks(times, new double[MACHINE_COUNT], new int[MACHINE_COUNT])
                    .makespan())
            .as("%s on %s", heuristic, cells[0])
            .isCloseTo(Double.parseDouble(cells[1 + columns.indexOf(heuristic)]), within(0.001));
      }
    }
  }

  @Test
  void xSufferageIgnoresOtherMachinesOfTheBestSite() {
    // Task 0 has only one good machine, but task 1 has only one good site.
    double[][] times = {{1, 5, 3}, {2, 2, 9}};
    assertThat(BatchMapping.X_SUFFERAGE.mapTasks(times, new double[3], new int[] {0, 0, 1}).order())
        .containsExactly(1, 0);
    assertThat(BatchMapping.X_SUFFERAGE.mapTasks(times, new double[3], new int[] {0, 1, 2}).order())
        .containsExactly(0, 1);
  }
}
