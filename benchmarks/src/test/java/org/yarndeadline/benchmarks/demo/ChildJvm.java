package org.yarndeadline.benchmarks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** A child JVM that writes its output and temporary files to one directory. */
record ChildJvm(Process process, Path outputFile) implements AutoCloseable {
  /** Starts a JVM from the current JDK, with the options documented for Java 24 and later. */
  static ChildJvm start(Path directory, String classPath, List<String> arguments)
      throws IOException {
    List<String> allArguments =
        new ArrayList<>(
            List.of("--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"));
    allArguments.addAll(arguments);
    return startWithJdk(
        Path.of(System.getProperty("java.home")), directory, classPath, allArguments);
  }

  static ChildJvm startWithJdk(Path jdk, Path directory, String classPath, List<String> arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                jdk.resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                classPath));
    command.addAll(arguments);
    Path output = directory.resolve("output.txt");
    return new ChildJvm(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start(),
        output);
  }

  String readOutput() throws IOException {
    return new String(Files.readAllBytes(outputFile), UTF_8);
  }

  /** Waits for the pattern to show in the output, and fails if the JVM exits first. */
  void awaitOutput(String regex) throws IOException {
    Matcher matcher = Pattern.compile(regex).matcher("");
    Awaitility.await()
        .forever()
        .until(() -> !process.isAlive() || matcher.reset(readOutput()).find());
    assertThat(readOutput()).containsPattern(regex);
  }

  /** Sends SIGTERM, which a JVM treats as it does Ctrl-C, and waits for the exit. */
  void stop() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void close() {
    stop();
  }
}
