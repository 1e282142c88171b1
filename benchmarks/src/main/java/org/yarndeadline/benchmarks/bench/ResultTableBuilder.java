package org.yarndeadline.benchmarks.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.report.Table;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/** Builds a table with one column per scheduler. */
final class ResultTableBuilder<T> {
  private final String title;
  private final Map<SchedulerUnderTest, T> results;
  private final List<List<String>> rows = new ArrayList<>();

  ResultTableBuilder(String title, Map<SchedulerUnderTest, T> results) {
    this.title = title;
    this.results = results;
    appendCells("", results.keySet().stream().map(SchedulerUnderTest::toString));
  }

  /** Adds a row of {@code metric} values. A non-finite value is shown as a dash. */
  ResultTableBuilder<T> addRow(String name, String format, ToDoubleFunction<T> metric) {
    appendCells(
        name,
        results.values().stream()
            .mapToDouble(metric)
            .mapToObj(
                value -> Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "-"));
    return this;
  }

  /**
   * Adds a row of each scheduler's {@code cost} divided by the deadline scheduler's, if that was
   * run.
   */
  ResultTableBuilder<T> addRatioRow(String name, ToDoubleFunction<T> cost) {
    T deadlineResult = results.get(SchedulerUnderTest.DEADLINE);
    return deadlineResult == null
        ? this
        : addRow(
            name,
            "%.2fx",
            result -> cost.applyAsDouble(result) / cost.applyAsDouble(deadlineResult));
  }

  Table build() {
    return new Table(title, rows);
  }

  private void appendCells(String name, Stream<String> cells) {
    rows.add(Stream.concat(Stream.of(name), cells).toList());
  }
}
