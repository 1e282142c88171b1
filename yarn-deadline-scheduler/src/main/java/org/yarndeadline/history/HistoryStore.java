package org.yarndeadline.history;

import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The history file and the outcome files at one location. Only the history thread uses it. */
final class HistoryStore {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryStore.class);
  private static final long EXPIRY_INTERVAL_NANOS = TimeUnit.HOURS.toNanos(1);

  /** During a failover, the other ResourceManager saves once at about the same time. */
  private static final int MAX_ATTEMPTS = 3;

  /** Names the file that marks local state as carried over. */
  private static final String COPIED_SUFFIX = ".copied";

  private interface FileAction {
    void run() throws IOException;
  }

  final HistoryLocation location;
  private final Configuration conf;
  private final HistorySource source;
  private final OutcomeLog outcomeLog;
  private final Map<String, String> lastErrorsByTarget = new HashMap<>();
  private @Nullable Path path;
  private @Nullable HistoryFile historyFile;
  private volatile @Nullable OutcomeFiles outcomeFiles;
  private boolean localStateCopied;
  private boolean writtenConcurrently;
  private long nextExpiryNanos = System.nanoTime();

  HistoryStore(
      HistoryLocation location, Configuration conf, HistorySource source, OutcomeLog outcomeLog) {
    this.location = location;
    this.conf = conf;
    this.source = source;
    this.outcomeLog = outcomeLog;
    if (location.localPath().isEmpty()) {
      usePath(location.path());
    }
  }

  /** Returns null until the location has been resolved. Thread-safe. */
  @Nullable OutcomeFiles getOutcomeFiles() {
    return outcomeFiles;
  }

  /**
   * Loads what another ResourceManager has saved, and saves this one's state. Returns false if any
   * step failed.
   *
   * @param expiry outcomes from before this time are deleted
   * @param recoversOutcomes whether to record the jobs that previous ResourceManagers did not
   */
  boolean synchronize(Instant expiry, boolean recoversOutcomes) {
    if (path == null
        && !runAndLogErrors("the directory of " + location.path(), this::resolveLocation)) {
      return false;
    }
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      boolean loaded = runAndLogErrors("the history file " + path, this::loadHistory);
      if (loaded && recoversOutcomes) {
        source.recoverOutcomes();
      }
      // The snapshot omits closed runs, so it is saved only after their outcomes are.
      HistorySnapshot snapshot = source.exportSnapshot();
      boolean outcomesSaved =
          runAndLogErrors(
              "the record of outcomes " + path + OutcomeFiles.SUFFIX, () -> saveOutcomes(expiry));
      if (!loaded
          || (!outcomesSaved && outcomeLog.hasUnsavedRuns())
          || !runAndLogErrors("the directory of " + path, () -> saveHistory(snapshot))) {
        return false;
      }
      if (!writtenConcurrently) {
        return outcomesSaved;
      }
    }
    return false;
  }

  private void resolveLocation() throws IOException {
    usePath(location.resolvePath(conf));
    if (location.localPath().equals(Optional.ofNullable(path))) {
      LOG.warn(
          "Permission to create {} is denied, so history stays on this machine's disk",
          location.path());
      localStateCopied = true;
    }
  }

  private void usePath(Path resolvedPath) {
    path = resolvedPath;
    historyFile = new HistoryFile(resolvedPath, conf);
    outcomeFiles = new OutcomeFiles(resolvedPath.suffix(OutcomeFiles.SUFFIX), conf);
  }

  private void loadHistory() throws IOException {
    Objects.requireNonNull(historyFile).loadChanges(source::restoreSnapshot);
    if (!localStateCopied && location.localPath().isPresent()) {
      Path localPath = location.localPath().get();
      localStateCopied =
          runAndLogErrors("the earlier history " + localPath, () -> copyLocalState(localPath));
    }
  }

  /** Leaves the local files intact, for a rollback. */
  private void copyLocalState(Path localPath) throws IOException {
    FileSystem localFileSystem = StateFiles.getFileSystem(localPath, conf);
    Path marker = localPath.suffix(COPIED_SUFFIX);
    if (!localFileSystem.exists(localPath) || localFileSystem.exists(marker)) {
      return;
    }
    new OutcomeFiles(localPath.suffix(OutcomeFiles.SUFFIX), conf)
        .copyTo(Objects.requireNonNull(outcomeFiles));
    new HistoryFile(localPath, conf).loadChanges(source::restoreSnapshot);
    if (!Objects.requireNonNull(historyFile).trySave(source.exportSnapshot())) {
      throw new IOException("another process wrote " + path + " meanwhile");
    }
    StateFiles.writeFile(localFileSystem, marker, FsPermission.getFileDefault(), new byte[0]);
  }

  private void saveHistory(HistorySnapshot snapshot) throws IOException {
    writtenConcurrently = !Objects.requireNonNull(historyFile).trySave(snapshot);
  }

  private void saveOutcomes(Instant expiry) throws IOException {
    OutcomeFiles files = Objects.requireNonNull(outcomeFiles);
    // Expiry runs first, because it may free space on a full disk.
    if (System.nanoTime() - nextExpiryNanos >= 0) {
      nextExpiryNanos = System.nanoTime() + EXPIRY_INTERVAL_NANOS;
      files.deleteOldestDayIfBefore(OutcomeFiles.toUtcDate(expiry));
    }
    outcomeLog.saveTo(files, expiry);
  }

  /**
   * Runs {@code action} and returns whether it succeeded. Logs only if the result differs from the
   * previous one for {@code target}.
   */
  private boolean runAndLogErrors(String target, FileAction action) {
    String errorMessage = "";
    try {
      StateFiles.runAsLoginUser(() -> {
        action.run();
        return target;
      });
    } catch (IOException | InterruptedException | RuntimeException | Error cause) {
      errorMessage = cause.toString();
    }
    if (!errorMessage.equals(lastErrorsByTarget.put(target, errorMessage))) {
      if (errorMessage.isEmpty()) {
        LOG.info("Using {}", target);
      } else {
        LOG.error(
            "Cannot use {}. It is left unchanged, and access is retried at each save. {}",
            target,
            errorMessage);
      }
    }
    return errorMessage.isEmpty();
  }
}
