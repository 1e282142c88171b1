package org.yarndeadline.deadline;

/** Thrown for text that is not a valid, unambiguous time. */
public final class TimeParseException extends Exception {
  private static final long serialVersionUID = 1;

  private final String reason;

  TimeParseException(String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.reason = reason;
  }

  /** A clause for the user, such as "a date needs a time of day". */
  public String getReason() {
    return reason;
  }
}
