package org.yarndeadline.benchmarks.trace;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Reads the Standard Workload Format as rigid jobs, with a container for each processor. */
final class SwfReader {
  private static final int FIELD_COUNT = 18;
  private static final int SUBMIT = 1;
  private static final int RUN_TIME = 3;
  private static final int PROCESSORS = 4;
  private static final int REQUESTED_PROCESSORS = 7;
  private static final int USER = 11;
  private static final int PROGRAM = 13;
  private static final int QUEUE = 14;

  private SwfReader() {}

  static Trace read(Path file, double scale) {
    List<TraceJob> jobs = new ArrayList<>();
    InputLocation.forEachLine(
        file,
        (location, line) -> {
          if (!line.startsWith(";")) {
            parseJob(location, line.split("\\s+", -1), scale).ifPresent(jobs::add);
          }
        });
    return new Trace(
        String.valueOf(file.getFileName()),
        jobs,
        List.of(
            "submit and run times, times " + scale + ", of the jobs that ran",
            "processors",
            "users and programs, where given"),
        List.of("a container of " + Stage.DEFAULT_MEMORY_MB + " MB for each processor"));
  }

  private static Optional<TraceJob> parseJob(
      InputLocation location, String[] fields, double scale) {
    if (fields.length != FIELD_COUNT) {
      throw location.createException(
          "an SWF line has " + FIELD_COUNT + " fields; this has " + fields.length);
    }
    double seconds = location.parseNumber("run time", fields[RUN_TIME]);
    double processorCount = location.parseNumber("processors", fields[PROCESSORS]);
    if (processorCount <= 0) {
      processorCount = location.parseNumber("requested processors", fields[REQUESTED_PROCESSORS]);
    }
    if (seconds < 0 || processorCount <= 0) {
      return Optional.empty();
    }
    Stage ranks =
        Stage.of(
            location.requireCount("processors", processorCount),
            location.requireSeconds("run time", seconds * scale),
            Stage.DEFAULT_MEMORY_MB);
    return Optional.of(
        new TraceJob(
            location.parseNonNegative("submit time", fields[SUBMIT]) * scale,
            new JobStructure(JobKind.RIGID, ranks, Stage.NONE, 0, 0),
            encodeName("program-", location.parseNumber("program", fields[PROGRAM])),
            encodeName("user-", location.parseNumber("user", fields[USER])),
            encodeName("queue-", location.parseNumber("queue", fields[QUEUE])),
            null));
  }

  /**
   * Encodes {@code number} in letters, so that it is not stripped as a run ID. Returns null for -1,
   * which means unknown.
   */
  private static @Nullable String encodeName(String prefix, double number) {
    if (number < 0) {
      return null;
    }
    var name = new StringBuilder(prefix);
    String.valueOf((long) number).chars().forEach(digit -> name.append((char) (digit - '0' + 'k')));
    return name.toString();
  }
}
