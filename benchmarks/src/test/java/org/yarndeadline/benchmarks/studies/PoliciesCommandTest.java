package org.yarndeadline.benchmarks.studies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class PoliciesCommandTest {
  @Test
  void reportsMissingLogBeforeRunningAnyStudy() {
    var command = new PoliciesCommand();
    new CommandLine(command).parseArgs("ect", "largest-area");

    assertThatThrownBy(command::call).hasMessageContainingAll("--swf FILE", "lublin_256.swf");
  }

  @Test
  void largestAreaStudyPrintsOneRowPerBaseline(@TempDir Path directory) throws Exception {
    String line = "%d %d -1 3000 %d" + " -1".repeat(13);
    Path log =
        Files.write(
            directory.resolve("jobs.swf"),
            IntStream.range(0, 9)
                .mapToObj(job -> line.formatted(job, job * 100, 1 << job))
                .toList());
    var out = new StringWriter();

    int exitCode =
        new CommandLine(new PoliciesCommand())
            .setOut(new PrintWriter(out, true))
            .execute("largest-area", "--seed", "1", "--swf", log.toString());

    assertThat(exitCode).isZero();
    assertThat(out.toString())
        .containsPattern("fifo +\\d.*\\n +easy +\\d.*\\n +deadline +\\d.*\\n +largest-area +\\d");
  }
}
