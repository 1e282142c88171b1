package org.yarndeadline.model;

import java.util.OptionalLong;

/** The times at which the runs of a job or a pipeline are scheduled to start. */
public interface StartSchedule {
  /** Returns the first scheduled start after {@code afterMs}. Both are wall-clock times. */
  OptionalLong findNextStartMs(long afterMs);
}
