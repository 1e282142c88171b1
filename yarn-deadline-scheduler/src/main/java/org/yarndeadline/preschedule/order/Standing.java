package org.yarndeadline.preschedule.order;

/** The scheduling state that explains a job's position in the order. */
public enum Standing {
  /** The job is admitted: it can meet its deadline, and other jobs may not delay it past that. */
  ON_TRACK,
  /**
   * The job is not admitted: it cannot meet its deadline, or only by making other jobs miss theirs.
   */
  SET_ASIDE,
  /** It is served as if on track, but its predicted finish is after its deadline. */
  AT_RISK,
  /** The deadline was never feasible and is ignored. */
  HOPELESS,
  NO_DEADLINE,
  /** The job has no expected finish time, and gets a fair share. */
  SERVICE,
  /** The queue uses CapacityScheduler's order. */
  STOCK,
  /** The queue's policy ranked the job by criteria other than deadlines. */
  RANKED,
  /** It has waited past the queue's threshold, and goes before those that have not. */
  PROMOTED,
  /** The job uses capacity that earlier jobs leave free, and may not make a reservation. */
  BACKFILLING,
  /** The job is prioritized because its completion lets an urgent job be activated. */
  MAKING_WAY,
  /**
   * The job has exceeded the starvation timeout, and gets its minimum share before any deadline
   * job.
   */
  STARVED,
  /** Its reduces wait for maps, and none is running. */
  NEEDS_A_MAP
}
