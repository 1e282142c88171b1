package org.yarndeadline.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The history on a Hadoop file system. A formerly active ResourceManager is not fenced, so the file
 * is read again whenever another process has written it, and is never overwritten without being
 * read.
 */
final class HistoryFile {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryFile.class);

  /** Twice the size of a full history. A larger file is not a history file. */
  private static final int MAX_BYTES = 128 << 20;

  private static final String TEMP_FILE_SUFFIX = ".writing";
  private static final String TORN_FILE_SUFFIX = ".torn-";

  /** How every version begins. After a crash, a file system may show lost blocks as zeros. */
  private static final String HEADER_PREFIX = "{\"version\":";

  private static final Pattern HEADER =
      Pattern.compile(Pattern.quote(HEADER_PREFIX) + "(\\d{1,9})");

  private static final int HEADER_BYTES = 100;

  /** The file contains user names and job names. */
  private static final FsPermission OWNER_ONLY = new FsPermission("600");

  /** Detects modifications of the file. */
  private record FileVersion(long length, long modifiedMs) {}

  private final Configuration conf;
  private final Path path;
  private final Path tempPath;
  private @Nullable FileVersion lastSeenVersion;
  private @Nullable HistorySnapshot lastWrittenSnapshot;

  HistoryFile(Path path, Configuration conf) {
    this.path = path;
    this.conf = conf;
    // Each ResourceManager has its own temporary file, because concurrent writes would interleave.
    String rmId = conf.getTrimmed(YarnConfiguration.RM_HA_ID, "");
    tempPath = path.suffix(rmId.isEmpty() ? TEMP_FILE_SUFFIX : TEMP_FILE_SUFFIX + "." + rmId);
  }

  /**
   * Passes the file's content to {@code consumer} if it has changed. A torn file is renamed.
   *
   * @throws IOException also if the file is of a later version or is no history file, in which case
   *     it must not be written
   */
  void loadChanges(Consumer<HistorySnapshot> consumer) throws IOException {
    FileVersion version = readFileVersion(path);
    if (version != null && version.equals(lastSeenVersion)) {
      return;
    }
    lastWrittenSnapshot = null;
    if (version == null || !tryLoadFile(consumer)) {
      loadTempFiles(consumer);
      version = null;
    }
    lastSeenVersion = version;
  }

  /**
   * Writes {@code snapshot} if it differs from the last one written. Returns false if another
   * process has written the file since {@link #loadChanges}.
   */
  boolean trySave(HistorySnapshot snapshot) throws IOException {
    if (snapshot.equals(lastWrittenSnapshot)) {
      return true;
    }
    byte[] bytes = StoredHistory.serializeSnapshot(snapshot);
    checkSize(bytes);
    StateFiles.writeFile(getFileSystem(), tempPath, OWNER_ONLY, bytes);
    if (!Objects.equals(readFileVersion(path), lastSeenVersion)) {
      return false;
    }
    StateFiles.replaceFile(getFileSystem(), tempPath, path);
    lastSeenVersion = readFileVersion(path);
    lastWrittenSnapshot = snapshot;
    return true;
  }

  /** Returns false if the file was torn, and has been renamed. */
  private boolean tryLoadFile(Consumer<HistorySnapshot> consumer) throws IOException {
    byte[] bytes = readBytes(path);
    HistorySnapshot snapshot;
    try {
      snapshot = StoredHistory.parseSnapshot(bytes);
    } catch (IOException | RuntimeException exception) {
      Path tornPath = path.suffix(TORN_FILE_SUFFIX + UUID.randomUUID());
      if (!beginsAsReadableVersion(bytes) || !getFileSystem().rename(path, tornPath)) {
        throw exception;
      }
      LOG.error("The history file is torn, and has been renamed to {}", tornPath, exception);
      return false;
    }
    consumer.accept(snapshot);
    return true;
  }

  private static boolean beginsAsReadableVersion(byte[] bytes) {
    String head = new String(bytes, 0, Math.min(bytes.length, HEADER_BYTES), ISO_8859_1);
    String text = head.split("\0", 2)[0].replaceAll("\\s", "");
    Matcher header = HEADER.matcher(text);
    return header.lookingAt()
        ? Integer.parseInt(header.group(1)) <= StoredHistory.VERSION
        : HEADER_PREFIX.startsWith(text);
  }

  /**
   * Where a rename is a delete followed by a move, a crash between the two leaves only the
   * temporary file.
   */
  private void loadTempFiles(Consumer<HistorySnapshot> consumer) throws IOException {
    for (FileStatus tempFile :
        StateFiles.listByPrefix(
            getFileSystem(), path.getParent(), path.getName() + TEMP_FILE_SUFFIX)) {
      try {
        consumer.accept(StoredHistory.parseSnapshot(readBytes(tempFile.getPath())));
      } catch (IOException incomplete) {
        // The temporary file is still being written, or its writer crashed.
      }
    }
  }

  private byte[] readBytes(Path file) throws IOException {
    try (InputStream in = getFileSystem().open(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      checkSize(bytes);
      return bytes;
    }
  }

  private @Nullable FileVersion readFileVersion(Path file) throws IOException {
    try {
      FileStatus status = getFileSystem().getFileStatus(file);
      return new FileVersion(status.getLen(), status.getModificationTime());
    } catch (FileNotFoundException notFound) {
      return null;
    }
  }

  /** Hadoop caches one client per file system, and any of its users may close it. */
  private FileSystem getFileSystem() throws IOException {
    return StateFiles.getFileSystem(path, conf);
  }

  private static void checkSize(byte[] bytes) throws IOException {
    if (bytes.length > MAX_BYTES) {
      throw new IOException(
          "the history file exceeds the maximum size of " + (MAX_BYTES >> 20) + " MB");
    }
  }
}
