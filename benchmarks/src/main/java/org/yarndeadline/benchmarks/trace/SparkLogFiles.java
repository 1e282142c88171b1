package org.yarndeadline.benchmarks.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import com.ning.compress.lzf.LZFInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.apache.commons.io.FilenameUtils;
import org.xerial.snappy.SnappyInputStream;

/** Finds and opens Spark's event logs: single files, and the directories of rolled logs. */
final class SparkLogFiles {
  private static final String IN_PROGRESS_SUFFIX = ".inprogress";
  private static final String COMPACTED_SUFFIX = ".compact";
  private static final Pattern ROLLED_FILE = Pattern.compile("events_(\\d{1,9})_([^.]*).*");
  private static final Pattern FIRST_EVENT = Pattern.compile("\\W*\\{\\s*\"Event\"\\s*:");
  private static final Set<String> CODECS = Set.of("lz4", "lzf", "snappy", "zstd", "gz");

  /** Enough for a history directory inside an export, with rolled logs in it. */
  private static final int MAX_DEPTH = 4;

  /** The files of one attempt of an application, in order. */
  record EventLog(List<Path> files) {
    /** Compaction drops the events of the jobs that have ended. */
    boolean isCompacted() {
      return files.stream().anyMatch(file -> getName(file).endsWith(COMPACTED_SUFFIX));
    }

    /** Returns whether Spark may still be writing the last file, so that its end may be torn. */
    boolean isInProgress() {
      Path last = files.getLast();
      String name = getName(last);
      Matcher rolled = ROLLED_FILE.matcher(name);
      return rolled.matches()
          ? Files.exists(last.resolveSibling("appstatus_" + rolled.group(2) + IN_PROGRESS_SUFFIX))
          : name.endsWith(IN_PROGRESS_SUFFIX);
    }
  }

  private SparkLogFiles() {}

  /** Returns whether {@code file} has a codec's suffix, or starts with an event. */
  static boolean isEventLog(Path file) {
    if (CODECS.contains(getCodec(file))) {
      return !getCodec(file).equals("gz") || startsWithEvent(file);
    }
    return startsWithEvent(file);
  }

  /** Returns the logs in or under {@code path}, sorted by name. */
  static List<EventLog> findLogs(Path path) throws IOException {
    Map<Path, List<Path>> filesByLog = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(path, MAX_DEPTH, FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        if (ROLLED_FILE.matcher(getName(file)).matches()) {
          filesByLog
              .computeIfAbsent(file.toAbsolutePath().getParent(), _ -> new ArrayList<>())
              .add(file);
        } else if (file.equals(path) || (!getName(file).startsWith(".") && isEventLog(file))) {
          filesByLog.put(file, List.of(file));
        }
      }
    }
    return filesByLog.values().stream()
        .map(files ->
            new EventLog(
                files.stream()
                    .sorted(Comparator.comparingInt(SparkLogFiles::getRollIndex))
                    .toList()))
        .toList();
  }

  static InputStream openFile(Path file) throws IOException {
    InputStream in = new BufferedInputStream(Files.newInputStream(file));
    try {
      return switch (getCodec(file)) {
        case "lz4" -> LZ4BlockInputStream.newBuilder().withStopOnEmptyBlock(false).build(in);
        case "lzf" -> new LZFInputStream(in);
        case "snappy" -> new SnappyInputStream(in);
        case "zstd" -> new ZstdInputStream(in).setContinuous(true);
        case "gz" -> new GZIPInputStream(in);
        default -> in;
      };
    } catch (IOException exception) {
      in.close();
      throw exception;
    }
  }

  static String getName(Path file) {
    return String.valueOf(file.getFileName());
  }

  private static boolean startsWithEvent(Path file) {
    try (InputStream in = openFile(file)) {
      return FIRST_EVENT.matcher(new String(in.readNBytes(64), UTF_8)).lookingAt();
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static String getCodec(Path file) {
    return FilenameUtils.getExtension(
        getName(file).replace(IN_PROGRESS_SUFFIX, "").replace(COMPACTED_SUFFIX, ""));
  }

  private static int getRollIndex(Path file) {
    Matcher name = ROLLED_FILE.matcher(getName(file));
    return name.matches() ? Integer.parseInt(name.group(1)) : 0;
  }
}
