package org.yarndeadline.benchmarks.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.benchmarks.InputException;
import picocli.CommandLine;

class BenchCommandTest {
  @Test
  void measuresEachSchedulerAtHighUtilization() {
    assertThat(runBenchCommand("--case=medium", "--scheduler=deadline,capacity-fifo,fair"))
        .contains("20 nodes, 10 jobs of 200 tasks")
        .containsPattern("deadline +capacity-fifo +fair")
        .containsPattern("Steady: scheduler µs per container( +\\d+\\.\\d){3}\n")
        .containsPattern("cluster busy at the end( +(9\\d|100)\\.\\d%){3}\n");
  }

  @Test
  void otherCasesReportTheirMetrics() {
    assertThat(runBenchCommand("--case=limits,rest,burst,large,operations", "--scheduler=deadline"))
        .containsPattern("cluster busy at the end +(8\\d|9[0-4])\\.\\d%\n")
        .containsPattern("Full, nothing ends: share of a core +\\d")
        .containsPattern("First round: tasks placed +1,\\d{3}\n")
        .containsPattern("Pending tasks +[1-9]")
        .contains("Recovery with 100 nodes, 100 jobs");
  }

  @Test
  void rejectsZeroScale() {
    var command = new BenchCommand();
    new CommandLine(command).parseArgs("--scale=0");

    assertThatThrownBy(command::call)
        .isInstanceOf(InputException.class)
        .hasMessageContaining("--scale");
  }

  private static String runBenchCommand(String... options) {
    var out = new StringWriter();
    int exitCode =
        new CommandLine(new BenchCommand())
            .setOut(new PrintWriter(out))
            .execute(
                Stream.concat(Stream.of("--scale=0.01", "--repeats=1"), Stream.of(options))
                    .toArray(String[]::new));
    assertThat(exitCode).isZero();
    return out.toString();
  }
}
