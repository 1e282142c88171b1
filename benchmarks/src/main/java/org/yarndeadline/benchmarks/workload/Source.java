package org.yarndeadline.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's location in the user's input file, and the additional data recorded there.
 *
 * @param location the file and line, as the prefix of a message
 * @param recording null unless the job ran on a real cluster
 * @param runOffsetSeconds for a pipeline stage, the time from the run's start to its submit time
 * @param runSeconds for a pipeline stage, the duration of the whole run
 */
public record Source(
    String location,
    String type,
    List<String> tags,
    @Nullable Recording recording,
    double runOffsetSeconds,
    double runSeconds) {
  public Source(String location, String type, List<String> tags, @Nullable Recording recording) {
    this(location, type, tags, recording, 0, 0);
  }

  public boolean wasRecorded() {
    return recording != null;
  }
}
