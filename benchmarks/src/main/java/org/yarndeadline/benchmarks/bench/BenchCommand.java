package org.yarndeadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.bench.LoadSpec.Style;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Measures scheduling overhead for each benchmark case. The module's README describes the method.
 */
@Command(
    name = "bench",
    sortOptions = false,
    description = "Measures this scheduler's CPU time and delays, beside its peers'.")
public final class BenchCommand implements Callable<Integer> {
  private enum BenchmarkCase {
    SMALL,
    MEDIUM,
    LIMITS,
    SPARK,
    LABELS,
    BLACKLISTS,
    REQUEST_IDS,
    WATCH,
    SCALING,
    REST,
    BURST,
    LARGE,
    OPERATIONS,
    PIPELINES,
    PARTS;

    @Override
    public String toString() {
      return EnumNames.toKebabCase(this);
    }
  }

  private static final double MIN_SCALE = 0.001;

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--case",
      split = ",",
      paramLabel = "NAME",
      description = "${COMPLETION-CANDIDATES}. Default: all, which takes some minutes.")
  private List<BenchmarkCase> cases = List.of();

  @Option(
      names = "--scheduler",
      split = ",",
      paramLabel = "NAME",
      description = "As for compare. Default: deadline and the peers that suit the case.")
  private List<SchedulerUnderTest> schedulers = List.of();

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Shrinks every case, for a quick look: from 0.001 to the default, 1.")
  private double scale = 1;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description =
          "Runs of each case that counts CPU per container; the median is shown. Default: 3.")
  private int repeats = 3;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A Hadoop or plugin setting, which wins over the tuning. May be repeated.")
  private Map<String, String> settings = Map.of();

  @Override
  public Integer call() {
    if (!(scale >= MIN_SCALE && scale <= 1)) {
      throw new InputException("--scale must be from " + MIN_SCALE + " to 1, not " + scale);
    }

    if (repeats < 1) {
      throw new InputException("--repeats must be 1 or more, not " + repeats);
    }
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    ThroughputBenchmark.warmUp(
        createRunner(SchedulerUnderTest.CAPACITY_FIFO, SchedulerUnderTest.CAPACITY_FAIR));
    for (BenchmarkCase benchmarkCase : cases.isEmpty() ? List.of(BenchmarkCase.values()) : cases) {
      runCase(benchmarkCase).forEach(table -> out.println(table.toText()));
    }
    out.println(
        "Scheduler time is the CPU time of all its events (heartbeats, with the ends of containers,"
            + " and jobs coming and going) and of all its threads. Garbage collection is left out.");
    out.flush();
    return CommandLine.ExitCode.OK;
  }

  /**
   * Some cases omit FairScheduler: it has no user limits, and takes many minutes to fill the larger
   * clusters.
   */
  private List<Table> runCase(BenchmarkCase benchmarkCase) {
    BenchmarkRunner allBaselines =
        createRunner(
            SchedulerUnderTest.CAPACITY_FIFO,
            SchedulerUnderTest.CAPACITY_FAIR,
            SchedulerUnderTest.FAIR);
    BenchmarkRunner capacityBaselines = allBaselines.withoutScheduler(SchedulerUnderTest.FAIR);
    BenchmarkRunner fifoBaseline = createRunner(SchedulerUnderTest.CAPACITY_FIFO);
    return switch (benchmarkCase) {
      case SMALL -> List.of(ThroughputBenchmark.measure(allBaselines, LoadSpec.SMALL));
      case MEDIUM ->
          List.of(
              ThroughputBenchmark.measure(
                  createRunner(
                      SchedulerUnderTest.CAPACITY_FIFO,
                      SchedulerUnderTest.CAPACITY_FAIR,
                      SchedulerUnderTest.CAPACITY_LOCAL,
                      SchedulerUnderTest.FAIR),
                  LoadSpec.MEDIUM));
      case LIMITS ->
          List.of(
              ThroughputBenchmark.measure(
                  capacityBaselines, LoadSpec.MEDIUM.withStyle(Style.LIMITS)));
      case SPARK ->
          List.of(
              ThroughputBenchmark.measure(
                  capacityBaselines, LoadSpec.MODEST.withTasks(100, 60).withStyle(Style.SPARK)));
      case LABELS ->
          List.of(
              ThroughputBenchmark.measure(
                  capacityBaselines, LoadSpec.MODEST.withStyle(Style.LABELS)));
      case BLACKLISTS ->
          List.of(
              ThroughputBenchmark.measure(
                  capacityBaselines, LoadSpec.MODEST.withStyle(Style.BLACKLISTS)));
      case REQUEST_IDS ->
          List.of(
              ThroughputBenchmark.measure(
                  capacityBaselines, new LoadSpec(500, 20, 4, 3_000, 16, Style.REQUEST_IDS)));
      case WATCH ->
          Stream.of(LoadSpec.SMALL, LoadSpec.MEDIUM)
              .map(load -> ThroughputBenchmark.measure(fifoBaseline.withWatchMode(), load))
              .toList();
      case SCALING -> List.of(ThroughputBenchmark.measureScaling(fifoBaseline));
      case REST -> List.of(IdleBenchmark.measure(fifoBaseline));
      case BURST -> List.of(BurstBenchmark.measure(fifoBaseline));
      case LARGE -> List.of(LatencyBenchmark.measure(fifoBaseline));
      case OPERATIONS ->
          Stream.of(LoadSpec.SMALL, LoadSpec.LARGE)
              .flatMap(load -> OperationsBenchmark.measure(fifoBaseline, load).stream())
              .toList();
      case PIPELINES ->
          List.of(
              PipelineScaleBenchmark.measure(
                  createRunner().withOnlyScheduler(SchedulerUnderTest.DEADLINE)));
      case PARTS -> List.of(PlannerMicrobenchmarks.measure(fifoBaseline));
    };
  }

  /**
   * Returns a runner for the {@code --scheduler} values, or by default for the deadline scheduler
   * and {@code baselines}.
   */
  private BenchmarkRunner createRunner(SchedulerUnderTest... baselines) {
    Stream<SchedulerUnderTest> selected =
        schedulers.isEmpty()
            ? Stream.concat(Stream.of(SchedulerUnderTest.DEADLINE), Stream.of(baselines))
            : schedulers.stream();
    return new BenchmarkRunner(selected.distinct().toList(), scale, repeats, settings);
  }
}
