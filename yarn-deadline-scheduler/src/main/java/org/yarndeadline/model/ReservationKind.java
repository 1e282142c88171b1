package org.yarndeadline.model;

/** What capacity is reserved for. */
public enum ReservationKind {
  /** An admitted job that is starting, or is between two stages. */
  DEADLINE,
  /** A recurring job or a pipeline stage that has not been submitted yet. */
  EXPECTED_RUN,
  /** Deadline jobs that arrive at no fixed time. */
  ARRIVAL_MARGIN,
  /** All workers of a gang at once. */
  GANG,
  /** A container that does not yet fit under a queue's maximum. */
  LARGE_CONTAINER,
  /** A container that does not yet fit on any node. */
  NODE;

  /** Returns whether a schedule makes it, for work that has not requested it yet. */
  public boolean isForDeadline() {
    return this == DEADLINE || this == EXPECTED_RUN || this == ARRIVAL_MARGIN;
  }
}
