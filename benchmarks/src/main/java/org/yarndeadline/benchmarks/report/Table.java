package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A titled grid of text, whose first row is its headings.
 *
 * @param note a sentence to show below it, or the empty string
 */
public record Table(String title, List<List<String>> rows, String note) {
  public Table(String title, List<List<String>> rows) {
    this(title, rows, "");
  }

  /** Returns the table in Markdown, for cells that contain no text from users. */
  public String toMarkdown() {
    List<String> lines = new ArrayList<>();
    rows.forEach(row -> lines.add("| " + String.join(" | ", row) + " |\n"));
    lines.add(1, "|---".repeat(rows.getFirst().size()) + "|\n");
    return "### "
        + title
        + "\n\n"
        + String.join("", lines)
        + (note.isEmpty() ? "" : "\n" + note + "\n");
  }

  /** The table in aligned columns: the first to the left and the others to the right. */
  public String toText() {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    var text = new StringBuilder(title).append('\n');
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        String padding = " ".repeat(widths[column] - row.get(column).length());
        text.append("  ").append(column == 0 ? row.get(0) + padding : padding + row.get(column));
      }
      text.append('\n');
    }
    return text + (note.isEmpty() ? "" : "  " + note + "\n");
  }
}
