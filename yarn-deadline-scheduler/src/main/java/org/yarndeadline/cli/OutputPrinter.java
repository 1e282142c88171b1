package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.TextFormat;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints a command's result as text or as JSON. */
final class OutputPrinter {
  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  /**
   * Prints {@code result} with --json, otherwise {@code rows} as a table. Line breaks and terminal
   * control characters in cells are replaced.
   */
  void print(JsonNode result, Supplier<List<List<String>>> rows) {
    printText(result, () -> formatTable(rows.get()));
  }

  void printText(JsonNode result, Supplier<String> text) {
    PrintWriter out = Objects.requireNonNull(command).commandLine().getOut();
    out.print(json ? result.toPrettyString() + System.lineSeparator() : text.get());
    out.flush();
  }

  /** A row's last cell is not padded, and does not widen its column. */
  private static String formatTable(List<List<String>> rows) {
    Map<Integer, Integer> columnWidths = new HashMap<>();
    for (List<String> row : rows) {
      for (int column = 0; column < row.size() - 1; column++) {
        columnWidths.merge(column, row.get(column).length(), Math::max);
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        String cell = TextFormat.sanitizeLine(row.get(column));
        line.append(cell)
            .append(
                " ".repeat(Math.max(0, columnWidths.getOrDefault(column, 0) - cell.length()) + 2));
      }
      text.append(line.toString().stripTrailing()).append(System.lineSeparator());
    }
    return text.toString();
  }
}
