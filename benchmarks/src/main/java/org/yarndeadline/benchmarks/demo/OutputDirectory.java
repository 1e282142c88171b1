package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.yarndeadline.benchmarks.InputException;

/**
 * The local directory that receives a job's {@code part-*} files. Existing files are never
 * overwritten.
 */
record OutputDirectory(Path path) {
  /** Checks that {@code path} is an empty directory or can be created, without creating it. */
  static OutputDirectory validate(Path path) throws IOException {
    if (path.toString().isEmpty()) {
      throw new InputException("the output directory's name is empty");
    }
    Path existing = path.toAbsolutePath();
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new InputException(
          "cannot write the output to '"
              + path
              + "': '"
              + existing
              + "' is not a writable directory");
    }
    if (Files.exists(path)) {
      try (Stream<Path> entries = Files.list(path)) {
        if (entries.findAny().isPresent()) {
          throw new InputException("the output directory '" + path + "' is not empty");
        }
      }
    }
    return new OutputDirectory(path);
  }

  void copyFrom(FileSystem hdfs, org.apache.hadoop.fs.Path jobOutput) throws IOException {
    Files.createDirectories(path);
    for (FileStatus part : hdfs.listStatus(jobOutput, file -> file.getName().startsWith("part-"))) {
      // Ctrl-C must not leave a partial file under the final name.
      Path partial = path.resolve(".partial");
      partial.toFile().deleteOnExit();
      try (InputStream in = hdfs.open(part.getPath())) {
        Files.copy(in, partial);
      }
      Files.move(partial, path.resolve(part.getPath().getName()));
    }
  }
}
