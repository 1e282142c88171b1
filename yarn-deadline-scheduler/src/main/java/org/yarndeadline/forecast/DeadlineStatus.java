package org.yarndeadline.forecast;

/** A job's deadline status, in descending order of urgency for the operator. */
public enum DeadlineStatus {
  /** It will probably miss a deadline that is still ahead. */
  AT_RISK,
  /** The deadline has passed. */
  LATE,
  /** The deadline could not have been met on an empty cluster. */
  HOPELESS,
  ON_TRACK,
  NO_DEADLINE
}
