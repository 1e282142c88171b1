package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.Trace;

/** The kinds of workload file. */
public enum Format {
  SWIM,
  SWF,
  SLS,
  CSV,
  APPS,
  OUTCOMES,
  SPARK;

  /** The values of {@code --format}, for messages. */
  public static final String NAMES = "csv, apps, outcomes, spark, swim, swf or sls";

  /** Supercomputer jobs run for hours, and every second of them is simulated. */
  private static final double SWF_SCALE = 0.01;

  /**
   * Returns the format that a file's name implies, or its content where names are shared. A
   * directory may have Spark event logs beside its outcomes.
   */
  public static Format detect(Path file) {
    if (Files.isDirectory(file)) {
      return OUTCOMES;
    }
    if (!Files.exists(file)) {
      throw new InputException(
          file
              + (file.toString().matches("\\w{2,}:/.*")
                  ? ": not a local path; copy it to this machine, as with hdfs dfs -get"
                  : ": no such file"));
    }
    if (SparkLogReader.isArchive(file) || SparkLogFiles.isEventLog(file)) {
      return SPARK;
    }
    return switch (FilenameUtils.getExtension(file.toString()).toLowerCase(Locale.ROOT)) {
      case "tsv" -> CsvReader.hasHeading(file) ? CSV : SWIM;
      case "swf" -> SWF;
      case "csv" -> CSV;
      case "json", "jsonl" -> detectJsonFormat(file);
      default ->
          throw new InputException(
              file
                  + ": not a Spark event log, and the name does not end in .tsv, .swf, .csv or .json; give --format "
                  + NAMES);
    };
  }

  private static Format detectJsonFormat(Path file) {
    Set<String> keys = JsonObjects.readFirstObjectKeys(file);
    if (keys.contains("jobID")) {
      throw new InputException(
          file + ": a Rumen trace; convert it to sls with Hadoop's rumen2sls.sh");
    }
    if (keys.contains("workloads") || keys.contains("num_jobs")) {
      throw new InputException(
          file + ": a specification for SLS's synthetic generator; give a trace of jobs instead");
    }
    if (keys.contains("apps") || keys.contains("app") || keys.contains("startedTime")) {
      return APPS;
    }
    if (keys.contains("verdict")) {
      return OUTCOMES;
    }
    if (keys.isEmpty() || keys.stream().anyMatch(key -> key.matches("(job|am|num)\\..*"))) {
      return SLS;
    }
    throw new InputException(
        file + ": this JSON has no list of jobs in a known format; the formats are " + NAMES);
  }

  /**
   * Returns whether this format is used for long public logs of other clusters, which are truncated
   * and scaled.
   */
  public boolean isPublicLog() {
    return this == SWIM || this == SWF;
  }

  /** Returns whether this format records a real cluster's applications, by their IDs. */
  public boolean isRecorded() {
    return this == APPS || this == OUTCOMES || this == SPARK;
  }

  /** Reads a file; {@code scale} multiplies SWIM's bytes or SWF's times. */
  public Trace read(Path file, @Nullable Double scale) {
    return switch (this) {
      case SWIM -> SwimReader.read(file, requireNonNullElse(scale, SwimReader.FB_2010_SCALE));
      case SWF -> SwfReader.read(file, requireNonNullElse(scale, SWF_SCALE));
      case SLS -> SlsReader.read(file);
      case CSV -> CsvReader.read(file);
      case APPS, OUTCOMES, SPARK -> {
        RecordedJobs jobs = RecordedJobs.read(new LinkedHashMap<>(Map.of(file, this)));
        yield jobs.toTrace(jobs.inferNodeCount(jobs.inferNodeSize()));
      }
    };
  }
}
