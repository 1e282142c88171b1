package org.yarndeadline.model;

/**
 * Resources reserved on a node until a container that does not fit yet can start.
 *
 * @param size the size of the container
 * @param reserved the resources reserved so far
 * @param lastIncreaseAtMs when {@code reserved} last increased
 * @param expectedStartMs when the container is expected to fit
 */
public record NodeReservation(
    String jobId,
    String nodeId,
    String partition,
    Resources size,
    Resources reserved,
    long lastIncreaseAtMs,
    long expectedStartMs) {
  /** Returns a copy with {@code backfilled} subtracted from the reserved resources. */
  public NodeReservation withBackfill(Resources backfilled) {
    return new NodeReservation(
        jobId,
        nodeId,
        partition,
        size,
        reserved.minus(backfilled),
        lastIncreaseAtMs,
        expectedStartMs);
  }
}
