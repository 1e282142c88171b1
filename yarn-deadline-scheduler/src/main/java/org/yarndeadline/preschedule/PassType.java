package org.yarndeadline.preschedule;

/** Which jobs one pass over a partition serves. */
public enum PassType {
  /** The jobs that requested the partition. */
  OWN_PARTITION,
  /**
   * The jobs that requested the default partition, using resources that this partition's own jobs
   * leave idle.
   */
  NON_EXCLUSIVE
}
