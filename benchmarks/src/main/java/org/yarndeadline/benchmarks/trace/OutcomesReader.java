package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.outcome.Outcome;

/** Reads the scheduler's outcome log: its root directory, one day's directory, or one file. */
final class OutcomesReader {
  private OutcomesReader() {}

  static void read(Path outcomesPath, RecordedJobs jobs) {
    for (Path file : listFiles(outcomesPath)) {
      InputLocation.forEachLine(
          file,
          (location, line) ->
              Outcome.parse(line)
                  .ifPresentOrElse(
                      outcome -> {
                        if (!outcome.describesPipelineRun()) {
                          jobs.add(toJob(location, outcome));
                        }
                      },
                      () -> jobs.recordSkipped("their lines are torn, or of a later version")));
    }
  }

  private static List<Path> listFiles(Path outcomesPath) {
    if (!Files.isDirectory(outcomesPath)) {
      return List.of(outcomesPath);
    }
    try (Stream<Path> paths = Files.walk(outcomesPath, 2)) {
      return paths
          .filter(file -> String.valueOf(file.getFileName()).startsWith("part-"))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new InputException(outcomesPath + ": cannot be read: " + e.getMessage());
    }
  }

  private static RecordedJob toJob(InputLocation location, Outcome job) {
    String deadline = job.missedDeadline() != null ? job.missedDeadline() : job.deadline();
    List<String> tags = new ArrayList<>(job.tags());
    // The recorded deadline and pipeline replace the tags, because a rule may have set them.
    tags.removeIf(tag -> tag.matches("(deadline|pipeline)\\s*[=:].*"));
    if (job.pipelineName() != null) {
      tags.add("pipeline=" + job.pipelineName());
    }
    return new RecordedJob(
        location,
        job.id(),
        new RecordedJob.Identity(
            job.name(), job.user(), job.queue(), requireNonNullElse(job.type(), ""), tags),
        Math.clamp(requireNonNullElse(job.priority(), 0), 0, InputLocation.MAX_TASKS),
        parseEpochSeconds(location, job.submitted()),
        parseEpochSeconds(location, job.started() == null ? job.submitted() : job.started()),
        parseEpochSeconds(location, job.finished()),
        RecordedJob.parseRole(job.finalStatus()),
        (double) job.memorySeconds(),
        (double) job.vcoreSeconds(),
        new RecordedJob.Details(
            deadline == null ? null : parseEpochSeconds(location, deadline),
            job.why().lostMs() / 1000.0,
            job.containers()),
        null);
  }

  private static double parseEpochSeconds(InputLocation location, String instant) {
    try {
      return (double) OffsetDateTime.parse(instant).toEpochSecond();
    } catch (DateTimeParseException exception) {
      throw location.createException("'" + instant + "' is not an instant");
    }
  }
}
