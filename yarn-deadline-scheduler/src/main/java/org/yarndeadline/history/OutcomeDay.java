package org.yarndeadline.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.yarndeadline.outcome.Outcome;

/**
 * One day's directory of outcome files, and an index of the outcomes in them. Not every file system
 * supports append, so a file is replaced with a longer copy. The static methods are thread-safe.
 */
final class OutcomeDay {
  private static final String PART_PREFIX = "part-";

  /** Spark and Hive ignore a file whose name starts with this. */
  private static final String TEMP_PREFIX = "_";

  /** Bounds the bytes that a save rewrites, while producing few files per day. */
  private static final int MAX_PART_BYTES = 1 << 20;

  /** The files contain user names and job names. The directory's group may query them. */
  private static final FsPermission GROUP_READABLE = new FsPermission("640");

  /** The sorted hashes of the keys in one version of a file. */
  private static final class PartIndex {
    final long length;
    final long modifiedMs;
    final long[] keyHashes;

    PartIndex(FileStatus file, long[] keyHashes) {
      length = file.getLen();
      modifiedMs = file.getModificationTime();
      this.keyHashes = keyHashes;
    }
  }

  private final Path directory;
  private final Map<String, PartIndex> indexesByName = new HashMap<>();

  /** The file to which this writer appends. */
  private String ownName = createPartName();

  OutcomeDay(Path directory) {
    this.directory = directory;
  }

  /**
   * Lists the files in {@code directory} by name. Where a rename is a delete followed by a move, a
   * file may exist only under its temporary name.
   */
  static Map<String, FileStatus> listParts(FileSystem fileSystem, Path directory)
      throws IOException {
    Map<String, FileStatus> partsByName = new TreeMap<>();
    for (FileStatus file : StateFiles.listByPrefix(fileSystem, directory, "")) {
      String name = file.getPath().getName();
      if (name.startsWith(PART_PREFIX)) {
        partsByName.put(name, file);
      } else if (name.startsWith(TEMP_PREFIX + PART_PREFIX)) {
        partsByName.putIfAbsent(name.substring(TEMP_PREFIX.length()), file);
      }
    }
    return partsByName;
  }

  /** Passes each line of the file {@code name} to {@code consumer}, even during its rename. */
  static void forEachLine(
      FileSystem fileSystem, Path directory, String name, Consumer<String> consumer)
      throws IOException {
    for (String candidate : List.of(name, TEMP_PREFIX + name, name)) {
      InputStream in;
      try {
        in = fileSystem.open(new Path(directory, candidate));
      } catch (FileNotFoundException renamedOrExpired) {
        continue;
      }
      try (BufferedReader lines = new BufferedReader(new InputStreamReader(in, UTF_8))) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          consumer.accept(line);
        }
      }
      return;
    }
  }

  /** Reads the files that have changed since the last call. */
  void updateIndex(FileSystem fileSystem) throws IOException {
    Map<String, FileStatus> parts = listParts(fileSystem, directory);
    indexesByName.keySet().retainAll(parts.keySet());
    for (Map.Entry<String, FileStatus> part : parts.entrySet()) {
      FileStatus file = part.getValue();
      PartIndex index = indexesByName.get(part.getKey());
      if (index == null
          || index.length != file.getLen()
          || index.modifiedMs != file.getModificationTime()) {
        LongStream.Builder hashes = LongStream.builder();
        forEachLine(
            fileSystem,
            directory,
            part.getKey(),
            line ->
                Outcome.parse(line)
                    .ifPresent(outcome -> {
                      hashes.add(computeHash(outcome.buildVersionKey()));
                      hashes.add(computeHash(outcome.buildKey()));
                    }));
        indexesByName.put(
            part.getKey(), new PartIndex(file, hashes.build().sorted().distinct().toArray()));
      }
    }
  }

  /** Returns whether an indexed file has an outcome with {@code key}. */
  boolean contains(String key) {
    return !findParts(key).isEmpty();
  }

  void append(FileSystem fileSystem, List<Outcome> outcomes) throws IOException {
    PartIndex own = indexesByName.get(ownName);
    if (own != null && own.length >= MAX_PART_BYTES) {
      ownName = createPartName();
    }
    List<String> lines = readLinesForUpdate(fileSystem, ownName);
    outcomes.forEach(outcome -> lines.add(outcome.toLine()));
    writePart(fileSystem, ownName, lines);
  }

  /** Removes the outcome with {@code key} from the indexed files. */
  void remove(FileSystem fileSystem, String key) throws IOException {
    for (String name : findParts(key)) {
      List<String> lines = readLinesForUpdate(fileSystem, name);
      if (lines.removeIf(
          line -> Outcome.parse(line).map(Outcome::buildKey).equals(Optional.of(key)))) {
        writePart(fileSystem, name, lines);
      }
    }
  }

  /** Completes the renames that a crash interrupted, for readers that skip temporary files. */
  void completeRenames(FileSystem fileSystem) throws IOException {
    for (Map.Entry<String, FileStatus> part : listParts(fileSystem, directory).entrySet()) {
      Path file = part.getValue().getPath();
      if (!file.getName().equals(part.getKey())) {
        StateFiles.replaceFile(fileSystem, file, new Path(directory, part.getKey()));
      }
    }
  }

  void writePart(FileSystem fileSystem, String name, List<String> lines) throws IOException {
    Path tempFile = new Path(directory, TEMP_PREFIX + name);
    byte[] bytes =
        lines.stream().map(line -> line + "\n").collect(Collectors.joining()).getBytes(UTF_8);
    StateFiles.writeFile(fileSystem, tempFile, GROUP_READABLE, bytes);
    StateFiles.replaceFile(fileSystem, tempFile, new Path(directory, name));
  }

  private List<String> readLinesForUpdate(FileSystem fileSystem, String name) throws IOException {
    List<String> lines = new ArrayList<>();
    forEachLine(fileSystem, directory, name, lines::add);
    Path part = new Path(directory, name);
    if (!lines.isEmpty() && !fileSystem.exists(part)) {
      // The temporary file is the only copy, and is about to be overwritten.
      StateFiles.replaceFile(fileSystem, new Path(directory, TEMP_PREFIX + name), part);
    }
    // A failed write leaves a partial line, whose outcome is still waiting to be saved.
    if (name.equals(ownName)
        && !lines.isEmpty()
        && Outcome.parse(lines.get(lines.size() - 1)).isEmpty()) {
      lines.remove(lines.size() - 1);
    }
    return lines;
  }

  private List<String> findParts(String key) {
    long hash = computeHash(key);
    return indexesByName.entrySet().stream()
        .filter(entry -> Arrays.binarySearch(entry.getValue().keyHashes, hash) >= 0)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static long computeHash(String key) {
    return MurmurHash3.hash128x64(key.getBytes(UTF_8))[0];
  }

  private static String createPartName() {
    return PART_PREFIX + UUID.randomUUID() + ".json";
  }
}
