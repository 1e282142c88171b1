package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.Workload;

/**
 * Prints the misses and node counts of generated sites beside those of their replays. It takes
 * minutes, so it runs only when named with {@code -Dtest}.
 */
class RoundTripBenchmark {
  private static final List<SchedulerUnderTest> SCHEDULERS =
      List.of(
          SchedulerUnderTest.CURRENT,
          SchedulerUnderTest.CAPACITY_EDF,
          SchedulerUnderTest.FAIR,
          SchedulerUnderTest.DEADLINE);

  /** About 5% of a site's deadlines. */
  private static final int MAX_MISS_COUNT = 5;

  @TempDir private Path directory;

  @Test
  void printMissesAndNodeCounts() throws IOException {
    Logger.getRootLogger().setLevel(Level.WARN);
    List<RoundTrip> sites =
        List.of(
            new RoundTrip(Mix.SPARK, 200, 101, directory.resolve("spark")),
            new RoundTrip(Mix.NIGHTLY, 200, 101, directory.resolve("nightly")),
            new RoundTrip(Mix.PRODUCTION, 300, 101, directory.resolve("production")));
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        Stream.of(
                Stream.of("Jobs"),
                SCHEDULERS.stream().map(String::valueOf),
                Stream.of("Nodes for current"))
            .flatMap(cells -> cells)
            .toList());
    rows.add(measureRow("ORIGINAL", sites.stream().map(site -> site.original).toList()));
    for (RoundTrip.Records records : RoundTrip.Records.values()) {
      rows.add(
          measureRow(
              records.name(), sites.stream().map(site -> site.readReplay(records)).toList()));
    }

    System.out.println(new Table("Missed deadlines", rows).toMarkdown());
    assertThat(Integer.parseInt(rows.get(1).get(1)))
        .as("the sites are contended")
        .isGreaterThan(20);
  }

  private static List<String> measureRow(String label, List<Workload> workloads)
      throws IOException {
    List<String> row = new ArrayList<>(List.of(label));
    for (SchedulerUnderTest scheduler : SCHEDULERS) {
      long missCount = 0;
      for (Workload workload : workloads) {
        missCount += RoundTrip.countMisses(scheduler, workload);
      }
      row.add(String.valueOf(missCount));
    }
    row.add(
        String.valueOf(
            RoundTrip.findNodeCount(
                SchedulerUnderTest.CURRENT, workloads.getFirst(), MAX_MISS_COUNT)));
    return row;
  }
}
