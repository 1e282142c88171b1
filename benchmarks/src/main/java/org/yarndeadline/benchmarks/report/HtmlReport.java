package org.yarndeadline.benchmarks.report;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;

/** A {@link Report} as one page, which loads nothing and has no script. */
public final class HtmlReport {
  private final ChartRenderer renderer;
  private final StringBuilder links = new StringBuilder();
  private final StringBuilder sections = new StringBuilder();
  private int sectionCount;

  private HtmlReport(ChartRenderer renderer) {
    this.renderer = renderer;
  }

  public static String render(Report report) throws IOException {
    try (var renderer = new ChartRenderer()) {
      var page = new HtmlReport(renderer);
      page.addSections(report);
      String recommendation =
          report.recommendation().isEmpty()
              ? ""
              : renderParagraph("recommendation", report.recommendation());
      return new StringSubstitutor(
              Map.of(
                  "recommendation", recommendation, "links", page.links, "sections", page.sections))
          .setDisableSubstitutionInValues(true)
          .replace(ChartRenderer.readResource("report.html"));
    }
  }

  private void addSections(Report report) throws IOException {
    startSection("Results", "Results");
    for (ScenarioComparison comparison : report.comparisons()) {
      sections.append(renderElement("h3", comparison.getTitle())).append("<div class=\"figures\">");
      for (ScenarioComparison.KeyFigure figure : comparison.buildKeyFigures()) {
        sections
            .append("<p>")
            .append(renderElement("span", figure.label()))
            .append(renderElement("strong", figure.value()))
            .append(renderElement("small", figure.reference()))
            .append("</p>");
      }
      sections.append("</div>\n");
      addList(comparison.buildRemarks());
    }
    report.notices().forEach(notice -> sections.append(renderParagraph("notice", notice)));
    if (!report.sizing().isEmpty()) {
      startSection("Nodes", "How many nodes");
      sections.append(renderParagraph("answer", String.join(" ", report.sizing())));
      addCharts(report.sizingCharts());
    }
    startSection("Set-up", "What was run");
    sections.append(
        renderParagraph(
            "method",
            "The real scheduler classes, on a simulated cluster. Trust it for totals over many jobs, and not for one job's time."));
    sections.append("<dl>");
    report
        .setup()
        .forEach((term, text) ->
            sections.append(renderElement("dt", term)).append(renderElement("dd", text)));
    sections.append("</dl>\n");
    for (ScenarioComparison comparison : report.comparisons()) {
      startSection(
          report.comparisons().size() == 1
              ? "Who loses"
              : comparison.after.runs().getFirst().workload().formatScenario(),
          comparison.getTitle());
      addCharts(ComparisonCharts.buildAll(comparison));
      BreakdownTables.buildAll(comparison.pairs).forEach(this::addTable);
    }
    startSection("All figures", "All figures");
    report.tables().forEach(this::addTable);
  }

  private void startSection(String linkText, String heading) {
    sectionCount++;
    links.append("<a href=\"#section-%d\">%s</a>".formatted(sectionCount, escapeHtml4(linkText)));
    sections.append(
        "<h2 id=\"section-%d\">%s</h2>\n".formatted(sectionCount, escapeHtml4(heading)));
  }

  private void addList(List<String> items) {
    sections.append("<ul>");
    items.forEach(item -> sections.append(renderElement("li", item)));
    sections.append("</ul>\n");
  }

  private void addCharts(List<Chart> charts) throws IOException {
    sections.append("<div class=\"charts\">");
    for (Chart chart : charts) {
      sections.append(renderer.renderSvg(chart));
    }
    sections.append("</div>\n");
  }

  /** Each cell has its heading, which a narrow screen shows above it. */
  private void addTable(Table table) {
    List<String> headings = table.rows().getFirst();
    sections.append(renderElement("h3", table.title())).append("<table><thead><tr>");
    headings.forEach(heading -> sections.append(renderElement("th", heading)));
    sections.append("</tr></thead>\n");
    for (List<String> row : table.rows().subList(1, table.rows().size())) {
      sections.append("<tr>");
      for (int column = 0; column < row.size(); column++) {
        sections.append(
            "<td data-heading=\"%s\">%s</td>"
                .formatted(escapeHtml4(headings.get(column)), escapeHtml4(row.get(column))));
      }
      sections.append("</tr>\n");
    }
    sections.append("</table>\n");
    if (!table.note().isEmpty()) {
      sections.append(renderParagraph("note", table.note()));
    }
  }

  private static String renderParagraph(String cssClass, String text) {
    return "<p class=\"" + cssClass + "\">" + escapeHtml4(text) + "</p>\n";
  }

  private static String renderElement(String tag, String text) {
    return "<" + tag + ">" + escapeHtml4(text) + "</" + tag + ">";
  }
}
