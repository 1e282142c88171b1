package org.yarndeadline.deadline;

/** A job's deadline and its source. */
public record Deadline(long atMs, Source source) {
  /** Where a deadline came from. */
  public enum Source {
    TAG,
    RULE,
    QUEUE_DEFAULT,
    /** Set after submission. */
    CHANGED
  }
}
