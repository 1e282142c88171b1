package org.yarndeadline.yarn.index;

import org.apache.hadoop.yarn.api.records.Priority;
import org.jspecify.annotations.Nullable;

/** A priority that an attempt carries only while applications are being activated. */
public final class RaisedPriority extends Priority {
  private final int value;
  private final @Nullable Priority original;

  public RaisedPriority(int value, @Nullable Priority original) {
    this.value = value;
    this.original = original;
  }

  /** Returns the application's original priority, whether or not {@code priority} is raised. */
  public static @Nullable Priority unwrap(@Nullable Priority priority) {
    return priority instanceof RaisedPriority raised ? raised.original : priority;
  }

  @Override
  public int getPriority() {
    return value;
  }

  @Override
  public void setPriority(int priority) {
    throw new UnsupportedOperationException("RaisedPriority is immutable");
  }
}
