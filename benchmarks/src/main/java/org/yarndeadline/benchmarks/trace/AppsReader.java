package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.yarndeadline.benchmarks.workload.JobRole;

/** Reads what a ResourceManager serves at {@code /ws/v1/cluster/apps}, or a list of its entries. */
final class AppsReader {
  /**
   * In 1973. A current timestamp in seconds is below this, and one in microseconds is above
   * LATEST_MILLIS.
   */
  private static final double EARLIEST_MILLIS = 1e11;

  /** In the year 5138. */
  private static final double LATEST_MILLIS = 1e14;

  private static final Set<String> FINAL_STATES = Set.of("FINISHED", "FAILED", "KILLED");

  /** The values of {@code launchTime} when no AM launch was recorded. */
  private static final Set<String> NOT_LAUNCHED = Set.of("0", "-1");

  private AppsReader() {}

  static void read(Path file, RecordedJobs jobs) {
    Set<String> keys = JsonObjects.readFirstObjectKeys(file);
    JsonObjects.forEach(
        file,
        // In {"apps": {"app": [...]}} or {"app": {...}}, unless the list has been taken out.
        keys.contains("apps") ? 2 : keys.contains("app") ? 1 : 0,
        (location, object) -> addApplication(Fields.of(location, object), jobs));
  }

  private static void addApplication(Fields app, RecordedJobs jobs) {
    String state = requireNonNullElse(app.getText("state"), "");
    if (app.getNonNegative("finishedTime") > 0) {
      jobs.add(
          parseJob(
              app, RecordedJob.parseRole(requireNonNullElse(app.getText("finalStatus"), state))));
    } else if (FINAL_STATES.contains(state)
        || (state.equals("RUNNING") && app.getNonNegative("startedTime") == 0)) {
      jobs.recordSkipped("YARN's ACLs hid their times; export as a user who may view all jobs");
    } else if (state.equals("RUNNING") && app.getText("elapsedTime") != null) {
      jobs.add(parseJob(app, JobRole.BACKGROUND));
      double clusterPercent = app.getNonNegative("clusterUsagePercentage", 0);
      if (clusterPercent > 0) {
        jobs.setReportedClusterMb(100 * app.getNonNegative("allocatedMB", 0) / clusterPercent);
      }
    } else {
      jobs.recordSkipped(
          state.equals("RUNNING")
              ? "they were running, and have no elapsedTime"
              : "they had not started");
    }
  }

  private static RecordedJob parseJob(Fields app, JobRole role) {
    double submitSeconds = parseEpochSeconds(app, "startedTime");
    double launchSeconds =
        NOT_LAUNCHED.contains(requireNonNullElse(app.getText("launchTime"), "0"))
            ? submitSeconds
            : Math.max(submitSeconds, parseEpochSeconds(app, "launchTime"));
    return new RecordedJob(
        app.location(),
        requireNonNullElse(app.getText("id"), ""),
        new RecordedJob.Identity(
            app.getText("name"),
            app.getText("user"),
            app.getText("queue"),
            requireNonNullElse(app.getText("applicationType"), ""),
            List.of(
                StringUtils.split(requireNonNullElse(app.getText("applicationTags"), ""), ','))),
        // YARN reports -1 for a job without one.
        Math.clamp(NumberUtils.toInt(app.getText("priority")), 0, InputLocation.MAX_TASKS),
        submitSeconds,
        launchSeconds,
        role == JobRole.BACKGROUND
            ? submitSeconds + app.getNonNegative("elapsedTime") / 1000
            : parseEpochSeconds(app, "finishedTime"),
        role,
        app.getNonNegative("memorySeconds"),
        app.getNonNegative("vcoreSeconds", 0),
        null,
        null);
  }

  private static double parseEpochSeconds(Fields app, String name) {
    double millis = app.getNonNegative(name);
    if (millis < EARLIEST_MILLIS || millis > LATEST_MILLIS) {
      throw app.location()
          .createException(
              name + " is " + app.getText(name) + ", not milliseconds since 1970 (13 digits)");
    }
    return millis / 1000;
  }
}
