package org.yarndeadline.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.benchmarks.InputException;

class ResultsTest {
  private static final Path VERSION_1 = Path.of("src", "test", "resources", "results-v1.json");

  @Test
  void aFileOfVersionOneIsReadAndWrittenUnchanged() throws IOException {
    Results results = Results.read(VERSION_1);

    assertThat(results.runs()).extracting(Run::scheduler).containsExactly("fair", "deadline");
    assertThat(results.runs().get(0).workload().scenario()).isEqualTo("tight-110");
    assertThat(Results.JSON.readTree(results.toJson()))
        .isEqualTo(Results.JSON.readTree(VERSION_1.toFile()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[1", "{\"version\": 2}", "{\"version\": 1}"})
  void rejectsInvalidFileAndReportsItsPath(String text, @TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("other.json"), text);

    assertThatThrownBy(() -> Results.read(file))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(file + ": not results");
  }
}
