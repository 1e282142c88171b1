package org.yarndeadline.history;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;

/** File system utilities shared by the history file and the outcome files. */
final class StateFiles {

  private static final int BUFFER_BYTES = 64 << 10;

  private StateFiles() {}

  static FileStatus[] listByPrefix(FileSystem fileSystem, Path directory, String prefix)
      throws IOException {
    try {
      return fileSystem.listStatus(directory, path -> path.getName().startsWith(prefix));
    } catch (FileNotFoundException notFound) {
      return new FileStatus[0];
    }
  }

  static FileSystem getFileSystem(Path path, Configuration conf) throws IOException {
    FileSystem fileSystem = path.getFileSystem(conf);
    // Bypasses checksum files, which would not be renamed with their file or included in an
    // operator's copy.
    return fileSystem instanceof ChecksumFileSystem checksumFileSystem
        ? checksumFileSystem.getRawFileSystem()
        : fileSystem;
  }

  /**
   * Writes {@code bytes} through to the storage device, so that a later rename cannot expose less.
   */
  static void writeFile(FileSystem fileSystem, Path path, FsPermission permission, byte[] bytes)
      throws IOException {
    try (FSDataOutputStream out =
        fileSystem.create(
            path,
            permission,
            /* overwrite= */ true,
            BUFFER_BYTES,
            fileSystem.getDefaultReplication(path),
            fileSystem.getDefaultBlockSize(path),
            /* progress= */ null)) {
      out.write(bytes);
      // An object store has no such call, and is durable once the stream is closed.
      if (out.hasCapability(StreamCapabilities.HSYNC)) {
        out.hsync();
      }
    }
  }

  /**
   * Renames {@code tempFile} to {@code target}. Atomic on a local disk and on HDFS; other file
   * systems may delete {@code target} first.
   */
  static void replaceFile(FileSystem fileSystem, Path tempFile, Path target) throws IOException {
    if (fileSystem instanceof RawLocalFileSystem local) {
      Files.move(
          local.pathToFile(tempFile).toPath(),
          local.pathToFile(target).toPath(),
          StandardCopyOption.ATOMIC_MOVE);
      IOUtils.fsync(local.pathToFile(target.getParent()));
    } else {
      FileUtil.rename(fileSystem, tempFile, target, Options.Rename.OVERWRITE);
    }
  }

  /**
   * Runs {@code action} as the ResourceManager's login user, regardless of the calling user or
   * thread.
   */
  static void runAsLoginUser(PrivilegedExceptionAction<?> action)
      throws IOException, InterruptedException {
    UserGroupInformation.getLoginUser().doAs(action);
  }
}
