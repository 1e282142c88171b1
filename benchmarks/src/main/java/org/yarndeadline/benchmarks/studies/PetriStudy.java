package org.yarndeadline.benchmarks.studies;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.yarndeadline.benchmarks.petri.PetriNet;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;

/**
 * Compares the Petri net with the simulator, under {@code ect}, on jobs that meet the net's
 * assumptions.
 */
final class PetriStudy {
  private static final List<String> USERS = List.of("high", "low");
  private static final int NODES = 4;
  private static final double MEAN_SECONDS = 100;
  private static final double EXPECTED_SECONDS = 250;
  private static final double ARRIVALS_PER_SECOND = 0.013;
  private static final double FAILURES_PER_HOUR = 0.5;
  private static final int JOBS = 2_000;

  /** The simulator's mean time to repair. */
  private static final double REPAIR_SECONDS = 300;

  /** AM startup, commit, and the wait for a heartbeat. */
  private static final double AM_OVERHEAD_SECONDS = 5;

  /** At this load, only one arrival in several thousand finds more jobs in the system. */
  private static final int MAX_JOBS = 30;

  /** One priority, by the net and in the simulator. */
  record Row(String user, PetriNet.Result modelled, PetriNet.Result simulated) {}

  private PetriStudy() {}

  static List<Row> computeRows(List<Long> seeds) throws IOException {
    var priority = new PetriNet.Priority(ARRIVALS_PER_SECOND, MEAN_SECONDS, EXPECTED_SECONDS);
    List<PetriNet.Result> modelled =
        new PetriNet(
                NODES,
                List.of(priority, priority),
                FAILURES_PER_HOUR / 3600,
                1 / REPAIR_SECONDS,
                MAX_JOBS)
            .solve();
    List<JobOutcome> outcomes = new ArrayList<>();
    for (long seed : seeds) {
      outcomes.addAll(
          SchedulerConfig.ofPolicy("ect")
              .withSetting("user-priorities", "high=1")
              .runWorkload(buildWorkload(seed)));
    }
    return IntStream.range(0, USERS.size())
        .mapToObj(user ->
            new Row(
                USERS.get(user), modelled.get(user), summarizeOutcomes(outcomes, USERS.get(user))))
        .toList();
  }

  static Table buildTable(List<Long> seeds) throws IOException {
    List<List<String>> cells = new ArrayList<>();
    cells.add(List.of("Priority", "Turnaround: net", "simulated", "In time: net", "simulated"));
    for (Row row : computeRows(seeds)) {
      cells.add(
          List.of(
              row.user(),
              Math.round(row.modelled().turnaroundSeconds()) + " s",
              Math.round(row.simulated().turnaroundSeconds()) + " s",
              Math.round(1000 * row.modelled().onTimeFraction()) / 10.0 + "%",
              Math.round(1000 * row.simulated().onTimeFraction()) / 10.0 + "%"));
    }
    return new Table(
        "ect: the Petri net and the simulator, where each job needs one node for an exponential time, seeds "
            + seeds,
        cells);
  }

  private static PetriNet.Result summarizeOutcomes(List<JobOutcome> outcomes, String user) {
    List<JobOutcome> userOutcomes =
        outcomes.stream().filter(outcome -> outcome.job().user().equals(user)).toList();
    return new PetriNet.Result(
        userOutcomes.stream().mapToDouble(JobOutcome::turnaroundSeconds).average().orElseThrow(),
        userOutcomes.stream()
            .mapToDouble(outcome -> outcome.isLate() ? 0 : 1)
            .average()
            .orElseThrow());
  }

  /** The jobs carry no deadline tag, since the net does not reorder for one. */
  private static Workload buildWorkload(long seed) {
    var random = new RandomStream(seed, "Petri net");
    List<Job> jobs = new ArrayList<>();
    double seconds = 0;
    while (jobs.size() < JOBS) {
      seconds += random.nextExponential(1 / (USERS.size() * ARRIVALS_PER_SECOND));
      double standaloneSeconds = random.nextExponential(MEAN_SECONDS);
      var task =
          Stage.of(1, Math.max(0, standaloneSeconds - AM_OVERHEAD_SECONDS), JobKind.AM_MEMORY_MB);
      jobs.add(
          new Job(
              jobs.size() + 1,
              "N/A",
              random.chooseUniform(USERS),
              "root.default",
              new JobStructure(JobKind.LAUNCHER, task, Stage.NONE, 0, 0),
              seconds,
              (long) EXPECTED_SECONDS,
              standaloneSeconds,
              standaloneSeconds * JobKind.AM_MEMORY_MB / 1024,
              new Job.DeclaredValues(null, null, null),
              null,
              null));
    }
    return new Workload(
        ClusterSpec.of(NODES, JobKind.AM_MEMORY_MB).withFailures(FAILURES_PER_HOUR),
        Trial.createSingleQueue("1"),
        jobs,
        Variant.BASE,
        "",
        seed);
  }
}
