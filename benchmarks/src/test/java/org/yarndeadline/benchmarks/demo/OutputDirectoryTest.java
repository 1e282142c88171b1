package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.benchmarks.InputException;

class OutputDirectoryTest {
  @TempDir Path tempDirectory;

  @Test
  void acceptsEmptyOrNewDirectoryWithoutCreatingFiles() throws IOException {
    OutputDirectory.validate(tempDirectory);
    OutputDirectory.validate(tempDirectory.resolve("new/deeper"));

    assertThat(tempDirectory).isEmptyDirectory();
  }

  @Test
  void rejectsDirectoryContainingHiddenFile() throws IOException {
    Files.createFile(tempDirectory.resolve(".keep"));

    assertRejected(tempDirectory, "is not empty");
  }

  @Test
  void rejectsPathThatCannotBeCreatedAsDirectory() throws IOException {
    Path file = Files.createFile(tempDirectory.resolve("file"));
    Path danglingLink =
        Files.createSymbolicLink(tempDirectory.resolve("link"), tempDirectory.resolve("nothing"));

    assertRejected(file, "file' is not a writable directory");
    assertRejected(file.resolve("below"), "file' is not a writable directory");
    assertRejected(danglingLink, "link' is not a writable directory");
    assertRejected(Path.of(""), "name is empty");
  }

  private static void assertRejected(Path path, String expectedMessage) {
    assertThatThrownBy(() -> OutputDirectory.validate(path))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedMessage);
  }
}
