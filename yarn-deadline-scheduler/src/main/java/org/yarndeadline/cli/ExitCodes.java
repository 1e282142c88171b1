package org.yarndeadline.cli;

/** The exit codes. {@link Main} lists them for users. */
final class ExitCodes {
  static final int SUCCESS = 0;
  static final int FAILED = 1;
  static final int INVALID_INPUT = 2;
  static final int PERMISSION_DENIED = 3;
  static final int JOB_NOT_FOUND = 4;
  static final int STRICT_CHECK_FAILED = 5;

  private ExitCodes() {}
}
