package org.yarndeadline.benchmarks.report;

import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;

/** Compares the deadline scheduler with a baseline on one scenario. */
public final class ScenarioComparison {
  /** The replay differs from the record beyond this share of the misses, and beyond the count. */
  private static final double REPLAY_TOLERANCE = 0.2;

  private static final int REPLAY_TOLERANCE_COUNT = 2;

  /** One main figure of the deadline scheduler, and what it is compared with. */
  record KeyFigure(String label, String value, String reference) {}

  final ScenarioRuns scenario;
  final SchedulerRuns before;
  final SchedulerRuns after;
  final List<OutcomePair> pairs;
  private final String baselineName;

  private ScenarioComparison(
      ScenarioRuns scenario, SchedulerRuns before, SchedulerRuns after, String presentName) {
    this.scenario = scenario;
    this.before = before;
    this.after = after;
    baselineName = isAgainstPresentScheduler() ? presentName : before.scheduler();
    pairs =
        IntStream.range(0, Math.min(before.outcomes().size(), after.outcomes().size()))
            .mapToObj(
                index -> new OutcomePair(before.outcomes().get(index), after.outcomes().get(index)))
            .toList();
  }

  /**
   * Uses the operator's scheduler as the baseline, or else the best peer. Returns empty unless both
   * the deadline scheduler and another scheduler ran.
   *
   * @param presentName the name of the operator's scheduler
   */
  public static Optional<ScenarioComparison> of(ScenarioRuns scenario, String presentName) {
    Optional<SchedulerRuns> nonPreempting = scenario.findRuns(SchedulerUnderTest.DEADLINE);
    boolean preempts = nonPreempting.isEmpty();
    Optional<SchedulerRuns> before =
        scenario
            .findRuns(SchedulerUnderTest.CURRENT)
            .or(() -> scenario.findBestPeer(preempts))
            .or(() -> scenario.findBestPeer(!preempts));
    return nonPreempting
        .or(() -> scenario.findRuns(SchedulerUnderTest.DEADLINE_PREEMPT))
        .flatMap(after ->
            before.map(baseline -> new ScenarioComparison(scenario, baseline, after, presentName)));
  }

  public String getTitle() {
    return scenario.title();
  }

  public String getVariant() {
    return after.runs().getFirst().workload().variant();
  }

  boolean isAgainstPresentScheduler() {
    return before.scheduler().equals(SchedulerUnderTest.CURRENT.toString());
  }

  String getBaselineName() {
    return baselineName;
  }

  /** Saved runs have no outcomes by job, so only their net difference is known. */
  SignTest getSignTest() {
    int netGain = before.getMissedCount() - after.getMissedCount();
    return pairs.isEmpty()
        ? new SignTest(Math.max(0, netGain), Math.max(0, -netGain))
        : new SignTest(
            OutcomePair.count(pairs, OutcomePair::isNewlyMet),
            OutcomePair.count(pairs, OutcomePair::isNewlyMissed));
  }

  List<KeyFigure> buildKeyFigures() {
    List<KeyFigure> figures = new ArrayList<>();
    if (before.getDeadlineCount() > 0) {
      figures.add(
          new KeyFigure(
              "Missed deadlines",
              after.getMissedCount() + " of " + after.getDeadlineCount(),
              baselineName
                  + " misses "
                  + before.getMissedCount()
                  + (scenario.recordedMissCount() == null
                      ? ""
                      : "; the real cluster missed " + scenario.recordedMissCount())));
    }
    Measure turnaround =
        Double.isNaN(before.computeMean(Measure.TURNAROUND_WITHOUT_DEADLINE))
            ? Measure.TURNAROUND
            : Measure.TURNAROUND_WITHOUT_DEADLINE;
    figures.add(
        new KeyFigure(
            turnaround == Measure.TURNAROUND
                ? "Mean time of jobs"
                : "Mean time of jobs with no deadline",
            JobLabels.formatDuration(after.computeMean(turnaround)),
            JobLabels.formatDuration(before.computeMean(turnaround)) + " under " + baselineName));
    if (!pairs.isEmpty()) {
      figures.add(
          new KeyFigure(
              "Jobs over 10% slower",
              OutcomePair.count(pairs, OutcomePair::isSlower) + " of " + pairs.size(),
              OutcomePair.count(pairs, OutcomePair::isFaster) + " are over 10% faster"));
    }
    return figures;
  }

  /** Returns sentences on how certain the figures are, and on the alternative schedulers. */
  List<String> buildRemarks() {
    if (before.getDeadlineCount() == 0) {
      return List.of("No job has a deadline.");
    }
    List<String> remarks = new ArrayList<>();
    if (!pairs.isEmpty()) {
      remarks.add(getSignTest().describe());
    }
    Integer recordedCount = scenario.recordedMissCount();
    if (recordedCount != null
        && isAgainstPresentScheduler()
        && Math.abs(recordedCount - before.getMissedCount())
            > Math.max(REPLAY_TOLERANCE_COUNT, REPLAY_TOLERANCE * recordedCount)) {
      remarks.add(
          "The replay of %s misses %d where the real cluster missed %d, so it lacks part of what happened there. The notes say what was assumed."
              .formatted(baselineName, before.getMissedCount(), recordedCount));
    }
    if (!scenario.repetitions().isEmpty()) {
      remarks.add(
          "These figures are the first seed's, because all seeds replay the same jobs. On the others, the deadline scheduler misses %s, and %s %s."
              .formatted(formatRepeatedMisses(after), baselineName, formatRepeatedMisses(before)));
    }
    scenario
        .findBestPeer(/* preempts= */ false)
        .filter(peer -> peer.getMissedCount() < before.getMissedCount())
        .ifPresent(peer ->
            remarks.add(
                "The best set-up of Hadoop's own that does not preempt, %s, misses %d."
                    .formatted(peer.scheduler(), peer.getMissedCount())));
    scenario
        .findRuns(SchedulerUnderTest.DEADLINE_PREEMPT)
        .ifPresent(
            runs -> remarks.add(describeLoss("With preemption on, the deadline scheduler", runs)));
    scenario
        .findBestPeer(/* preempts= */ true)
        .ifPresent(peer ->
            remarks.add(
                describeLoss(
                    "The best set-up of Hadoop's own that preempts, " + peer.scheduler() + ",",
                    peer)));
    return List.copyOf(remarks);
  }

  private static String describeLoss(String subject, SchedulerRuns runs) {
    return "%s misses %d, and %s of all work is lost and done again."
        .formatted(
            subject,
            runs.getMissedCount(),
            Measure.WORK_LOST.format(runs.computeMean(Measure.WORK_LOST)));
  }

  private String formatRepeatedMisses(SchedulerRuns runs) {
    IntSummaryStatistics counts =
        scenario.repetitions().stream()
            .filter(run -> run.scheduler().equals(runs.scheduler()))
            .mapToInt(run -> run.latenessSeconds().size())
            .summaryStatistics();
    return counts.getMin() + (counts.getMax() > counts.getMin() ? " to " + counts.getMax() : "");
  }
}
