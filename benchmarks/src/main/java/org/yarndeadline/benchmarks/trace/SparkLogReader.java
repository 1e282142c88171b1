package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;

/** Reads Spark event logs: files, history directories, and the history server's ZIP downloads. */
final class SparkLogReader {
  private static final Pattern APPLICATION_ID = Pattern.compile("application_\\d+_\\d+");

  /** The events of a SQL query contain its whole plan, which may be nested deeply. */
  private static final ObjectReader EVENTS =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(100_000).build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readerFor(SparkEvent.class);

  private final RecordedJobs jobs;

  /** If another source lists the cluster's jobs, logs of other periods would distort the load. */
  private final boolean joinsOnly;

  private final Map<String, RecordedJob> lastAttemptsById = new LinkedHashMap<>();
  private final List<String> errors = new ArrayList<>();
  private int unmatchedCount;

  private SparkLogReader(RecordedJobs jobs) {
    this.jobs = jobs;
    joinsOnly = !jobs.isEmpty();
  }

  /** Adds the applications of {@code paths} to {@code jobs}. An unreadable log gives a notice. */
  static void read(List<Path> paths, RecordedJobs jobs) {
    var reader = new SparkLogReader(jobs);
    paths.forEach(reader::readPath);
    reader.lastAttemptsById.values().forEach(jobs::add);
    if (!reader.errors.isEmpty()) {
      jobs.addNotice(
          "%d Spark event log(s) could not be used. The first is %s."
              .formatted(reader.errors.size(), reader.errors.getFirst()));
    }
    if (reader.unmatchedCount > 0) {
      jobs.addNotice(
          reader.unmatchedCount
              + " Spark event log(s) were left out, because no other input has their application ID.");
    }
  }

  static boolean isArchive(Path path) {
    return SparkLogFiles.getName(path).toLowerCase(Locale.ROOT).endsWith(".zip");
  }

  private void readPath(Path path) {
    try {
      if (isArchive(path) && Files.isRegularFile(path)) {
        try (FileSystem archive = FileSystems.newFileSystem(path)) {
          SparkLogFiles.findLogs(archive.getPath("/")).forEach(this::readLog);
        }
      } else {
        SparkLogFiles.findLogs(path).forEach(this::readLog);
      }
    } catch (IOException | UncheckedIOException exception) {
      throw new InputException(path + ": cannot be read: " + exception.getMessage(), exception);
    }
  }

  private void readLog(SparkLogFiles.EventLog log) {
    Path firstFile = log.files().getFirst();
    Matcher namedId = APPLICATION_ID.matcher(SparkLogFiles.getName(firstFile));
    if (joinsOnly && namedId.find() && !jobs.containsId(namedId.group())) {
      unmatchedCount++;
      return;
    }
    if (log.isCompacted()) {
      errors.add(firstFile + ": it is compacted, so it lacks the stages that have ended");
      return;
    }
    try {
      RecordedJob job =
          parseEvents(log)
              .buildJob(new InputLocation(firstFile, 1))
              .orElseThrow(() -> new InputException("it has no SparkListenerApplicationStart"));
      if (joinsOnly && !jobs.containsId(job.id())) {
        unmatchedCount++;
      } else {
        lastAttemptsById.merge(
            job.id().isEmpty() ? firstFile.toString() : job.id(),
            job,
            BinaryOperator.maxBy(Comparator.comparingDouble(RecordedJob::finishSeconds)));
      }
    } catch (InputException exception) {
      String message = String.valueOf(exception.getMessage());
      errors.add(
          message.contains(SparkLogFiles.getName(firstFile))
              ? message
              : firstFile + ": " + message);
    }
  }

  private static SparkEventAccumulator parseEvents(SparkLogFiles.EventLog log) {
    var accumulator = new SparkEventAccumulator();
    for (Path file : log.files()) {
      long eventCount = 0;
      try (InputStream in = SparkLogFiles.openFile(file);
          MappingIterator<@Nullable SparkEvent> events = EVENTS.readValues(in)) {
        for (; events.hasNextValue(); eventCount++) {
          Optional.ofNullable(events.nextValue()).ifPresent(accumulator::addEvent);
        }
      } catch (IOException exception) {
        if (!file.equals(log.files().getLast()) || !log.isInProgress()) {
          throw new InputLocation(file, eventCount + 1)
              .createException(
                  "not a complete Spark event: "
                      + String.valueOf(exception.getMessage()).lines().findFirst().orElse(""));
        }
      }
    }
    return accumulator;
  }
}
