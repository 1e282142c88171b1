package org.yarndeadline.benchmarks.report;

import java.util.List;
import java.util.function.ToIntFunction;

/** The one-line answer to whether the operator should switch schedulers. */
public final class Recommendation {
  private Recommendation() {}

  /**
   * Returns the answer, or the empty string if nothing was compared.
   *
   * @param comparisons scenarios with different jobs
   * @param hasOwnDeadlines whether both the jobs and their deadlines are the user's
   */
  public static String build(List<ScenarioComparison> comparisons, boolean hasOwnDeadlines) {
    if (comparisons.isEmpty()) {
      return "";
    }
    int deadlineCount = sumOver(comparisons, comparison -> comparison.after.getDeadlineCount());
    if (deadlineCount == 0) {
      return "No answer: no job has a deadline.";
    }
    SignTest test =
        comparisons.stream()
            .map(ScenarioComparison::getSignTest)
            .reduce(SignTest::plus)
            .orElseThrow();
    String advice =
        !test.isSignificant()
            ? "No clear difference"
            : !test.isGain() ? "Do not switch" : hasOwnDeadlines ? "Switch" : "Worth a trial";
    List<String> names =
        comparisons.stream().map(ScenarioComparison::getBaselineName).distinct().toList();
    return "%s: the deadline scheduler misses %d of %d deadlines, and %s misses %d."
        .formatted(
            advice,
            sumOver(comparisons, comparison -> comparison.after.getMissedCount()),
            deadlineCount,
            comparisons.getFirst().isAgainstPresentScheduler()
                ? names.getFirst() + ", the present scheduler,"
                : names.size() == 1 ? names.getFirst() : "each scenario's best peer",
            sumOver(comparisons, comparison -> comparison.before.getMissedCount()));
  }

  private static int sumOver(
      List<ScenarioComparison> comparisons, ToIntFunction<ScenarioComparison> count) {
    return comparisons.stream().mapToInt(count).sum();
  }
}
