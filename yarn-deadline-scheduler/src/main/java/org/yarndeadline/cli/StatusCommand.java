package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Lists jobs against their deadlines, those at risk first.")
final class StatusCommand implements Callable<Integer> {
  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Option(
      names = "--queue",
      paramLabel = "QUEUE",
      description = "Only this queue and those beneath it.")
  private String queue = "";

  @Option(names = "--user", paramLabel = "USER", description = "Only this user's jobs.")
  private String user = "";

  @Option(
      names = "--verdict",
      paramLabel = "LIST",
      description = "Only these: at-risk, late, hopeless, on-track, no-deadline.")
  private String statusFilter = "";

  @Option(
      names = "--finished",
      description = "List the jobs that ended last instead: met, late, failed, no-deadline.")
  private boolean finished;

  @Option(names = "--limit", paramLabel = "N", description = "List at most this many jobs.")
  private String limit = "";

  @Option(
      names = "--strict",
      description = "Exit with 5 if a listed job is at risk, late or hopeless.")
  private boolean strict;

  @Override
  public Integer call() throws CommandException, InterruptedException {
    JsonNode response =
        cluster
            .connect()
            .get(
                "jobs",
                Map.of(
                    "queue",
                    queue,
                    "user",
                    user,
                    "verdict",
                    statusFilter,
                    "limit",
                    limit,
                    "state",
                    finished ? "finished" : ""));
    output.print(response, () -> appendModeNote(response, buildRows(response)));
    return strict && response.findValuesAsText("verdict").stream().anyMatch(JobView::isAlertStatus)
        ? ExitCodes.STRICT_CHECK_FAILED
        : ExitCodes.SUCCESS;
  }

  private static List<List<String>> appendModeNote(JsonNode response, List<List<String>> rows) {
    List<List<String>> allRows = new ArrayList<>(rows);
    if (response.path("mode").asText().equals("watch")) {
      allRows.add(List.of("Watch mode: CapacityScheduler makes every decision."));
    }
    return allRows;
  }

  private List<List<String>> buildRows(JsonNode response) {
    int total = response.path("total").asInt();
    if (total == 0) {
      return List.of(List.of("No jobs."));
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "APPLICATION",
            "NAME",
            "USER",
            "QUEUE",
            "VERDICT",
            "DEADLINE",
            finished ? "FINISHED" : "PREDICTED FINISH",
            finished ? "STATUS" : "WAITING"));
    for (JsonNode json : response.path("jobs")) {
      JobView job = new JobView(json);
      rows.add(
          List.of(
              job.getText("/id"),
              job.getAbbreviatedName(),
              job.getText("/user"),
              job.getText("/queue"),
              job.formatCode("/verdict"),
              job.getText("/deadline"),
              job.getFinishTime(),
              job.getText(finished ? "/finalStatus" : "/wait/text")));
    }
    if (response.findValue("pipeline") != null) {
      for (int row = 0; row < rows.size(); row++) {
        List<String> cells = new ArrayList<>(rows.get(row));
        cells.add(
            row == 0
                ? "PIPELINE"
                : new JobView(response.path("jobs").get(row - 1)).formatPipelineStatus());
        rows.set(row, cells);
      }
    }
    if (rows.size() <= total) {
      rows.add(List.of("... and " + (total - response.path("jobs").size()) + " more."));
    }
    return List.copyOf(rows);
  }
}
