package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.yarndeadline.forecast.TextFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Tells when one job will finish and why it waits, or why it was late.")
final class ExplainCommand implements Callable<Integer> {
  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Parameters(paramLabel = "APP", description = "An application id, or a MapReduce job id.")
  private String id = "";

  @Option(names = "--strict", description = "Exit with 5 if the job is at risk, late or hopeless.")
  private boolean strict;

  @Override
  public Integer call() throws CommandException, InterruptedException {
    JobView job = new JobView(cluster.connect().get(RestClient.buildJobPath(id), Map.of()));
    output.print(job.json(), () -> buildRows(job));
    return strict && JobView.isAlertStatus(job.getText("/verdict"))
        ? ExitCodes.STRICT_CHECK_FAILED
        : ExitCodes.SUCCESS;
  }

  private static List<List<String>> buildRows(JobView job) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Job", job.getText("/id") + " (" + job.getText("/name") + ")"));
    rows.add(
        List.of(
            "Submitted",
            job.getText("/submitted")
                + " by "
                + job.getText("/user")
                + " to "
                + job.getText("/queue")));
    rows.add(
        List.of(
            "Deadline",
            job.hasField("deadline")
                ? job.getText("/deadline") + " (" + job.formatCode("/deadlineSource") + ")"
                : job.json().path("idle").asBoolean()
                    ? "none while it is an idle session"
                    : "none"));
    if (job.hasField("rule")) {
      rows.add(List.of("Rule", job.getText("/rule")));
    }
    rows.add(
        List.of(
            "Verdict",
            job.hasField("verdict")
                ? job.formatCode("/verdict")
                : "none yet; ask again in a moment"));
    if (job.hasField("started")) {
      rows.add(List.of("Started", job.getText("/started")));
    } else if (job.hasField("prediction")) {
      rows.add(List.of("Predicted start", job.getText("/prediction/start")));
    }
    if (job.hasField("finished")) {
      rows.add(List.of("Finished", job.getFinishTime() + " (" + job.getText("/finalStatus") + ")"));
    }
    long preemptedCount = job.json().path("preemptedContainers").asLong();
    if (preemptedCount > 0) {
      rows.add(
          List.of(
              "Preempted",
              "%s %s, which lost up to %s GB-seconds of work"
                  .formatted(
                      preemptedCount,
                      preemptedCount == 1 ? "container" : "containers",
                      TextFormat.formatGigabytes(job.json().path("lostMemorySeconds").asLong()))));
    }
    if (job.hasField("why")) {
      addDelayAnalysisRows(job, rows);
    }
    if (job.hasField("prediction")) {
      rows.add(List.of("Predicted finish", job.getFinishTime()));
      rows.add(
          List.of(
              "80% range",
              job.getText("/prediction/earliest") + " to " + job.getText("/prediction/latest")));
      if (job.hasField("missProbability")) {
        long percent = Math.round(100 * job.json().path("missProbability").asDouble());
        rows.add(List.of("Chance of a miss", percent + "%"));
      }
      rows.add(List.of("Estimated from", job.getText("/prediction/text")));
    }
    if (job.hasField("order")) {
      rows.add(
          List.of(
              "Place in queue",
              job.getText("/order/place")
                  + " of "
                  + job.getText("/order/of")
                  + ": "
                  + job.getText("/order/text")));
      rows.add(
          List.of(
              "Waiting",
              job.hasField("wait")
                  ? job.getText("/wait/text")
                  : "no, it has all that it asks for"));
    }
    if (job.json().at("/wait/inTheWay").isTextual()) {
      rows.add(List.of("In its way", job.getText("/wait/inTheWay")));
    }
    if (job.hasField("pipeline")) {
      rows.add(List.of("Pipeline", job.formatPipelineStatus()));
    }
    if (job.hasField("unknownHosts")) {
      rows.add(
          List.of(
              "Unknown hosts",
              job.getText("/unknownHosts/tasks")
                  + " tasks named only hosts with no NodeManager, such as "
                  + job.getText("/unknownHosts/example")));
    }
    job.json()
        .path("tagNotes")
        .forEach(note -> rows.add(List.of("Tags", TextFormat.sanitizeLine(note.asText()))));
    return rows;
  }

  private static void addDelayAnalysisRows(JobView job, List<List<String>> rows) {
    JsonNode analysis = job.json().path("why");
    if (job.hasField("missedDeadline")) {
      rows.add(
          List.of("Missed", job.getText("/missedDeadline") + ", before the deadline was changed"));
    }
    if (analysis.hasNonNull("cause")) {
      rows.add(
          List.of(
              "Why", StringUtils.capitalize(job.formatResult()) + ". " + job.getText("/why/text")));
    }
    for (JsonNode wait : analysis.path("waits")) {
      rows.add(
          List.of(
              "Waited",
              "%s: %s, which cost it %s"
                  .formatted(
                      wait.path("reason").asText().replace('_', ' '),
                      TextFormat.formatDuration(wait.path("ms").asLong()),
                      TextFormat.formatDuration(wait.path("lostMs").asLong()))));
    }
    for (JsonNode blockingJob : analysis.path("holders")) {
      rows.add(
          List.of(
              "In its way",
              "%s in %s, which cost it %s"
                  .formatted(
                      blockingJob.path("application").asText(),
                      blockingJob.path("queue").asText(),
                      TextFormat.formatDuration(blockingJob.path("lostMs").asLong()))));
    }
  }
}
