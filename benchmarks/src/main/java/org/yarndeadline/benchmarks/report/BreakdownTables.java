package org.yarndeadline.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.forecast.TextFormat;

/** The tables that show which queues, users, pipelines and jobs lose by a switch. */
final class BreakdownTables {
  private static final int MAX_ROWS = 15;
  private static final int MAX_NAME_LENGTH = 120;

  private BreakdownTables() {}

  static List<Table> buildAll(List<OutcomePair> pairs) {
    return Stream.of(
            buildGroupTable(pairs, "Queue", Job::queue),
            buildGroupTable(pairs, "User", Job::user),
            buildGroupTable(
                pairs, "Pipeline", job -> job.stage() == null ? "" : job.stage().pipeline()),
            buildRegressionTable(pairs))
        .filter(table -> table.rows().size() > 1)
        .toList();
  }

  /** The groups with the most newly missed deadlines come first, and then those that slow most. */
  private static Table buildGroupTable(
      List<OutcomePair> pairs, String heading, Function<Job, String> key) {
    Map<String, List<OutcomePair>> groups =
        pairs.stream()
            .collect(
                Collectors.groupingBy(
                    pair -> key.apply(pair.after().job()), TreeMap::new, Collectors.toList()));
    groups.remove("");
    Comparator<List<OutcomePair>> worstFirst =
        Comparator.<List<OutcomePair>>comparingInt(
                group -> -OutcomePair.count(group, OutcomePair::isNewlyMissed))
            .thenComparingDouble(group ->
                computeMeanTurnaround(group, OutcomePair::before)
                    / computeMeanTurnaround(group, OutcomePair::after));
    return buildTable(
        "By " + heading.toLowerCase(Locale.ROOT) + ": those that fare worst come first",
        List.of(
            heading,
            "Jobs",
            "Missed before",
            "Missed after",
            "Newly missed",
            "Time before",
            "Time after",
            "Slower jobs"),
        groups.entrySet().stream().sorted(Map.Entry.comparingByValue(worstFirst)).toList(),
        group -> formatGroup(group.getKey(), group.getValue()));
  }

  private static List<String> formatGroup(String name, List<OutcomePair> group) {
    return List.of(
        TextFormat.abbreviate(name, MAX_NAME_LENGTH),
        String.valueOf(group.size()),
        String.valueOf(OutcomePair.count(group, pair -> pair.before().isLate())),
        String.valueOf(OutcomePair.count(group, pair -> pair.after().isLate())),
        String.valueOf(OutcomePair.count(group, OutcomePair::isNewlyMissed)),
        JobLabels.formatDuration(computeMeanTurnaround(group, OutcomePair::before)),
        JobLabels.formatDuration(computeMeanTurnaround(group, OutcomePair::after)),
        String.valueOf(OutcomePair.count(group, OutcomePair::isSlower)));
  }

  /** Newly missed deadlines come first. */
  private static Table buildRegressionTable(List<OutcomePair> pairs) {
    return buildTable(
        "The jobs that lose most",
        List.of(
            "Job", "ID", "Submitted", "User", "Queue", "Time before", "Time after", "Its deadline"),
        pairs.stream()
            .filter(pair -> pair.isNewlyMissed() || pair.isSlower())
            .sorted(
                Comparator.comparing(OutcomePair::isNewlyMissed)
                    .thenComparingDouble(OutcomePair::getTurnaroundIncreaseSeconds)
                    .reversed())
            .toList(),
        BreakdownTables::formatJob);
  }

  private static List<String> formatJob(OutcomePair pair) {
    Job job = pair.after().job();
    String lateLabel = pair.isNewlyMissed() ? "newly missed" : "missed either way";
    return List.of(
        JobLabels.formatName(job),
        JobLabels.formatId(job),
        JobLabels.formatSubmitTime(job),
        job.user(),
        job.queue(),
        JobLabels.formatDuration(pair.before().turnaroundSeconds()),
        JobLabels.formatDuration(pair.after().turnaroundSeconds()),
        !job.hasDeadline() ? "none" : pair.after().isLate() ? lateLabel : "met");
  }

  private static <T> Table buildTable(
      String title, List<String> headings, List<T> items, Function<T, List<String>> formatter) {
    return new Table(
        title,
        Stream.concat(Stream.of(headings), items.stream().limit(MAX_ROWS).map(formatter)).toList(),
        items.size() > MAX_ROWS
            ? "These are the first %d of %d. --jobs-csv saves every job."
                .formatted(MAX_ROWS, items.size())
            : "");
  }

  private static double computeMeanTurnaround(
      List<OutcomePair> pairs, Function<OutcomePair, JobOutcome> outcomeSelector) {
    return pairs.stream()
        .map(outcomeSelector)
        .mapToDouble(JobOutcome::turnaroundSeconds)
        .average()
        .orElse(0);
  }
}
