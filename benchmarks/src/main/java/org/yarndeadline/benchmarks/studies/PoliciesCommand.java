package org.yarndeadline.benchmarks.studies;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs studies and prints each metric's mean over the seeds. */
@Command(
    name = "policies",
    sortOptions = false,
    description = "Runs a policy's own scenario, beside its classic rivals.")
public final class PoliciesCommand implements Callable<Integer> {
  private enum Study {
    ECT,
    LARGEST_AREA,
    URGENCY,
    LOAD_BALANCING,
    PLACEMENT;

    @Override
    public String toString() {
      return EnumNames.toKebabCase(this);
    }
  }

  @Spec private @Nullable CommandSpec spec;

  @Parameters(paramLabel = "SCENARIO", arity = "1..*", description = "${COMPLETION-CANDIDATES}.")
  private List<Study> studies = List.of();

  @Option(
      names = "--seed",
      split = ",",
      paramLabel = "N",
      description = "Each is a run. Default: 101 to 105; tuning used 1 to 4.")
  private List<Long> seeds = List.of(101L, 102L, 103L, 104L, 105L);

  @Option(names = "--only", split = ",", paramLabel = "ROW", description = "Only these rows.")
  private List<String> selectedRows = List.of();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A Hadoop or plugin setting for every row. May be repeated.")
  private Map<String, String> settings = Map.of();

  @Option(
      names = "--swf",
      paramLabel = "FILE",
      description = "For largest-area, which needs it: " + LargestAreaStudy.LOG_DESCRIPTION + ".")
  private @Nullable Path swf;

  @Override
  public Integer call() throws IOException {
    if (swf == null && studies.contains(Study.LARGEST_AREA)) {
      throw new InputException(
          "largest-area needs --swf FILE: " + LargestAreaStudy.LOG_DESCRIPTION);
    }
    for (Study study : studies) {
      List<List<Trial>> bySeed = seeds.stream().map(seed -> createTrials(study, seed)).toList();
      for (int tableIndex = 0; tableIndex < bySeed.get(0).size(); tableIndex++) {
        int trialIndex = tableIndex;
        Table result = runTrials(bySeed.stream().map(trials -> trials.get(trialIndex)).toList());
        requireNonNull(spec).commandLine().getOut().println(result.toText());
      }
      if (study == Study.ECT && selectedRows.isEmpty()) {
        requireNonNull(spec).commandLine().getOut().println(PetriStudy.buildTable(seeds).toText());
      }
    }
    return ExitCode.OK;
  }

  private List<Trial> createTrials(Study study, long seed) {
    return switch (study) {
      case ECT -> EctStudy.createTrials(seed);
      case LARGEST_AREA -> LargestAreaStudy.createTrials(seed, requireNonNull(swf));
      case URGENCY -> UrgencyStudy.createTrials(seed);
      case LOAD_BALANCING -> LoadStudy.createTrials(seed);
      case PLACEMENT -> PlacementStudy.createTrials(seed);
    };
  }

  private Table runTrials(List<Trial> bySeed) throws IOException {
    Trial first = bySeed.get(0);
    List<String> headings = new ArrayList<>(List.of(""));
    first.metrics().forEach(metric -> headings.add(metric.heading()));
    List<List<String>> rows = new ArrayList<>(List.of(headings));
    for (SchedulerConfig config : selectConfigs(first.schedulerConfigs())) {
      List<List<JobOutcome>> runs = new ArrayList<>();
      for (Trial trial : bySeed) {
        runs.add(config.withOverrides(settings).runWorkload(trial.workload()));
      }
      List<String> row = new ArrayList<>(List.of(config.name()));
      first.metrics().forEach(metric -> row.add(formatMean(runs, metric)));
      rows.add(row);
    }
    return new Table(first.title() + ", seeds " + seeds, rows);
  }

  private List<SchedulerConfig> selectConfigs(List<SchedulerConfig> configs) {
    List<String> names = configs.stream().map(SchedulerConfig::name).toList();
    if (!names.containsAll(selectedRows)) {
      throw new InputException("--only takes rows of the scenario: " + String.join(", ", names));
    }
    return configs.stream()
        .filter(row -> selectedRows.isEmpty() || selectedRows.contains(row.name()))
        .toList();
  }

  private static String formatMean(List<List<JobOutcome>> runs, StudyMetric metric) {
    OptionalDouble mean =
        runs.stream().mapToDouble(metric.runFunction()).filter(Double::isFinite).average();
    return mean.isEmpty()
        ? "-"
        : String.format(Locale.ROOT, "%.1f%s", mean.getAsDouble(), metric.unit());
  }
}
