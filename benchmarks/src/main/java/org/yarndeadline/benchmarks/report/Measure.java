package org.yarndeadline.benchmarks.report;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.yarndeadline.benchmarks.sim.JobOutcome;

/** A metric of a run. Lateness covers only the jobs that have a deadline. */
public enum Measure {
  LATE_JOBS("Late jobs", "Late", "%"),
  LATENESS("Mean lateness", "Lateness", " s"),
  WEIGHTED_LATENESS("Lateness weighted by size", "By size", " s"),
  TURNAROUND("Mean job turnaround", "Turnaround", " s"),
  TURNAROUND_WITHOUT_DEADLINE("Turnaround with no deadline", "No deadline", " s"),
  MAP_TURNAROUND("Mean map turnaround", "Maps", " s"),
  NODE_LOCAL_MAPS("Node-local maps", "Local", "%"),
  WORK_LOST("Work lost to kills", "Work lost", "%"),
  NODE_HOURS("Node-hours billed", "Node-hours", ""),
  MEMORY_IN_USE("Memory in use", "In use", "%"),
  IDLE_WHILE_ASKED("Memory idle while asked for", "Idle", "%"),
  OTHERS_LATE_JOBS("Late jobs, busiest user left out", "Others late", "%"),
  OTHERS_TURNAROUND("Turnaround, busiest user left out", "Others' turnaround", " s");

  /** The measures that the table of means shows for {@code runs}. */
  static List<Measure> getDisplayedMeasures(List<Run> runs) {
    return selectMeasures(IDLE_WHILE_ASKED, runs);
  }

  /** The measures by which one scheduler is better than another in {@code runs}. */
  static List<Measure> getPrimaryMeasures(List<Run> runs) {
    return selectMeasures(NODE_HOURS, runs);
  }

  /** Returns the measures up to {@code last}, with node-hours only if a run had an autoscaler. */
  private static List<Measure> selectMeasures(Measure last, List<Run> runs) {
    EnumSet<Measure> measures = EnumSet.range(LATE_JOBS, last);
    if (runs.stream().noneMatch(run -> run.measures().containsKey(NODE_HOURS))) {
      measures.remove(NODE_HOURS);
    }
    return List.copyOf(measures);
  }

  private final String title;
  private final String heading;
  private final String unit;

  Measure(String title, String heading, String unit) {
    this.title = title;
    this.heading = heading;
    this.unit = unit;
  }

  String getTitle() {
    return title;
  }

  String getHeading() {
    return heading;
  }

  /** A value with its unit, or a dash for NaN. */
  String format(double value) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%.1f%s", value, unit);
  }

  /**
   * Returns the mean over {@code runs}, and the half-width of its 95% confidence interval if they
   * have several seeds. Runs of one seed share their jobs, so their mean is one sample.
   */
  String formatWithInterval(List<Run> runs) {
    var samples = new SummaryStatistics();
    Results.groupRuns(runs, run -> String.valueOf(run.workload().seed())).values().stream()
        .mapToDouble(this::computeMeanOverRuns)
        .filter(Double::isFinite)
        .forEach(samples::addValue);
    String mean = format(computeMeanOverRuns(runs));
    if (samples.getN() < 2) {
      return mean;
    }
    double quantile =
        new TDistribution((double) samples.getN() - 1).inverseCumulativeProbability(0.975);
    return String.format(
        Locale.ROOT,
        "%s ± %.1f",
        mean,
        quantile * samples.getStandardDeviation() / Math.sqrt((double) samples.getN()));
  }

  /**
   * The measure of one run; NaN if no job counts towards it, or if it is sampled by {@link
   * MemoryUsageSampler}.
   */
  double compute(List<JobOutcome> outcomes, String busiestUser) {
    List<JobOutcome> deadlineOutcomes =
        filterItems(outcomes, outcome -> outcome.job().hasDeadline());
    Predicate<JobOutcome> isOther = outcome -> !outcome.job().user().equals(busiestUser);
    JobOutcome.MapTotals maps = JobOutcome.MapTotals.sumOutcomes(outcomes);
    return switch (this) {
      case LATE_JOBS -> computeMean(deadlineOutcomes, outcome -> outcome.isLate() ? 100 : 0);
      case LATENESS -> computeMean(deadlineOutcomes, JobOutcome::latenessSeconds);
      case WEIGHTED_LATENESS ->
          computeMean(
                  deadlineOutcomes,
                  outcome -> outcome.latenessSeconds() * outcome.job().gigabyteSeconds())
              / computeMean(deadlineOutcomes, outcome -> outcome.job().gigabyteSeconds());
      case TURNAROUND -> computeMean(outcomes, JobOutcome::turnaroundSeconds);
      case TURNAROUND_WITHOUT_DEADLINE ->
          computeMean(
              filterItems(outcomes, outcome -> !outcome.job().hasDeadline()),
              JobOutcome::turnaroundSeconds);
      case MAP_TURNAROUND -> maps.turnaroundSeconds() / maps.count();
      case NODE_LOCAL_MAPS -> 100.0 * maps.nodeLocalCount() / maps.blockReadCount();
      case WORK_LOST ->
          100
              * computeMean(outcomes, JobOutcome::lostGigabyteSeconds)
              / computeMean(outcomes, outcome -> outcome.job().gigabyteSeconds());
      case NODE_HOURS, MEMORY_IN_USE, IDLE_WHILE_ASKED -> Double.NaN;
      case OTHERS_LATE_JOBS -> LATE_JOBS.compute(filterItems(outcomes, isOther), busiestUser);
      case OTHERS_TURNAROUND -> TURNAROUND.compute(filterItems(outcomes, isOther), busiestUser);
    };
  }

  /** The mean over those runs that have this measure; NaN if none has. */
  double computeMeanOverRuns(List<Run> runs) {
    return computeMean(
        filterItems(runs, run -> run.measures().containsKey(this)),
        run -> requireNonNull(run.measures().get(this)));
  }

  private static <T> List<T> filterItems(List<T> items, Predicate<T> predicate) {
    return items.stream().filter(predicate).toList();
  }

  private static <T> double computeMean(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).average().orElse(Double.NaN);
  }
}
