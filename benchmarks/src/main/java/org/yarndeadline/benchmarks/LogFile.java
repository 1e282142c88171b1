package org.yarndeadline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;

/** A temporary file that receives Hadoop and scheduler logs instead of the terminal. */
public final class LogFile {
  /** The parent command, which has opened the log. */
  public interface Owner {
    LogFile getLogFile();
  }

  private final Path path;
  private final PrintStream stream;

  private LogFile(Path path, PrintStream stream) {
    this.path = path;
    this.stream = stream;
  }

  /** Sends all warnings and errors to a new file. */
  public static LogFile open() throws IOException {
    Path path = Files.createTempFile("yarn-deadline-", ".log");
    PrintStream stream = new PrintStream(new FileOutputStream(path.toFile()), true, UTF_8);

    configureLogging(stream);
    return new LogFile(path, stream);
  }

  /** Sends all warnings and errors to {@code stream}. */
  public static void configureLogging(PrintStream stream) {
    // Hadoop's test jars each bring a log4j.properties that writes to the console.
    System.setProperty("log4j.defaultInitOverride", "true");
    LogManager.resetConfiguration();
    LogManager.getRootLogger().setLevel(Level.WARN);
    var appender = new WriterAppender(new PatternLayout("%d %-5p [%t] %c{2}: %m%n"), stream);
    appender.addFilter(new ShutdownInterruptFilter());
    LogManager.getRootLogger().addAppender(appender);

    // Jersey and Guice use the JDK's own logging.
    java.util.logging.LogManager.getLogManager().reset();
    java.util.logging.Logger.getLogger("")
        .addHandler(new StreamHandler(stream, new SimpleFormatter()));
  }

  public Path getPath() {
    return path;
  }

  /**
   * Also captures INFO messages, {@code System.out} and {@code System.err}. The command line's own
   * writers still write to the terminal.
   */
  public void captureAllOutput() {
    LogManager.getRootLogger().setLevel(Level.INFO);
    System.setOut(stream);
    System.setErr(stream);
  }

  public void logStackTrace(Throwable failure) {
    failure.printStackTrace(stream);
  }

  public void deleteIfEmpty() throws IOException {
    if (Files.size(path) == 0) {
      Files.delete(path);
    }
  }
}
