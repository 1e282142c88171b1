package org.yarndeadline.benchmarks.demo;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;

/** Prints a run's progress and its results, in plain lines that also suit a pipe. */
final class ProgressPrinter implements Scenario.Observer {
  /** A two-minute run then fits on one screen. */
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(6);

  private final PrintWriter out;
  private final Stopwatch stopwatch = Stopwatch.createUnstarted();
  private Duration nextProgress = PROGRESS_INTERVAL;

  ProgressPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void onSubmitted(SubmittedJob job, int maps, Optional<Duration> deadline) {
    if (!stopwatch.isRunning()) {
      stopwatch.start();
    }
    String tag =
        deadline.map(time -> "tagged " + SubmittedJob.formatDeadlineTag(time)).orElse("no tag");
    printTimed("submitted " + job.getName() + ": " + maps + " maps, " + tag);
  }

  @Override
  public void onPolled(List<SubmittedJob> jobs) throws IOException {
    if (stopwatch.elapsed().compareTo(nextProgress) < 0) {
      return;
    }
    nextProgress = stopwatch.elapsed().plus(PROGRESS_INTERVAL);
    StringJoiner line = new StringJoiner(" ");
    for (SubmittedJob job : jobs) {
      line.add(String.format(Locale.ROOT, "%s %-15s", job.getName(), formatState(job)));
    }
    printTimed(line.toString().stripTrailing());
  }

  /** Prints a row for each job. The first is the earliest submitted. */
  void printResults(List<JobResult> results) {
    Instant start = results.get(0).submitted();
    out.println();
    printRow("Job", "Submitted", "Deadline", "Finish", "Result", "Data-local maps");
    for (JobResult result : results) {
      Duration submitted = Duration.between(start, result.submitted());
      printRow(
          result.name(),
          formatSeconds(submitted),
          result.deadline().map(time -> formatSeconds(submitted.plus(time))).orElse("-"),
          formatSeconds(Duration.between(start, result.finished())),
          result
              .deadline()
              .map(time -> formatDeadlineStatus(time.minus(result.getTurnaround())))
              .orElse("-"),
          result.localMaps() + " of " + result.maps());
    }
    out.println();
  }

  private static String formatState(SubmittedJob job) throws IOException {
    if (job.isDone()) {
      return "done";
    }
    int containers = job.getContainerCount();
    return containers == 0
        ? "waiting"
        : String.format(Locale.ROOT, "%3.0f%% %s", 100 * job.getProgress(), "#".repeat(containers));
  }

  private static String formatDeadlineStatus(Duration slack) {
    return slack.isNegative() ? "late" : "met";
  }

  private static String formatSeconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }

  private void printTimed(String text) {
    out.printf(Locale.ROOT, "%4d s  %s%n", stopwatch.elapsed().toSeconds(), text);
  }

  private void printRow(Object... cells) {
    out.printf(Locale.ROOT, "%-8s  %9s  %8s  %8s  %-6s  %s%n", cells);
  }
}
