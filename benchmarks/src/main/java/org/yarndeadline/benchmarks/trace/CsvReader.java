package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Source;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.WorkloadBuilder;

/** Reads a table with one job per row. Skips empty rows and rows above the header. */
final class CsvReader {
  private static final List<String> REQUIRED_COLUMNS = List.of("submit", "maps", "map_seconds");
  private static final List<String> OPTIONAL_COLUMNS =
      List.of(
          "name",
          "user",
          "queue",
          "type",
          "deadline",
          "map_memory_mb",
          "reduces",
          "reduce_seconds",
          "reduce_memory_mb",
          "shuffle_seconds");

  private static final List<String> KNOWN_COLUMNS =
      Stream.concat(REQUIRED_COLUMNS.stream(), OPTIONAL_COLUMNS.stream()).toList();

  /** Up to this length, an edit distance of 2 indicates a different word rather than a typo. */
  private static final int SHORT_HEADING_LENGTH = 5;

  /** The header's submit column, with the separator before or after it. */
  private static final Pattern SUBMIT_HEADING =
      Pattern.compile("(?im)(?:^|([,;\\t]))[ \"]*submit[ \"]*(?:([,;\\t])|$)");

  private static final Pattern REQUIRED_HEADING =
      Pattern.compile("(?im)(^|[,;\\t])[ \"]*(submit|maps|map[ _-]seconds)[ \"]*([,;\\t]|$)");

  private CsvReader() {}

  static Trace read(Path file) {
    String text = InputLocation.readText(file);
    List<String> header = List.of();
    List<TraceJob> jobs = new ArrayList<>();
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(detectSeparator(file, text))
            .setIgnoreSurroundingSpaces(true)
            .setIgnoreEmptyLines(false)
            .build();
    long line = 0;
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord row : parser) {
        line = row.getRecordNumber();
        var location = new InputLocation(file, line);
        List<String> cells = row.toList();
        if (header.isEmpty()) {
          header = parseHeader(location, cells);
        } else if (!cells.stream().allMatch(String::isBlank)) {
          Fields fields = parseFields(location, header, cells);
          Stream.of(cells.getFirst(), fields.getText("name"), fields.getText("submit"))
              .filter(Objects::nonNull)
              .forEach(location::rejectTotalsRow);
          jobs.add(parseJob(fields));
        }
      }
    } catch (IOException | IllegalStateException e) {
      throw new InputLocation(file, line + 1)
          .createException("a quoted cell is not closed, or text follows its closing quote");
    }
    rejectOutlierSubmitTimes(jobs);
    List<String> ignored =
        header.stream().filter(name -> !name.isEmpty() && !KNOWN_COLUMNS.contains(name)).toList();
    return new Trace(
        String.valueOf(file.getFileName()),
        jobs,
        List.of(
            "the columns "
                + header.stream()
                    .filter(KNOWN_COLUMNS::contains)
                    .collect(Collectors.joining(", "))),
        List.of("a block of input for each map"),
        ignored.isEmpty()
            ? List.of()
            : List.of("These columns were ignored: " + String.join(", ", ignored) + "."));
  }

  /** Returns whether {@code file} has the heading of a required column, as a sheet of jobs does. */
  static boolean hasHeading(Path file) {
    return REQUIRED_HEADING.matcher(InputLocation.readText(file)).find();
  }

  private static void rejectOutlierSubmitTimes(List<TraceJob> jobs) {
    double[] times = jobs.stream().mapToDouble(TraceJob::submitSeconds).sorted().toArray();
    for (int index = 0; index < jobs.size(); index++) {
      TraceJob job = jobs.get(index);
      if (Math.abs(job.submitSeconds() - times[(times.length - 1) / 2])
          > WorkloadBuilder.MAX_SECONDS) {
        throw new InputException(
            String.format(
                Locale.ROOT,
                "%s has a submit of %.0f, over 14 days from the other jobs'; it is in seconds",
                job.formatLabel("", index + 1),
                job.submitSeconds()));
      }
    }
  }

  /** Returns a known column that {@code header} lacks and that {@code name} probably misspells. */
  private static Optional<String> findSimilarColumn(String name, List<String> header) {
    return KNOWN_COLUMNS.stream()
        .filter(known -> !header.contains(known))
        .filter(known ->
            LevenshteinDistance.getDefaultInstance().apply(name, known)
                    <= (known.length() > SHORT_HEADING_LENGTH ? 2 : 1)
                || name.startsWith(known + "_"))
        .findFirst();
  }

  private static String detectSeparator(Path file, String text) {
    return SUBMIT_HEADING
        .matcher(text)
        .results()
        .flatMap(heading -> Stream.of(heading.group(1), heading.group(2)))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() ->
            new InputLocation(file, 1)
                .createException("no header row with the columns " + REQUIRED_COLUMNS));
  }

  /** The column names, or none if this row is not the header. */
  private static List<String> parseHeader(InputLocation location, List<String> cells) {
    List<String> names =
        cells.stream()
            .map(cell -> cell.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]+", "_"))
            .toList();
    if (!names.contains("submit")) {
      return List.of();
    }
    for (String name : names) {
      Optional<String> similarColumn =
          name.isEmpty() || KNOWN_COLUMNS.contains(name)
              ? Optional.empty()
              : findSimilarColumn(name, names);
      if (similarColumn.isPresent()) {
        throw location.createException(
            "unknown column '"
                + name
                + "'; call it "
                + similarColumn.get()
                + ", or use a name that does not resemble a known column");
      }
      if (KNOWN_COLUMNS.contains(name) && Collections.frequency(names, name) > 1) {
        throw location.createException("there are two columns named " + name);
      }
    }
    if (!names.containsAll(REQUIRED_COLUMNS)) {
      throw location.createException("the header must have the columns " + REQUIRED_COLUMNS);
    }
    return names;
  }

  private static Fields parseFields(
      InputLocation location, List<String> header, List<String> cells) {
    Map<String, String> values = new HashMap<>();
    for (int column = 0; column < cells.size(); column++) {
      String name = column < header.size() ? header.get(column) : "";
      if (name.isEmpty() && !cells.get(column).isBlank()) {
        throw location.createException(
            "'" + cells.get(column) + "' is in a column with no heading");
      }
      values.put(name, cells.get(column));
    }
    var namedLocation =
        new InputLocation(
            location.file(), location.line(), values.getOrDefault("name", "").strip());
    if (header.stream().skip(cells.size()).anyMatch(name -> !name.isEmpty())) {
      throw namedLocation.createException(
          "%s is missing: the row has %d cells and the header %d, so its values may be in the wrong columns; give each empty cell a separator"
              .formatted(header.get(cells.size()), cells.size(), header.size()));
    }
    return new Fields(namedLocation, name -> values.getOrDefault(name, ""));
  }

  private static TraceJob parseJob(Fields row) {
    InputLocation location = row.location();
    JobKind kind = parseKind(row);
    Stage maps = parseStage(row, "map", row.getNonNegative("maps"));
    Stage reduces = parseStage(row, "reduce", row.getNonNegative("reduces", 0));
    if (maps.getTaskCount() == 0) {
      throw location.createException("maps must be at least 1");
    }
    if (row.getText("reduces") == null && row.getNonNegative("reduce_seconds", 0) > 0) {
      throw location.createException("reduce_seconds is given, but reduces is not");
    }
    if (kind == JobKind.RIGID && reduces.getTaskCount() > 0) {
      throw location.createException("a rigid job has no reduces");
    }
    if (kind == JobKind.LAUNCHER && maps.getTaskCount() + reduces.getTaskCount() > 1) {
      throw location.createException("a launcher has one map and no reduces");
    }
    double shuffle =
        location.requireSeconds("shuffle_seconds", row.getNonNegative("shuffle_seconds", 0));
    return new TraceJob(
        row.getNonNegative("submit"),
        new JobStructure(kind, maps, reduces, shuffle, kind == JobKind.RIGID ? 0 : 1),
        row.getText("name"),
        row.getText("user"),
        row.getText("queue"),
        row.getText("deadline") == null
            ? null
            : location.requireSeconds("deadline", row.getNonNegative("deadline")),
        null,
        new Source(location.toString(), kind.getApplicationType(), List.of(), null));
  }

  private static JobKind parseKind(Fields row) {
    String type = requireNonNullElse(row.getText("type"), JobKind.MAPREDUCE.name());
    return Arrays.stream(JobKind.values())
        .filter(kind -> EnumNames.toKebabCase(kind).equalsIgnoreCase(type))
        .findFirst()
        .orElseThrow(() ->
            row.location()
                .createException(
                    "type is '"
                        + type
                        + "', not mapreduce, spark, spark-dynamic, tez, launcher or rigid"));
  }

  private static Stage parseStage(Fields row, String columnPrefix, double taskCount) {
    if (taskCount == 0) {
      return Stage.NONE;
    }
    return Stage.of(
        row.location().requireCount(columnPrefix + "s", taskCount),
        row.location()
            .requireSeconds(
                columnPrefix + "_seconds", row.getNonNegative(columnPrefix + "_seconds")),
        row.getMemoryMb(columnPrefix + "_memory_mb"));
  }
}
