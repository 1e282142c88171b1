package org.yarndeadline.mcf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process loads native code only once, so the loading tests start a new process. */
class NativeLibraryTest {
  @TempDir Path tempDirectory;

  @Test
  void killedProcessLeavesNoFilesAndLoadDeletesStaleDirectories() throws Exception {
    Process killedProcess = startLoaderProcess(tempDirectory);
    assertThat(readOutput(killedProcess)).contains("loaded");
    assertThat(tempDirectory).isEmptyDirectory();

    Path staleDirectory =
        tempDirectory.resolve("yarn-deadline-ortools-" + killedProcess.pid() + "-1");
    Path activeDirectory =
        tempDirectory.resolve("yarn-deadline-ortools-" + ProcessHandle.current().pid() + "-1");
    Files.createFile(Files.createDirectory(staleDirectory).resolve("libortools.so"));
    Files.createDirectory(activeDirectory);
    assertThat(readOutput(startLoaderProcess(tempDirectory))).contains("loaded");
    assertThat(tempDirectory.toFile().listFiles()).containsExactly(activeDirectory.toFile());
  }

  @Test
  void unusableTempDirectoryErrorReportsPathAndWorkarounds() throws Exception {
    Path missingDirectory = tempDirectory.resolve("missing");

    assertThat(readOutput(startLoaderProcess(missingDirectory)))
        .contains(
            "UnsatisfiedLinkError", missingDirectory.toString(), "noexec", "java.library.path");
  }

  @Test
  void linkErrorReportsLibraryAndSystemRequirements() {
    Path library = tempDirectory.resolve("libjniortools.so");

    assertThatThrownBy(() -> NativeLibrary.loadFile(library))
        .hasMessageContainingAll(library.toString(), "glibc 2.26");
  }

  private static Process startLoaderProcess(Path tmpdir) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Djava.io.tmpdir=" + tmpdir,
            "-cp",
            System.getProperty("java.class.path"),
            LoadAndHalt.class.getName())
        .redirectErrorStream(true)
        .start();
  }

  private static String readOutput(Process process) throws Exception {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output;
  }

  static final class LoadAndHalt {
    public static void main(String[] args) {
      NativeLibrary.load();
      System.out.println("loaded");
      // Like SIGKILL, halt runs no shutdown hook.
      Runtime.getRuntime().halt(1);
    }
  }
}
