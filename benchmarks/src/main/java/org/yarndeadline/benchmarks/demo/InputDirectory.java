package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.yarndeadline.benchmarks.InputException;

/**
 * The user's UTF-8 text: every non-hidden file in a directory tree. Only the contents are copied to
 * HDFS, so file names need not be valid in Hadoop.
 */
record InputDirectory(List<Path> files, int skippedCount) implements TextSource {
  /** Divided among the maps, this size still gives each a single HDFS block of 128 MB. */
  static final long MAX_BYTES = 1L << 30;

  /** A map stores several copies of a word in its small heap. */
  static final int MAX_WORD_CHARS = 1_000_000;

  /** About a few lines: small enough to distribute a short text over many maps. */
  private static final int CHUNK_CHARS = 256;

  private static final char BYTE_ORDER_MARK = '\uFEFF';

  /**
   * Lists and reads all files in {@code directory}, so that invalid input is reported before the
   * cluster starts.
   */
  static InputDirectory validate(Path directory) throws IOException {
    if (directory.toString().isEmpty() || !Files.exists(directory)) {
      throw new InputException("the input directory '" + directory + "' does not exist");
    }
    try {
      FileCollector collector = new FileCollector(directory);
      Files.walkFileTree(
          directory, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, collector);
      InputDirectory input =
          new InputDirectory(List.copyOf(collector.files), collector.skippedCount);
      AtomicBoolean hasWord = new AtomicBoolean();
      input.readInto(chunk -> hasWord.set(true));
      if (!hasWord.get()) {
        throw new InputException(
            "the input directory '"
                + directory
                + "' is empty: no visible file in it contains a word");
      }
      return input;
    } catch (FileSystemException e) {
      throw new InputException("cannot read the input: " + e, e);
    }
  }

  @Override
  public void readInto(Sink sink) throws IOException {
    for (Path file : files) {
      try (Reader reader = Files.newBufferedReader(file)) {
        splitIntoChunks(file, reader, sink);
      } catch (CharacterCodingException e) {
        throw createNotTextException(file);
      }
    }
  }

  /** Splits at white space rather than at line ends, because one line can be a whole large file. */
  private static void splitIntoChunks(Path file, Reader reader, Sink sink) throws IOException {
    char[] buffer = new char[8192];
    StringBuilder chunk = new StringBuilder();
    int wordChars = 0;
    for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
      for (int i = 0; i < count; i++) {
        char c = buffer[i];
        if (c == 0) {
          throw createNotTextException(file);
        } else if (WordCount.WHITE_SPACE.matches(c)) {
          if (chunk.length() >= CHUNK_CHARS) {
            sink.accept(chunk.toString());
            chunk.setLength(0);
          } else if (wordChars > 0) {
            chunk.append(' ');
          }
          wordChars = 0;
        } else if (c != BYTE_ORDER_MARK) {
          chunk.append(c);
          if (++wordChars > MAX_WORD_CHARS) {
            throw new InputException(
                "'" + file + "' has a word of more than " + MAX_WORD_CHARS + " characters");
          }
        }
      }
    }
    if (!chunk.isEmpty()) {
      sink.accept(chunk.toString());
    }
  }

  private static InputException createNotTextException(Path file) {
    return new InputException(
        "'" + file + "' is not UTF-8 text: convert it, or move it out of the input directory");
  }

  private static final class FileCollector extends SimpleFileVisitor<Path> {
    private final Path root;
    private final List<Path> files = new ArrayList<>();
    private int skippedCount;
    private long bytes;

    FileCollector(Path root) {
      this.root = root;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
        throws IOException {
      if (isHidden(directory)) {
        skippedCount++;
        return FileVisitResult.SKIP_SUBTREE;
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      if (isHidden(file) || !attributes.isRegularFile()) {
        skippedCount++;
        return FileVisitResult.CONTINUE;
      }
      files.add(file);
      bytes += attributes.size();
      if (bytes > MAX_BYTES) {
        throw new InputException(
            "the input directory '"
                + root
                + "' is over the limit of "
                + (MAX_BYTES >> 30)
                + " GiB");
      }
      return FileVisitResult.CONTINUE;
    }

    private boolean isHidden(Path path) throws IOException {
      return !path.equals(root) && Files.isHidden(path);
    }
  }
}
