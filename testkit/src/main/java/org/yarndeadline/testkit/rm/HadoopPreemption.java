package org.yarndeadline.testkit.rm;

/** Hadoop's built-in preemption, run on the caller's thread and clock. */
public interface HadoopPreemption {
  /** Returns the interval between calls to {@link #run}. */
  double getIntervalSeconds();

  /** Selects containers to preempt, and kills those whose grace period has expired. */
  void run();
}
