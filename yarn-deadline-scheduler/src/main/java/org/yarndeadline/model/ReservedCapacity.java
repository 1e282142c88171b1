package org.yarndeadline.model;

/**
 * Free resources that a reservation withholds now.
 *
 * @param ownerId the id of the job or the expected stage; empty for the arrival margin
 * @param queue the full path of the owner's leaf queue
 * @param amount for a node reservation, the whole container, as CapacityScheduler reports it
 */
public record ReservedCapacity(
    ReservationKind kind,
    String ownerId,
    String partition,
    String queue,
    String user,
    Resources amount) {}
