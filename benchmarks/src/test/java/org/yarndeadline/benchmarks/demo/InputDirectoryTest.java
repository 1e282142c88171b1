package org.yarndeadline.benchmarks.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.benchmarks.InputException;

class InputDirectoryTest {
  @TempDir Path tempDirectory;

  @Test
  void readsSubdirectoriesSymlinksAndSpecialNamesButSkipsHiddenFiles() throws IOException {
    writeFile("a b: c,d [*]?.txt", "one");
    writeFile("_deep/er/file", "two");
    writeFile("empty", "");
    Files.createSymbolicLink(tempDirectory.resolve("link"), writeFile(".git/config", "three"));
    Files.createSymbolicLink(tempDirectory.resolve("broken"), tempDirectory.resolve("nothing"));
    writeFile(".DS_Store", "\0");

    assertThat(readWords(tempDirectory)).containsExactlyInAnyOrder("one", "two", "three");
    assertThat(InputDirectory.validate(tempDirectory).skippedCount()).isEqualTo(3);
  }

  @Test
  void readsExplicitlyNamedHiddenDirectoryOrFile() throws IOException {
    Path file = writeFile(".notes/file", "word");

    assertThat(readWords(file.getParent())).containsExactly("word");
    assertThat(readWords(file)).containsExactly("word");
  }

  @Test
  void splitsAtUnicodeWhitespaceOnly() throws IOException {
    writeFile("file", "\uFEFFÉté,\tété\r\n\r\n  日本語\u3000🙂\u00A0a\rb\fc");

    assertThat(readWords(tempDirectory)).containsExactly("Été,", "été", "日本語", "🙂", "a", "b", "c");
  }

  @Test
  void splitsLongLineAtWordBoundaries() throws IOException {
    writeFile("file", "seventy ".repeat(300_000));

    assertThat(readWords(tempDirectory)).hasSize(300_000).allMatch("seventy"::equals);
  }

  @Test
  void rejectsMissingDirectory() {
    assertRejected(tempDirectory.resolve("typo"), "typo' does not exist");
    assertRejected(Path.of(""), "does not exist");
  }

  @Test
  void rejectsDirectoryWithNoWords() throws IOException {
    assertRejected(tempDirectory, "is empty");
    writeFile("blank", "\uFEFF \r\n\t");
    writeFile(".hidden", "word");
    assertRejected(tempDirectory, "is empty");
  }

  @Test
  void errorNamesNonUtf8File() throws IOException {
    Files.writeString(tempDirectory.resolve("old.txt"), "café au lait", ISO_8859_1);
    assertRejected(tempDirectory, "old.txt' is not UTF-8");
    Files.writeString(tempDirectory.resolve("old.txt"), "plain words", UTF_16LE);
    assertRejected(tempDirectory, "old.txt' is not UTF-8");
  }

  @Test
  void rejectsSymlinkLoop() throws IOException {
    Files.createSymbolicLink(tempDirectory.resolve("loop"), tempDirectory);

    assertRejected(tempDirectory, "loop");
  }

  @Test
  void rejectsInputOverSizeLimits() throws IOException {
    Path path = writeFile("file", "x".repeat(InputDirectory.MAX_WORD_CHARS + 1));
    assertRejected(tempDirectory, "has a word of more than");

    try (RandomAccessFile sparse = new RandomAccessFile(path.toFile(), "rw")) {
      sparse.setLength(InputDirectory.MAX_BYTES + 1);
    }
    assertRejected(tempDirectory, "over the limit of 1 GiB");
  }

  private Path writeFile(String name, String text) throws IOException {
    Path file = tempDirectory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private static List<String> readWords(Path path) throws IOException {
    List<String> words = new ArrayList<>();
    InputDirectory.validate(path).readInto(chunk -> words.addAll(Arrays.asList(chunk.split(" "))));
    return words;
  }

  private static void assertRejected(Path path, String expectedMessage) {
    assertThatThrownBy(() -> InputDirectory.validate(path))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedMessage);
  }
}
