package org.yarndeadline.history;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.yarndeadline.settings.SettingValues;

/**
 * Where the history file is. The outcome directory is beside it.
 *
 * @param path on the default file system, a relative path is in the user's home directory
 * @param localPath for a default location on other storage, the one on the ResourceManager's disk:
 *     what is there is carried over, and it is used if permission for {@code path} is denied
 */
public record HistoryLocation(Path path, Optional<Path> localPath) {
  private static final String NONE = "none";

  /** Returns empty if persistence is disabled. Accesses no file system. */
  public static Optional<HistoryLocation> of(SettingValues settings, Configuration conf) {
    String configuredPath = settings.getHistoryPath();
    if (!configuredPath.isEmpty()) {
      return Optional.of(configuredPath)
          .filter(text -> !text.equalsIgnoreCase(NONE))
          .map(text -> new HistoryLocation(new Path(text), Optional.empty()));
    }
    String clusterId =
        conf.getTrimmed(YarnConfiguration.RM_CLUSTER_ID, "").replaceAll("[^\\w-]", "_");
    String fileName = "deadline/" + clusterId + "/history.json";
    File tempDirectory = new File(new Path(conf.getTrimmed("hadoop.tmp.dir")).toUri().getPath());
    Path localPath =
        new Path("file:" + new File(tempDirectory, "yarn/" + fileName).getAbsolutePath());
    boolean hasSharedFileSystem = !isLocal(new Path("/"), conf);
    Optional<Path> sharedPath =
        findStateStoreDirectory(conf)
            .filter(directory -> !hasSharedFileSystem || !isLocal(directory, conf))
            .map(directory -> new Path(directory, fileName))
            .or(() ->
                Optional.of(new Path("yarn-" + fileName)).filter(home -> hasSharedFileSystem));
    return Optional.of(
        sharedPath
            .map(path -> new HistoryLocation(path, Optional.of(localPath)))
            .orElse(new HistoryLocation(localPath, Optional.empty())));
  }

  /** Returns whether {@code path} is on the machine's own file system. */
  public static boolean isLocal(Path path, Configuration conf) {
    URI uri = path.toUri();
    return "file"
        .equals((uri.getScheme() == null ? FileSystem.getDefaultUri(conf) : uri).getScheme());
  }

  /** Returns the absolute path to use, after creating its directory if it is a default. */
  Path resolvePath(Configuration conf) throws IOException {
    if (localPath.isEmpty()) {
      return path;
    }
    FileSystem fileSystem = StateFiles.getFileSystem(path, conf);
    try {
      fileSystem.mkdirs(path.getParent());
      return fileSystem.makeQualified(path);
    } catch (AccessControlException denied) {
      return localPath.get();
    }
  }

  /** YARN's own state is on storage that the ResourceManagers share and may write. */
  private static Optional<Path> findStateStoreDirectory(Configuration conf) {
    boolean storesFiles =
        conf.getBoolean(YarnConfiguration.RECOVERY_ENABLED, false)
            && conf.getTrimmed(YarnConfiguration.RM_STORE, "")
                .equals(FileSystemRMStateStore.class.getName());
    return Optional.of(conf.getTrimmed(YarnConfiguration.FS_RM_STATE_STORE_URI, ""))
        .filter(uri -> storesFiles && !uri.isEmpty())
        .map(Path::new);
  }
}
