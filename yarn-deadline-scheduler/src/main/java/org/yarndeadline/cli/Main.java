package org.yarndeadline.cli;

import java.io.PrintWriter;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.yarndeadline.forecast.TextFormat;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point for {@code yarn jar}. */
@Command(
    name = "yarn-deadline",
    description = "Shows, changes and reports on jobs' deadlines, and checks a configuration.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      ExitCodes.SUCCESS + ":Done",
      ExitCodes.FAILED + ":Failed, as when no ResourceManager answers",
      ExitCodes.INVALID_INPUT + ":Bad arguments, or a configuration with errors",
      ExitCodes.PERMISSION_DENIED + ":Not allowed",
      ExitCodes.JOB_NOT_FOUND + ":No such job, or it cannot be changed any more",
      ExitCodes.STRICT_CHECK_FAILED + ":With --strict: a deadline is in danger, or the check warns"
    },
    subcommands = {
      StatusCommand.class,
      ExplainCommand.class,
      SetCommand.class,
      ReportCommand.class,
      SuggestCommand.class,
      CheckCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // Disable Hadoop's console logging. Relevant errors are also thrown as exceptions.
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
    CommandLine commandLine = new CommandLine(new Main());
    System.exit(run(commandLine.getOut(), commandLine.getErr(), args));
  }

  /** Returns the exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((exception, unused) -> {
          String command = exception.getCommandLine().getCommandSpec().qualifiedName();
          return reportError(
              err,
              ExitCodes.INVALID_INPUT,
              exception.getMessage() + " (see '" + command + " --help')");
        })
        .setExecutionExceptionHandler((exception, command, parsed) ->
            reportError(
                err,
                exception instanceof CommandException failure
                    ? failure.getExitCode()
                    : ExitCodes.FAILED,
                CommandException.getRootCauseMessage(exception)))
        .execute(args.length == 0 ? new String[] {"--help"} : args);
  }

  private static int reportError(PrintWriter err, int exitCode, String message) {
    err.println("yarn-deadline: " + TextFormat.sanitizeLine(message.replaceAll("\\s+", " ")));
    err.flush();
    return exitCode;
  }

  /** Reads the version from the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"yarn-deadline " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
