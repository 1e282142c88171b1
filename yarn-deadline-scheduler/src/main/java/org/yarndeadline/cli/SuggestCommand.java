package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.text.StringEscapeUtils;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.settings.SettingKeys;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "suggest",
    description = {
      "Prints rules for recurring jobs and pipelines with no deadline, from when they usually end.",
      "It changes nothing: paste those that you want into capacity-scheduler.xml, and refresh."
    })
final class SuggestCommand implements Callable<Integer> {
  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  @Mixin private final OutcomeFilterOptions filter = new OutcomeFilterOptions();
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Override
  public Integer call() throws CommandException, InterruptedException {
    JsonNode response = cluster.connect().get("suggestions", filter.toQueryParameters());
    output.print(response, () -> buildLines(response).stream().map(List::of).toList());
    return ExitCodes.SUCCESS;
  }

  private static List<String> buildLines(JsonNode response) {
    if (response.path("suggestions").isEmpty()) {
      return List.of(
          "<!-- No job or pipeline without a deadline has succeeded three times since "
              + response.path("from").asText()
              + ". -->");
    }
    List<String> rules = new ArrayList<>();
    response.path("rules").forEach(rule -> rules.add(rule.asText()));
    List<String> lines = new ArrayList<>();
    lines.add("<!-- This list replaces the present one, and begins with its rules. -->");
    lines.add(formatProperty("rules", String.join(",", rules)));
    for (JsonNode suggestion : response.path("suggestions")) {
      lines.add("");
      lines.add(
          "<!-- A %s that usually takes %s, over %s runs. -->"
              .formatted(
                  suggestion.path("kind").asText(),
                  TextFormat.formatDuration(suggestion.path("usualMs").asLong()),
                  suggestion.path("runs")));
      String prefix = "rule." + suggestion.path("rule").asText() + ".";
      JsonNode settings = suggestion.path("settings");
      settings
          .fieldNames()
          .forEachRemaining(
              field -> lines.add(formatProperty(prefix + field, settings.get(field).asText())));
    }
    return List.copyOf(lines);
  }

  private static String formatProperty(String name, String value) {
    return "<property><name>%s</name><value>%s</value></property>"
        .formatted(
            StringEscapeUtils.escapeXml10(SettingKeys.PREFIX + name),
            StringEscapeUtils.escapeXml10(value));
  }
}
