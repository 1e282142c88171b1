package org.yarndeadline.history;

import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.outcome.Outcome;

/**
 * Stores outcomes as JSON lines, in one directory per UTC day. Saving is idempotent, so it can be
 * retried, and another ResourceManager may save the same outcome. Any thread may read; only one
 * writes.
 */
public final class OutcomeFiles {
  /** Appended to the history file's path to form the outcome directory's path. */
  public static final String SUFFIX = ".outcomes";

  private static final String DAY_PREFIX = "day=";

  /** The indexes of this many days are cached, at 8 bytes a job. */
  private static final int MAX_INDEXED_DAYS = 16;

  private final Path directory;
  private final Configuration conf;
  private final Map<LocalDate, OutcomeDay> days = new LinkedHashMap<>(16, 0.75f, true);
  private boolean renamesCompleted;

  public OutcomeFiles(Path directory, Configuration conf) {
    this.directory = directory;
    this.conf = conf;
  }

  static LocalDate toUtcDate(Instant instant) {
    return LocalDate.ofInstant(instant, ZoneOffset.UTC);
  }

  /**
   * Passes each line from {@code firstDay} to {@code lastDay}, inclusive, to {@code lineConsumer}
   * in day order.
   */
  public void forEachLine(LocalDate firstDay, LocalDate lastDay, Consumer<String> lineConsumer)
      throws IOException {
    FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
    for (Path day : listDayDirectories(fileSystem).subMap(firstDay, true, lastDay, true).values()) {
      for (String name : OutcomeDay.listParts(fileSystem, day).keySet()) {
        OutcomeDay.forEachLine(fileSystem, day, name, lineConsumer);
      }
    }
  }

  /**
   * Returns those of {@code outcomes}, which ended on {@code day}, that are not stored. Two
   * ResourceManagers may see one job end on adjacent days.
   */
  List<Outcome> filterAbsent(LocalDate day, List<Outcome> outcomes) throws IOException {
    List<OutcomeDay> nearbyDays = indexDays(day.minusDays(1), day.plusDays(1));
    return outcomes.stream()
        .filter(outcome ->
            nearbyDays.stream().noneMatch(stored -> stored.contains(outcome.buildVersionKey())))
        .toList();
  }

  /**
   * Stores {@code outcomes}, which ended on {@code day}. That of a run replaces the one that was
   * stored before the run gained another job.
   */
  void putOutcomes(LocalDate day, List<Outcome> outcomes) throws IOException {
    List<Outcome> absent = filterAbsent(day, outcomes);
    removeRuns(absent.stream().filter(Outcome::describesPipelineRun).toList());
    if (!absent.isEmpty()) {
      getDay(day).append(StateFiles.getFileSystem(directory, conf), absent);
    }
  }

  /** Removes whatever is stored for {@code runs}, up to the days on which they ended. */
  void removeRuns(List<Outcome> runs) throws IOException {
    FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
    Map<LocalDate, List<String>> keysByDay = new TreeMap<>();
    for (Outcome run : runs) {
      LocalDate lastDay = toUtcDate(run.parseFinishTime());
      LocalDate firstDay = toUtcDate(run.parseSubmitTime());
      Stream.iterate(lastDay, day -> day.minusDays(1))
          .takeWhile(day -> day.equals(lastDay) || !day.isBefore(firstDay))
          .limit(MAX_INDEXED_DAYS / 2)
          .forEach(day ->
              keysByDay.computeIfAbsent(day, unused -> new ArrayList<>()).add(run.buildKey()));
    }
    for (Map.Entry<LocalDate, List<String>> keys : keysByDay.entrySet()) {
      OutcomeDay day = indexDays(keys.getKey(), keys.getKey()).get(0);
      for (String key : keys.getValue()) {
        day.remove(fileSystem, key);
      }
    }
  }

  /** Completes interrupted renames, once before the first save. */
  void completeRenames() throws IOException {
    if (!renamesCompleted) {
      FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
      for (LocalDate day :
          listDayDirectories(fileSystem).descendingKeySet().stream().limit(2).toList()) {
        getDay(day).completeRenames(fileSystem);
      }
      renamesCompleted = true;
    }
  }

  /** Copies the files that {@code target} lacks. Their names are unique. */
  void copyTo(OutcomeFiles target) throws IOException {
    FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
    FileSystem targetFileSystem = StateFiles.getFileSystem(target.directory, conf);
    for (Map.Entry<LocalDate, Path> day : listDayDirectories(fileSystem).entrySet()) {
      for (String name : OutcomeDay.listParts(fileSystem, day.getValue()).keySet()) {
        if (!targetFileSystem.exists(new Path(target.getDayDirectory(day.getKey()), name))) {
          List<String> lines = new ArrayList<>();
          OutcomeDay.forEachLine(fileSystem, day.getValue(), name, lines::add);
          target.getDay(day.getKey()).writePart(targetFileSystem, name, lines);
        }
      }
    }
  }

  /**
   * Deletes the oldest day if it precedes {@code cutoffDay}. Deletes only one per call, so that a
   * wrong clock cannot delete all outcomes at once.
   */
  void deleteOldestDayIfBefore(LocalDate cutoffDay) throws IOException {
    FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
    Map.Entry<LocalDate, Path> oldest = listDayDirectories(fileSystem).firstEntry();
    if (oldest != null && oldest.getKey().isBefore(cutoffDay)) {
      fileSystem.delete(oldest.getValue(), /* recursive= */ true);
    }
  }

  private List<OutcomeDay> indexDays(LocalDate firstDay, LocalDate lastDay) throws IOException {
    FileSystem fileSystem = StateFiles.getFileSystem(directory, conf);
    List<OutcomeDay> indexed = firstDay.datesUntil(lastDay.plusDays(1)).map(this::getDay).toList();
    for (OutcomeDay day : indexed) {
      day.updateIndex(fileSystem);
    }
    return indexed;
  }

  private OutcomeDay getDay(LocalDate day) {
    OutcomeDay outcomeDay =
        days.computeIfAbsent(day, unused -> new OutcomeDay(getDayDirectory(day)));
    BoundedMaps.evictEldest(MAX_INDEXED_DAYS, days);
    return outcomeDay;
  }

  private Path getDayDirectory(LocalDate day) {
    return new Path(directory, DAY_PREFIX + day);
  }

  private NavigableMap<LocalDate, Path> listDayDirectories(FileSystem fileSystem)
      throws IOException {
    NavigableMap<LocalDate, Path> directoriesByDay = new TreeMap<>();
    for (FileStatus day : StateFiles.listByPrefix(fileSystem, directory, DAY_PREFIX)) {
      try {
        directoriesByDay.put(
            LocalDate.parse(day.getPath().getName().substring(DAY_PREFIX.length())), day.getPath());
      } catch (DateTimeParseException invalidName) {
        // Possibly an operator's copy of a day directory. It is neither read nor deleted.
      }
    }
    return directoriesByDay;
  }
}
