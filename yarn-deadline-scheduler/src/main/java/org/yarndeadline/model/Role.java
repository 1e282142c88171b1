package org.yarndeadline.model;

/** A container's purpose, as inferred by the scheduler. */
public enum Role {
  /** The ApplicationMaster. */
  MASTER,
  /** A MapReduce reduce, which mostly waits until the maps have ended. */
  REDUCE,
  /** A map, an executor or any other worker. */
  WORKER,
  /** A resource increase or a promotion of a running container. */
  GROWTH
}
