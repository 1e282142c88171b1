package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.yarndeadline.forecast.TextFormat;

/**
 * The content of a comparison report.
 *
 * @param recommendation the answer in one line; empty if nothing was compared
 * @param notices caveats that accompany the results
 * @param sizing the required node counts, if {@code --size-for} was given
 * @param setup a description of what was run, by heading
 */
public record Report(
    String recommendation,
    List<ScenarioComparison> comparisons,
    List<String> notices,
    List<String> sizing,
    List<Chart> sizingCharts,
    Map<String, String> setup,
    List<Table> tables) {

  /** Formats the report for a terminal, with the recommendation last, where it stays visible. */
  public String toText() {
    List<String> parts = new ArrayList<>(tables.stream().map(Table::toText).toList());
    parts.add(
        joinLines(
            setup.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .toList()));
    comparisons.forEach(comparison -> parts.add(formatComparison(comparison)));
    parts.add(joinLines(sizing));
    parts.add(joinLines(notices.stream().map(notice -> "Note: " + notice).toList()));
    parts.add(recommendation.isEmpty() ? "" : recommendation + "\n");
    parts.removeIf(String::isEmpty);
    return String.join("\n", parts);
  }

  /** Returns the tables of figures in Markdown. */
  public String toMarkdown() {
    return tables.stream().map(Table::toMarkdown).collect(Collectors.joining("\n"));
  }

  private static String formatComparison(ScenarioComparison comparison) {
    List<String> lines = new ArrayList<>();
    comparison
        .buildKeyFigures()
        .forEach(figure ->
            lines.add(figure.label() + ": " + figure.value() + " (" + figure.reference() + ")"));
    lines.addAll(comparison.buildRemarks());
    return joinLines(List.of(comparison.getTitle())) + joinLines(lines).indent(2);
  }

  private static String joinLines(List<String> texts) {
    return texts.stream()
        .map(text -> TextFormat.sanitizeLine(text) + "\n")
        .collect(Collectors.joining());
  }
}
