package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES)
class CleanRunIT {
  @Test
  void successfulComparisonProducesNoWarningOrLogFile(@TempDir Path tempDirectory)
      throws Exception {
    Path launcher = Path.of(System.getProperty("yarndeadline.home"), "bin", "yarn-deadline");
    Path output = tempDirectory.resolve("output.txt");
    var command =
        new ProcessBuilder(
                launcher.toString(), "compare", "--jobs=12", "--nodes=20", "--scenario=loose-70")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command
        .environment()
        .put("YARN_DEADLINE_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + tempDirectory);

    try (var compare = new ChildJvm(command.start(), output)) {
      assertThat(compare.process().waitFor()).as(compare.readOutput()).isZero();
      assertThat(compare.readOutput())
          .contains("Workload: 12 ")
          .doesNotContainIgnoringCase("warning");
      assertThat(tempDirectory.toFile().list()).containsExactly("output.txt");
    }
  }
}
