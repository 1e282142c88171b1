package org.yarndeadline.benchmarks.report;

import java.time.ZoneOffset;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.Recording;
import org.yarndeadline.forecast.TextFormat;

/** Identifies a job in the report. A pipeline's run is shown by any of its stages. */
final class JobLabels {
  private static final int MAX_NAME_LENGTH = 120;

  private JobLabels() {}

  static String formatName(Job job) {
    return TextFormat.abbreviate(
        job.stage() == null ? job.name() : "pipeline " + job.stage().pipeline(), MAX_NAME_LENGTH);
  }

  /** Returns its recorded application ID, or else its number in {@code --jobs-csv}. */
  static String formatId(Job job) {
    Recording recording = job.recording();
    return recording == null || recording.id().isEmpty()
        ? "job " + job.number()
        : TextFormat.abbreviate(recording.id(), MAX_NAME_LENGTH);
  }

  /** Returns its recorded submit time, or else the time since the first job's. */
  static String formatSubmitTime(Job job) {
    Recording recording = job.recording();
    return recording == null
        ? "+" + formatDuration(job.submitSeconds())
        : TextFormat.formatInstant(Math.round(1000 * recording.submitSeconds()), ZoneOffset.UTC);
  }

  static String formatDuration(double seconds) {
    return TextFormat.formatDuration(1000 * Math.round(seconds));
  }
}
