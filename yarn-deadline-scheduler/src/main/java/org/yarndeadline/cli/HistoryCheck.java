package org.yarndeadline.cli;

import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.yarndeadline.cli.Findings.Level;
import org.yarndeadline.history.HistoryLocation;
import org.yarndeadline.settings.SettingValues;

/** Checks that the history's location is lasting, shared and writable. */
record HistoryCheck(Configuration conf, Findings findings) {
  private static final String TOPIC = "history";

  /** Hadoop's clients retry an unreachable server for many minutes. */
  private static final long TIMEOUT_SECONDS = 10;

  void runChecks(SettingValues settings) {
    HistoryLocation location = HistoryLocation.of(settings, conf).orElse(null);
    if (location == null) {
      findings.add(
          Level.ADVICE,
          TOPIC,
          "history.path is none, so a restart loses all that was learned and recorded.");
      return;
    }
    Path path = location.path();
    String name = path + (path.isAbsolute() ? "" : " in the ResourceManager's home directory");
    boolean local = HistoryLocation.isLocal(path, conf);
    if (local && HAUtil.isHAEnabled(conf)) {
      findings.add(
          Level.WARNING,
          TOPIC,
          "The ResourceManagers would not share "
              + name
              + ", unless it is on a shared mount: a failover would leave history and outcomes behind. Set history.path to a file on HDFS.");
    } else if (local && path.toUri().getPath().startsWith("/tmp/")) {
      findings.add(
          Level.ADVICE,
          TOPIC,
          "History and outcomes go to "
              + name
              + ", which a reboot may clear. Set history.path to a lasting place.");
    } else {
      findings.add(Level.OK, TOPIC, "History goes to " + name + ", and outcomes beside it.");
    }
    findWriteError(path)
        .ifPresent(error ->
            findings.add(
                Level.WARNING,
                TOPIC,
                "This user cannot write %s: %s. Run check as the ResourceManager's user, and create the directory for that user or set history.path."
                    .formatted(name, error.replaceAll("\\s+", " "))));
  }

  private Optional<String> findWriteError(Path path) {
    FutureTask<Path> probe = new FutureTask<>(() -> writeProbeFile(path));
    Thread thread = new Thread(probe, "history check");
    thread.setDaemon(true);
    thread.start();
    try {
      probe.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
      return Optional.empty();
    } catch (ExecutionException exception) {
      return Optional.of(CommandException.getRootCauseMessage(exception));
    } catch (TimeoutException | InterruptedException exception) {
      return Optional.of("the file system did not respond within " + TIMEOUT_SECONDS + " s");
    }
  }

  /** Creates no directory, which the ResourceManager's user might then be unable to write. */
  private Path writeProbeFile(Path path) throws IOException {
    FileSystem fileSystem = path.getFileSystem(conf);
    Path file = fileSystem.makeQualified(path);
    if (fileSystem.exists(file) && fileSystem.getFileStatus(file).isDirectory()) {
      throw new IOException("it is a directory");
    }
    Path directory = file.getParent();
    while (!directory.isRoot() && !fileSystem.exists(directory)) {
      directory = directory.getParent();
    }
    if (!fileSystem.getFileStatus(directory).isDirectory()) {
      throw new IOException(directory + " is not a directory");
    }
    Path probeFile = new Path(directory, "_check-" + UUID.randomUUID());
    try {
      fileSystem.create(probeFile, /* overwrite= */ false).close();
    } finally {
      fileSystem.delete(probeFile, /* recursive= */ false);
    }
    return probeFile;
  }
}
