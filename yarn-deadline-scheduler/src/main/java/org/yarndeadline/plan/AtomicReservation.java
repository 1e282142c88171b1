package org.yarndeadline.plan;

import org.yarndeadline.model.Job;
import org.yarndeadline.model.Resources;

/**
 * A reservation of resources that one job must get all at once: a gang, or a container under a
 * queue's maximum. It names no nodes. It lasts for one round, and binds the jobs that are served
 * after its owner.
 *
 * @param scope the path of the queue whose resources it waits for
 * @param slotSize the size of each of its containers
 * @param amount their total
 * @param startMs the promised time, relative to the time of planning
 * @param exclusive whether only containers that end well before {@code startMs} may backfill
 */
public record AtomicReservation(
    Job owner,
    String partition,
    String scope,
    Resources slotSize,
    Resources amount,
    ResourceAvailability availability,
    double startMs,
    boolean exclusive) {

  /** Returns the maximum number of slots that a container of {@code size} blocks on one node. */
  public static int countBlockedSlots(Resources size, Resources slotSize) {
    long slots = 0;
    for (int type = 0; type < size.types(); type++) {
      if (slotSize.amountOf(type) > 0) {
        slots = Math.max(slots, -Math.floorDiv(-size.amountOf(type), slotSize.amountOf(type)));
      }
    }
    return (int) slots;
  }

  /** Nothing is withheld from another queue that is under its guarantee. */
  boolean binds(ContainerRequest request) {
    return request.job().isIn(scope)
        && !request.job().id().equals(owner.id())
        && (request.job().queue().equals(owner.queue()) || !request.underGuarantee());
  }

  /** A container that is larger than a gang's slot takes whole slots from it. */
  Resources getConsumed(Resources size) {
    return owner.spec().gang() > 1 && !size.fitsIn(slotSize)
        ? size.plus(slotSize.times(countBlockedSlots(size, slotSize)).minus(size))
        : size;
  }
}
