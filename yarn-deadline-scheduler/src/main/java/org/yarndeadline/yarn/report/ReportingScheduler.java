package org.yarndeadline.yarn.report;

import org.apache.hadoop.service.Service;

/** A scheduler that publishes forecasts. */
public interface ReportingScheduler extends Service {
  /** Returns the source of job forecasts and recent history. */
  Reporter getReporter();
}
