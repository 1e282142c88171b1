package org.yarndeadline.benchmarks.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.benchmarks.InputException;

/** A child JVM that runs simulations one at a time. It is started for the first. */
final class WorkerProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);

  /** The message for a task that threw an exception. */
  record Failure(String message, boolean isInputError) implements Serializable {}

  private record Connection(Process process, ObjectOutputStream tasks, ObjectInputStream replies) {}

  private final Consumer<String> progress;
  private @Nullable Connection connection;
  private boolean closed;

  WorkerProcess(Consumer<String> progress) {
    this.progress = progress;
  }

  SimulationTask.Result run(SimulationTask task) throws IOException {
    Connection child = connect();
    try {
      WorkerMain.send(child.tasks(), task);
      while (true) {
        switch (child.replies().readObject()) {
          case SimulationTask.Result result -> {
            return result;
          }
          case Failure failure ->
              throw failure.isInputError()
                  ? new InputException(failure.message())
                  : new IllegalStateException(failure.message());
          case Object line -> progress.accept(line.toString());
        }
      }
    } catch (IOException | UncheckedIOException | ClassNotFoundException exception) {
      throw new IOException(
          "a worker process ended, possibly for lack of memory; try --parallelism 1", exception);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (connection != null) {
      // Lets the worker delete its temporary files, which a forced end would leave.
      connection.process().toHandle().destroy();
    }
  }

  private synchronized Connection connect() throws IOException {
    if (closed) {
      throw new CancellationException();
    }
    if (connection == null) {
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      // An agent or a recording would contend with this JVM's for a port or a file.
      ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
          .filter(option ->
              !option.matches("-(agentlib|javaagent|Xlog|verbose|XX:StartFlightRecording).*"))
          .forEach(command::add);
      // The JVM would write its warnings among the replies.
      command.addAll(List.of("-XX:+DisplayVMOutputToStderr", "-Xlog:disable"));
      command.add(WorkerMain.class.getName());
      var builder = new ProcessBuilder(command);
      builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
      // Its options are among the input arguments.
      builder.environment().remove("JAVA_TOOL_OPTIONS");
      Process process = builder.start();
      Thread.ofPlatform().daemon().start(() -> copyLog(process));
      connection =
          new Connection(
              process,
              new ObjectOutputStream(process.getOutputStream()),
              new ObjectInputStream(process.getInputStream()));
    }
    return connection;
  }

  private static void copyLog(Process process) {
    try (BufferedReader log = process.errorReader(UTF_8)) {
      log.lines().forEach(line -> LOG.warn("Worker {}: {}", process.pid(), line));
    } catch (IOException | UncheckedIOException exception) {
      LOG.debug("The log of worker {} has ended", process.pid(), exception);
    }
  }
}
