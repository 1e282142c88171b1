package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.yarndeadline.outcome.Summary;
import org.yarndeadline.outcome.SummaryTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Counts the deadlines that were met and missed, by queue, user, pipeline and cause.")
final class ReportCommand implements Callable<Integer> {
  /** Together with the tables, this fills about one terminal screen. */
  private static final int MAX_LISTED_MISSES = 10;

  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  @Mixin private final OutcomeFilterOptions filter = new OutcomeFilterOptions();
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Option(
      names = "--by",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "GROUP",
      description = "Only these: queue, user, pipeline, cause, day.")
  private List<Summary.Grouping> groupings = new ArrayList<>();

  @Option(names = "--csv", description = "Print CSV.")
  private boolean csv;

  @Option(names = "--strict", description = "Exit with 5 if a deadline was missed.")
  private boolean strict;

  @Override
  public Integer call() throws CommandException, InterruptedException {
    JsonNode summary = cluster.connect().get("outcomes", filter.toQueryParameters());
    if (csv) {
      output.printText(summary, () -> SummaryTable.formatCsv(summary, groupings));
    } else {
      output.print(summary, () -> buildRows(summary));
    }
    return strict && !summary.path("outcomes").isEmpty()
        ? ExitCodes.STRICT_CHECK_FAILED
        : ExitCodes.SUCCESS;
  }

  private List<List<String>> buildRows(JsonNode summary) {
    List<List<String>> table = SummaryTable.buildRows(summary, groupings);
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("From " + summary.path("from").asText() + " to " + summary.path("to").asText()));
    rows.add(
        table.get(0).stream()
            .map(cell -> cell.toUpperCase(Locale.ROOT).replace('_', ' '))
            .toList());
    rows.addAll(table.subList(1, table.size()));
    List<String> notes = new ArrayList<>();
    long preventableMissCount = summary.at("/jobs/preemptionWouldHaveSaved").asLong();
    if (preventableMissCount > 0) {
      notes.add(
          "Preemption would probably have saved " + preventableMissCount + " of the late jobs.");
    }
    if (!summary.at("/viewer/seesAll").asBoolean()) {
      notes.add("Only jobs that " + summary.at("/viewer/name").asText() + " may view are counted.");
    }
    if (summary.path("unreadableLines").asLong() > 0) {
      notes.add(summary.path("unreadableLines") + " line(s) of the record could not be read.");
    }
    for (int index = 0;
        index < Math.min(MAX_LISTED_MISSES, summary.path("outcomes").size());
        index++) {
      JobView job = new JobView(summary.path("outcomes").get(index));
      notes.add(
          "%s %s %s (%s): %s. %s"
              .formatted(
                  job.getFinishTime(),
                  job.getText("/kind"),
                  job.getAbbreviatedName(),
                  job.getText("/id"),
                  job.formatResult(),
                  job.getText("/why/text")));
    }
    if (!notes.isEmpty()) {
      rows.add(List.of(""));
      notes.forEach(note -> rows.add(List.of(note)));
    }
    return rows;
  }
}
