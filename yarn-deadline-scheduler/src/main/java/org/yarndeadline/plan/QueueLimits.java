package org.yarndeadline.plan;

import java.util.List;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;

/**
 * The capacity limits of one leaf queue.
 *
 * @param guaranteedDemandMb the part of its guarantee, and of its ancestors' guarantees, for which
 *     it has demand
 * @param shareMb its capacity when spare capacity is divided as CapacityScheduler divides it
 * @param maxBorrowableMb its capacity when it takes everything except other queues' guaranteed
 *     demand
 * @param maximumMb its capacity on an empty cluster
 * @param userLimitMb the maximum for one user of weight 1, regardless of other users' demand
 * @param userShareMb the maximum for one user of weight 1 while the currently active users stay
 *     active
 * @param sharedLimits the maximums of the queue and its ancestors that are below the partition's
 *     total
 * @param preempts whether its jobs may preempt containers to meet a deadline
 */
public record QueueLimits(
    String path,
    double guaranteeMb,
    double guaranteedDemandMb,
    double shareMb,
    double maxBorrowableMb,
    double maximumMb,
    double userLimitMb,
    double userShareMb,
    List<SharedLimit> sharedLimits,
    boolean preempts) {

  /** A limit that several jobs share. */
  public record SharedLimit(String name, double mb, ResourceMix mix) {
    static SharedLimit of(String name, Resources limit, Resources cluster) {
      return new SharedLimit(name, limit.weightMb(cluster), ResourceMix.of(limit, cluster));
    }
  }
}
