package org.yarndeadline.yarn.report;

import java.util.Optional;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * An instant stored in an application's scheduling properties, which YARN's state store saves with
 * it. Version 1 is {@code v1:} followed by epoch milliseconds.
 */
public enum StoredInstant {
  /**
   * The time of the first submission in a later stage's pipeline run. YARN may evict that first
   * application while the run continues.
   */
  RUN_STARTED("yarn.scheduler.deadline.run-started"),
  /** A deadline that had passed when it was moved or cleared. */
  MISSED("yarn.scheduler.deadline.missed"),
  /** The start of the latest active period of a job that has been idle. */
  WORK_STARTED("yarn.scheduler.deadline.work-started");

  private static final String VERSION_1 = "v1:";

  final String key;

  StoredInstant(String key) {
    this.key = key;
  }

  /** Returns empty if no value is stored, or if it cannot be parsed. */
  public Optional<Long> readFrom(RMApp app) {
    return Optional.ofNullable(app.getApplicationSubmissionContext())
        .map(context -> SchedulingProperties.getProperties(context).get(key))
        .filter(text -> text.matches(VERSION_1 + "\\d{1,15}"))
        .map(text -> Long.valueOf(text.substring(VERSION_1.length())));
  }

  /**
   * Sets the value. It is persisted the next time the application is saved, for example on
   * acceptance.
   */
  public void writeTo(RMApp app, long atMs) {
    SchedulingProperties.putProperty(app.getApplicationSubmissionContext(), key, VERSION_1 + atMs);
  }
}
