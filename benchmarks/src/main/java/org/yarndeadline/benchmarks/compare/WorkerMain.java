package org.yarndeadline.benchmarks.compare;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import org.slf4j.LoggerFactory;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.benchmarks.TimeZoneNames;

/**
 * The entry point of a {@link WorkerProcess}. It reads tasks from standard input, and writes
 * progress lines and results to standard output.
 */
public final class WorkerMain {
  private WorkerMain() {}

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    var replies = new ObjectOutputStream(new BufferedOutputStream(System.out));
    replies.flush();
    System.setOut(System.err);
    TimeZoneNames.loadWithoutWarnings();
    LogFile.configureLogging(System.err);
    CompareCommand.disableIrrelevantWarnings();
    // Standard input is not read during a run, so its end would not show that the parent has died.
    ProcessHandle.current().parent().ifPresent(WorkerMain::exitWith);
    try (var tasks = new ObjectInputStream(System.in)) {
      while (tasks.readObject() instanceof SimulationTask task) {
        send(replies, runTask(task, replies));
      }
    } catch (EOFException parentClosed) {
      System.exit(0);
    }
  }

  static void send(ObjectOutputStream stream, Object message) {
    try {
      stream.writeObject(message);
      // Both ends would otherwise retain every object that was sent.
      stream.reset();
      stream.flush();
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action does not return.
  private static void exitWith(ProcessHandle parent) {
    parent.onExit().thenRun(() -> System.exit(1));
  }

  private static Object runTask(SimulationTask task, ObjectOutputStream replies) {
    try {
      return task.run(line -> send(replies, line), () -> false);
    } catch (InputException exception) {
      return new WorkerProcess.Failure(String.valueOf(exception.getMessage()), true);
    } catch (IOException | RuntimeException exception) {
      LoggerFactory.getLogger(WorkerMain.class).error("A simulation failed", exception);
      return new WorkerProcess.Failure(exception.toString(), false);
    }
  }
}
