package org.yarndeadline.preschedule.order;

import org.yarndeadline.model.Resources;

/**
 * The capacity available to a leaf queue in one partition, in units of {@link Resources#weightMb}.
 * Never zero.
 *
 * @param shareMb its capacity when spare capacity is divided as CapacityScheduler divides it
 * @param reachMb its capacity when it takes everything except what other queues use within their
 *     guarantees
 * @param userMb the maximum for one user of weight 1
 * @param idleMb its capacity on an empty cluster, of the largest size that it had in the last day
 */
public record Capacity(double shareMb, double reachMb, double userMb, double idleMb) {
  public Capacity {
    shareMb = Math.max(1, shareMb);
    reachMb = Math.max(1, reachMb);
    userMb = Math.max(1, userMb);
    idleMb = Math.max(1, idleMb);
  }
}
