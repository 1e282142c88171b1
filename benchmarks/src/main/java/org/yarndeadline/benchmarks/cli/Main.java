package org.yarndeadline.benchmarks.cli;

import java.io.IOException;
import java.io.PrintWriter;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.benchmarks.TimeZoneNames;
import org.yarndeadline.benchmarks.bench.BenchCommand;
import org.yarndeadline.benchmarks.compare.CompareCommand;
import org.yarndeadline.benchmarks.demo.CheckSimulatorCommand;
import org.yarndeadline.benchmarks.demo.DemoCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/**
 * Dispatches {@code bin/yarn-deadline <command>}. A command reports invalid input by throwing
 * {@link InputException}, and accesses the log file through its {@code @ParentCommand}.
 */
@Command(
    name = "yarn-deadline",
    description = "Runs the YARN Deadline Scheduler on this machine.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {"0:Done", "1:Failed", "2:Bad arguments or input"},
    subcommands = {
      DemoCommand.class,
      CompareCommand.class,
      BenchCommand.class,
      CheckSimulatorCommand.class,
      CommandLine.HelpCommand.class,
    })
public final class Main implements LogFile.Owner {
  private final LogFile logFile;

  private Main(LogFile logFile) {
    this.logFile = logFile;
  }

  public static void main(String[] args) throws IOException {
    TimeZoneNames.loadWithoutWarnings();
    LogFile logFile = LogFile.open();
    int exitCode = new Main(logFile).execute(args.length == 0 ? new String[] {"--help"} : args);
    logFile.deleteIfEmpty();
    System.exit(exitCode);
  }

  @Override
  public LogFile getLogFile() {
    return logFile;
  }

  private int execute(String[] args) {
    CommandLine commandLine = new CommandLine(this);
    commandLine
        .getCommandSpec()
        .usageMessage()
        .footer(
            "%nFor a cluster, each with its own --help: status, explain, set, report, suggest, check");
    PrintWriter err = commandLine.getErr();
    // picocli does not catch errors such as OutOfMemoryError.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, exception) -> System.exit(reportFailure(err, exception)));
    return commandLine
        .setOut(commandLine.getOut())
        .setErr(err)
        .setCaseInsensitiveEnumValuesAllowed(true)
        // A path may start with '@'.
        .setExpandAtFiles(false)
        .setParameterExceptionHandler((exception, _) -> reportUsageError(err, exception))
        .setExecutionExceptionHandler((exception, _, _) -> reportFailure(err, exception))
        .execute(args);
  }

  private static int reportUsageError(PrintWriter err, ParameterException exception) {
    String command = exception.getCommandLine().getCommandSpec().qualifiedName();
    printLine(err, exception.getMessage() + " (see '" + command + " --help')");
    return ExitCode.USAGE;
  }

  private int reportFailure(PrintWriter err, Throwable exception) {
    if (exception instanceof InputException) {
      printLine(err, String.valueOf(exception.getMessage()));
      return ExitCode.USAGE;
    }
    logFile.logStackTrace(exception);
    printLine(err, exception + " (details in " + logFile.getPath() + ")");
    return ExitCode.SOFTWARE;
  }

  private static void printLine(PrintWriter err, String message) {
    err.println("yarn-deadline: " + message.replaceAll("\\p{Cntrl}+", " "));
    err.flush();
  }

  /** Reads the version from the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"yarn-deadline " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
