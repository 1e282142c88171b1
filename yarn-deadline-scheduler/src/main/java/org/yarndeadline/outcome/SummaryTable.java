package org.yarndeadline.outcome;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;
import org.yarndeadline.forecast.TextFormat;

/** A {@link Summary}'s JSON as rows, for a terminal or a spreadsheet. */
public final class SummaryTable {
  private static final List<String> HEADER =
      List.of(
          "by", "name", "met", "late", "failed", "no_deadline", "met_percent", "lateness_seconds");

  private SummaryTable() {}

  /**
   * Returns the header, the totals, and the rows of each of {@code groupings}, or of all groupings
   * if it is empty.
   */
  public static List<List<String>> buildRows(JsonNode summary, List<Summary.Grouping> groupings) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(HEADER);
    rows.add(buildRow("total", "jobs", summary.path("jobs")));
    rows.add(buildRow("total", "pipeline runs", summary.path("runs")));
    for (Summary.Grouping grouping :
        groupings.isEmpty() ? List.of(Summary.Grouping.values()) : groupings) {
      for (JsonNode group : summary.path(grouping.getJsonField())) {
        rows.add(buildRow(TextFormat.toCode(grouping), group.path("name").asText(), group));
      }
    }
    return rows;
  }

  public static String formatCsv(JsonNode summary, List<Summary.Grouping> groupings) {
    return buildRows(summary, groupings).stream()
        .map(row ->
            row.stream()
                .map(cell -> StringEscapeUtils.escapeCsv(TextFormat.escapeFormula(cell)))
                .collect(Collectors.joining(",", "", "\r\n")))
        .collect(Collectors.joining());
  }

  private static List<String> buildRow(String groupingName, String name, JsonNode counts) {
    long met = counts.path("met").asLong();
    long deadlineCount = met + counts.path("late").asLong() + counts.path("failed").asLong();
    return List.of(
        groupingName,
        name,
        counts.path("met").asText(),
        counts.path("late").asText(),
        counts.path("failed").asText(),
        counts.path("noDeadline").asText(),
        // Rounded down, so that 100 means all.
        deadlineCount == 0 ? "" : Double.toString(Math.floorDiv(1000 * met, deadlineCount) / 10.0),
        Long.toString(Math.round(counts.path("latenessMs").asLong() / 1000.0)));
  }
}
