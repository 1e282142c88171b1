package org.yarndeadline.estimate;

/** How a container ended. */
public enum ContainerExit {
  /** It exited with 0, which a failed MapReduce task can do too. */
  EXITED,
  /** Stopped by its AM, possibly after completing its work. */
  STOPPED,
  /** It crashed or could not be launched. */
  FAILED,
  /** Released, preempted, lost or recovered. Its duration is not a valid sample. */
  VOID
}
