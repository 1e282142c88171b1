package org.yarndeadline.deadline;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/** The operator's deadline settings. A refresh creates a new instance. */
public interface DeadlineSettings {
  Rules getRules();

  /** Returns the zone for times in settings that specify none. */
  ZoneId getTimeZone();

  /**
   * Returns the default deadline in {@code queuePath}, relative to {@code startTime}, for a job
   * that has no other deadline.
   */
  Optional<Instant> findDefaultDeadline(String queuePath, Instant startTime);
}
