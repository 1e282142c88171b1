package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.benchmarks.cli.Main;

/** Tests input validation and shutdown of the demo process. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class DemoIT {
  @TempDir Path tempDirectory;

  @Test
  void invalidInputPrintsOneLineErrorBeforeStartup() throws Exception {
    Path missingPath = tempDirectory.resolve("two\nlines");
    try (ChildJvm demo = startDemo("--input", missingPath.toString())) {
      assertThat(demo.process().waitFor()).isEqualTo(2);
      assertThat(demo.readOutput()).hasLineCount(1).contains("two lines' does not exist");
      assertThat(tempDirectory.toFile().list()).containsExactly("output.txt");
    }
  }

  @Test
  void terminationRemovesAllFilesExceptLog() throws Exception {
    try (ChildJvm demo = startDemo("--output", tempDirectory.resolve("out").toString())) {
      demo.awaitOutput("submitted urgent");
      assertThat(ContainerProcesses.findProcesses(tempDirectory.toRealPath())).isNotEmpty();

      demo.stop();

      assertThat(ContainerProcesses.findProcesses(tempDirectory.toRealPath())).isEmpty();
      assertThat(demo.readOutput()).doesNotContain("Exception");
      assertThat(tempDirectory.toFile().list())
          .allMatch(name -> name.equals("output.txt") || name.endsWith(".log"));
    }
  }

  private ChildJvm startDemo(String... options) throws IOException {
    String home = "-Dyarndeadline.home=" + System.getProperty("yarndeadline.home");
    List<String> arguments = new ArrayList<>(List.of(home, Main.class.getName(), "demo"));
    arguments.addAll(List.of(options));
    return ChildJvm.start(tempDirectory, System.getProperty("java.class.path"), arguments);
  }
}
