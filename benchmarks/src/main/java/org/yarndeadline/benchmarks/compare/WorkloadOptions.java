package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNullElse;
import static org.yarndeadline.benchmarks.compare.SiteOptions.requireRange;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.suite.Suite;
import org.yarndeadline.benchmarks.trace.TraceGenerator;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.Mix;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Scenario;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that select the workloads to run. */
final class WorkloadOptions {
  /** The job count of one suite window. */
  private static final int SAMPLE_JOBS = 600;

  /** Load percentages of an underloaded, a busy and an overloaded cluster. */
  private static final List<Integer> SAMPLE_LOADS = List.of(70, 90, 110);

  private static final int MAX_JOBS = 1_000_000;

  /** One workload to run, and the trace that it comes from. */
  record Selection(Trace trace, Scenario scenario, WorkloadBuilder builder) {}

  @Mixin private final SiteOptions site = new SiteOptions();

  @Option(
      names = "--suite",
      paramLabel = "tune|report",
      description = "Run the benchmark suite, on its tuning or its reporting windows.")
  private @Nullable Suite suite;

  @Option(
      names = "--swim",
      paramLabel = "FOLDER",
      description = "For the suite's MapReduce scenarios: " + Suite.SWIM_DIRECTORY_HELP + ".")
  private @Nullable Path swim;

  @Option(
      names = "--window",
      split = ",",
      paramLabel = "N",
      description = "Only these of the suite's windows: 1, 2, 3.")
  private List<Integer> windows = List.of();

  @Option(
      names = "--scenario",
      split = ",",
      paramLabel = "NAME",
      description =
          "loose-70, loose-90, tight-110, huge-110, uniform-110, fixed-130, loose-PERCENT, recorded, spark, nightly, production or elastic.")
  private List<String> scenarios = List.of();

  @Option(
      names = "--variant",
      split = ",",
      paramLabel = "NAME",
      description = "${COMPLETION-CANDIDATES}. Default: base.")
  private List<Variant> variants = List.of(Variant.BASE);

  @Option(
      names = "--seed",
      split = ",",
      paramLabel = "N",
      description = "Seeds for what is drawn; each is a run. Default: 1, or the suite's own.")
  private List<Long> seeds = List.of();

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description =
          "At most this many jobs. Default: "
              + SAMPLE_JOBS
              + " generated, SWIM or SWF jobs, and all of any other file.")
  private @Nullable Integer jobs;

  List<Path> getInputFiles() {
    return site.getInputFiles();
  }

  /** Returns whether the suite or a scenario is selected and the user supplied no jobs. */
  boolean isBenchmark() {
    return !site.hasJobs() && (suite != null || !scenarios.isEmpty());
  }

  /** Whether a chosen scenario generates its own jobs. */
  boolean hasMix() {
    return scenarios.stream().anyMatch(name -> Scenario.parse(name).mix() != null);
  }

  Site loadSite() throws IOException {
    requireRange("--jobs", requireNonNullElse(jobs, 1), 1, MAX_JOBS);
    if (site.hasJobs() && suite != null) {
      throw new InputException("give --workload or --suite, not both");
    }
    if (site.hasJobs() && hasMix()) {
      throw new InputException(
          "spark, nightly, production and elastic generate their own jobs, so they take no --workload");
    }
    return site.loadSite();
  }

  List<Selection> createSelections(Site loadedSite) {
    ClusterSpec cluster = loadedSite.cluster();
    QueuePlan queues = loadedSite.queues();
    int maxJobCount =
        requireNonNullElse(jobs, loadedSite.hasOwnJobs() ? Integer.MAX_VALUE : SAMPLE_JOBS);
    if (suite == null && (!windows.isEmpty() || swim != null)) {
      throw new InputException("--window and --swim need --suite");
    }
    List<Scenario> selected = selectScenarios(loadedSite);
    boolean onlyMixes = selected.stream().allMatch(scenario -> scenario.mix() != null);
    if (onlyMixes && !windows.isEmpty()) {
      throw new InputException(
          "spark, nightly, production and elastic have no windows; choose runs with --seed");
    }
    List<Suite.Sample> samples =
        onlyMixes ? List.of() : loadSamples(maxJobCount, loadedSite.trace());
    List<Selection> selections = new ArrayList<>();
    for (Variant variant : variants.stream().distinct().toList()) {
      for (Scenario scenario : selected) {
        if (scenario.mix() != null) {
          selections.addAll(createMixSelections(scenario.mix(), queues, variant));
          continue;
        }
        for (Suite.Sample sample : samples) {
          Trace trace = sample.trace().selectWindow(0, maxJobCount);
          selections.add(
              new Selection(
                  trace,
                  scenario,
                  new WorkloadBuilder(trace, cluster, queues, scenario, variant, sample.seed())));
        }
      }
    }
    return selections;
  }

  private List<Selection> createMixSelections(Mix mix, QueuePlan queues, Variant variant) {
    ClusterSpec cluster = buildMixCluster();
    Scenario scenario = Scenario.of(mix);
    // Simulating all eight nights would dominate the default run's duration.
    Integer jobCount =
        jobs == null && mix == Mix.NIGHTLY && !isBenchmark() ? Integer.valueOf(SAMPLE_JOBS) : jobs;
    List<Selection> selections = new ArrayList<>();
    for (long seed : getSeedsOrDefault(suite == null ? List.of(1L) : suite.getMixSeeds())) {
      Trace trace = mix.generate(cluster, queues, jobCount, variant, seed);
      selections.add(
          new Selection(
              trace,
              scenario,
              new WorkloadBuilder(trace, cluster, queues, scenario, variant, seed)));
    }
    return selections;
  }

  private ClusterSpec buildMixCluster() {
    return site.getNodeOptions().applyTo(ClusterSpec.of(Mix.NODES, Mix.NODE_MEMORY_MB));
  }

  private List<Long> getSeedsOrDefault(List<Long> defaultSeeds) {
    return seeds.isEmpty() ? defaultSeeds : seeds.stream().distinct().toList();
  }

  private List<Suite.Sample> loadSamples(int maxJobCount, @Nullable Trace siteTrace) {
    if (suite != null) {
      if (swim == null) {
        throw new InputException("--suite needs --swim FOLDER: " + Suite.SWIM_DIRECTORY_HELP);
      }
      return selectSuiteSamples(suite.readSamples(swim));
    }

    return getSeedsOrDefault(List.of(1L)).stream()
        .map(seed ->
            new Suite.Sample(
                siteTrace != null ? siteTrace : TraceGenerator.generate(maxJobCount, seed), seed))
        .toList();
  }

  private List<Suite.Sample> selectSuiteSamples(List<Suite.Sample> allSamples) {
    windows.forEach(window -> requireRange("--window", window, 1, allSamples.size()));
    List<Suite.Sample> selected =
        windows.isEmpty()
            ? allSamples
            : windows.stream().distinct().map(window -> allSamples.get(window - 1)).toList();
    return seeds.isEmpty()
        ? selected
        : selected.stream()
            .flatMap(sample ->
                seeds.stream().distinct().map(seed -> new Suite.Sample(sample.trace(), seed)))
            .toList();
  }

  private List<Scenario> selectScenarios(Site loadedSite) {
    if (!scenarios.isEmpty()) {
      return scenarios.stream().map(Scenario::parse).distinct().toList();
    }
    if (loadedSite.hasOwnJobs()) {
      return List.of(Scenario.RECORDED);
    }
    if (suite == null && !site.hasJobs()) {
      return Mix.fitsOn(buildMixCluster())
          ? List.of(Scenario.of(Mix.SPARK), Scenario.of(Mix.NIGHTLY), Scenario.atLoad(90))
          : List.of(Scenario.atLoad(90));
    }
    return suite != null ? Scenario.SUITE : SAMPLE_LOADS.stream().map(Scenario::atLoad).toList();
  }
}
