package org.yarndeadline.cli;

import java.util.Map;
import picocli.CommandLine.Option;

/** The options that select which stored outcomes a command reads. */
final class OutcomeFilterOptions {
  @Option(
      names = {"--from", "--since"},
      paramLabel = "TIME",
      description =
          "A time ago (24h), a date or an instant. Default: 7d to report, 30d to suggest.")
  private String from = "";

  @Option(
      names = {"--to", "--until"},
      paramLabel = "TIME",
      description = "Likewise. Default: now.")
  private String to = "";

  @Option(
      names = "--queue",
      paramLabel = "QUEUE",
      description = "Only this queue and those beneath it.")
  private String queue = "";

  @Option(names = "--user", paramLabel = "USER", description = "Only this user's jobs.")
  private String user = "";

  @Option(names = "--pipeline", paramLabel = "NAME", description = "Only this pipeline.")
  private String pipeline = "";

  Map<String, String> toQueryParameters() {
    return Map.of("from", from, "to", to, "queue", queue, "user", user, "pipeline", pipeline);
  }
}
