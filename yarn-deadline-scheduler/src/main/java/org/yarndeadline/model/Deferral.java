package org.yarndeadline.model;

/**
 * The reservation for which a job was skipped although resources were free.
 *
 * @param ownerId the id of the job or the expected stage; empty for the arrival margin
 * @param queue the owner's leaf queue
 * @param reservedMb the memory that is reserved for deadlines, or 0 for other kinds
 */
public record Deferral(ReservationKind kind, String ownerId, String queue, long reservedMb) {
  /** Returns the deferral by a gang, or by a large container, of {@code owner}. */
  public static Deferral of(Job owner) {
    return new Deferral(
        owner.spec().gang() > 1 ? ReservationKind.GANG : ReservationKind.LARGE_CONTAINER,
        owner.id(),
        owner.queue(),
        0);
  }
}
