package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** A process loads native code once, so this ResourceManager gets a process of its own. */
class NoNativeLibraryTest {
  @Test
  void unsupportedArchitectureUsesGreedyPlacementAndLogsCause(@TempDir Path tempDirectory)
      throws Exception {
    Path log = tempDirectory.resolve("log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dos.arch=riscv64",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(child.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      child.destroyForcibly();
    }

    assertThat(Files.readString(log))
        .contains("greedy placement", "no build of OR-Tools for linux-riscv64")
        .containsPattern("granted 3, fallbacks [1-9]\\d*, faults 0");
  }

  static final class Child {
    public static void main(String[] args) throws Exception {
      try (TestCluster cluster = new TestCluster()) {
        cluster.addNodes(2, 4);
        TestJob job = cluster.startJob(cluster.newJob());
        job.requestContainers(3, 1);
        cluster.runFor(2);
        System.out.printf(
            "granted %d, fallbacks %d, faults %d%n",
            job.getAllocatedContainers().size(),
            cluster.getScheduler().getCounters().getGreedyFallbackCount(),
            cluster.getScheduler().getCounters().getExceptionCount());
      }
      System.exit(0);
    }
  }
}
