package org.yarndeadline.cli;

import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Terminates a command with an exit code and a one-line message. */
final class CommandException extends Exception {
  private static final long serialVersionUID = 1;

  private final int exitCode;

  CommandException(int exitCode, String message) {
    super(message);
    this.exitCode = exitCode;
  }

  int getExitCode() {
    return exitCode;
  }

  /**
   * Returns the message of the root cause of {@code exception}, which Hadoop often wraps several
   * times.
   */
  static String getRootCauseMessage(Throwable exception) {
    Throwable root = ExceptionUtils.getRootCause(exception);
    return Objects.requireNonNullElse(root.getMessage(), root.toString());
  }
}
