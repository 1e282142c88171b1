package org.yarndeadline.benchmarks.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.report.HtmlReport;
import org.yarndeadline.benchmarks.report.JobsCsv;
import org.yarndeadline.benchmarks.report.Report;
import org.yarndeadline.benchmarks.report.Results;
import org.yarndeadline.benchmarks.report.Run;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import picocli.CommandLine.Option;

/** The output file options. Validates their paths and writes the files. */
final class OutputFiles {
  @Option(names = "--json", paramLabel = "FILE", description = "Save the results as JSON.")
  private @Nullable Path json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Save a report with charts, as one page.")
  private @Nullable Path html;

  @Option(names = "--jobs-csv", paramLabel = "FILE", description = "Save each job's times as CSV.")
  private @Nullable Path jobsCsv;

  @Option(
      names = "--markdown",
      paramLabel = "FILE",
      description = "Save the tables of figures as Markdown.")
  private @Nullable Path markdown;

  private final JobsCsv jobs = new JobsCsv();

  /**
   * Rejects, before any run, an output path that is not writable or that equals one of {@code
   * inputs} or another output.
   */
  void validatePaths(List<Path> inputs) throws IOException {
    List<Path> usedPaths = new ArrayList<>(inputs);
    for (Path file : Stream.of(json, html, jobsCsv, markdown).filter(Objects::nonNull).toList()) {
      requireWritable(file);
      for (Path other : usedPaths) {
        if (isSameFile(file, other)) {
          throw new InputException(
              file + ": this command already reads or writes it; name another file");
        }
      }
      usedPaths.add(file);
    }
  }

  void addRun(Run run, List<JobOutcome> outcomes) throws IOException {
    if (jobsCsv != null) {
      jobs.addRun(run, outcomes);
    }
  }

  /** Writes the requested files and returns a message that gives the report's location. */
  String writeFiles(Results results, Report report) throws IOException {
    if (json != null) {
      writeText(json, results.toJson());
    }
    if (html != null) {
      writeText(html, HtmlReport.render(report));
    }
    if (jobsCsv != null) {
      writeText(jobsCsv, jobs.getText());
    }
    if (markdown != null) {
      writeText(markdown, report.toMarkdown());
    }
    return html == null
        ? "Add --html FILE for a report by queue, user and pipeline."
        : "The report is in " + html + ".";
  }

  /**
   * Unlike {@link Files#writeString}, accepts a recorded name that ends in half a surrogate pair.
   */
  private static void writeText(Path file, String text) throws IOException {
    Files.write(file, text.getBytes(UTF_8));
  }

  private static void requireWritable(Path file) {
    Path directory = file.toAbsolutePath().getParent();
    if (directory == null
        || Files.isDirectory(file)
        || !Files.isDirectory(directory)
        || !Files.isWritable(Files.exists(file) ? file : directory)) {
      throw new InputException(file + ": cannot be written; name a file in a writable directory");
    }
  }

  /** Returns false for device files such as /dev/null, which can safely be written twice. */
  private static boolean isSameFile(Path first, Path other) throws IOException {
    if (Files.exists(first) && Files.exists(other)) {
      return Files.isRegularFile(first) && Files.isSameFile(first, other);
    }
    return first.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
  }
}
