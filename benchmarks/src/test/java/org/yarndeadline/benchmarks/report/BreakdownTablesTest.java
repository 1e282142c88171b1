package org.yarndeadline.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Recording;
import org.yarndeadline.benchmarks.workload.Stage;

class BreakdownTablesTest {
  private static final int USER_COUNT = 20;

  @Test
  void userWhoNewlyMissesADeadlineComesFirstAndTheCutIsNoted() {
    List<OutcomePair> pairs = new ArrayList<>();
    IntStream.range(1, USER_COUNT).forEach(number -> pairs.add(createPair(number, null, 1000)));
    pairs.add(createPair(USER_COUNT, 100L, 101));

    List<Table> tables = BreakdownTables.buildAll(pairs);

    assertThat(tables.get(1).rows().get(1)).startsWith("user20", "1", "0", "1", "1");
    assertThat(tables.get(1).note()).contains("first 15 of 20");
    assertThat(tables.getLast().rows().get(1))
        .startsWith("load", "application_1_20", "2027-01-15T08:00:00Z")
        .endsWith("newly missed");
    assertThat(tables.getLast().note()).contains("first 15 of 20");
  }

  /** Creates a job that takes 99 s under the baseline. */
  private static OutcomePair createPair(int number, Long allowedSeconds, double secondsAfter) {
    var job =
        new Job(
            number,
            "load",
            "user" + number,
            "root.etl",
            new JobStructure(JobKind.RIGID, Stage.NONE, Stage.NONE, 0, 0),
            0,
            allowedSeconds,
            50,
            10,
            new Job.DeclaredValues(allowedSeconds, null, null),
            null,
            new Recording("application_1_" + number, 0, 1.8e9, 1.8e9 + 99));
    var noMaps = new JobOutcome.MapTotals(0, 0, 0, 0);
    return new OutcomePair(
        new JobOutcome(job, number, 0, 0, 99, noMaps, 0, 0),
        new JobOutcome(job, number, 0, 0, secondsAfter, noMaps, 0, 0));
  }
}
