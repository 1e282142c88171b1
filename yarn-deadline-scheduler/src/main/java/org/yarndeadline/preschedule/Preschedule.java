package org.yarndeadline.preschedule;

import java.util.List;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Resources;

/**
 * Level 1's decisions for one partition.
 *
 * @param offers in allocation order
 * @param offerSequence for each task of a firm offer, in the order served, the index of its offer
 * @param availableResources the resources that level 2 may use on each of {@code nodes}
 * @param pinnedAllocations allocations that are possible on only one node, so that level 2 does not
 *     place them
 * @param delaySchedulingUseful false if waiting would not materially widen the choice of nodes, and
 *     any resources that a task declined would be withheld from pending demand
 */
public record Preschedule(
    List<Offer> offers,
    List<Integer> offerSequence,
    OpenNodes nodes,
    List<Resources> availableResources,
    List<ContainerAllocation> pinnedAllocations,
    List<NodeReservation> nodeReservations,
    boolean delaySchedulingUseful) {}
