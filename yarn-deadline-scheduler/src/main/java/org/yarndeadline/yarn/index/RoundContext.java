package org.yarndeadline.yarn.index;

import org.yarndeadline.model.Resources;

/**
 * The values shared by all reads of one round.
 *
 * @param offsetMs the offset to add to a wall-clock time
 */
record RoundContext(
    long nowMs,
    long offsetMs,
    ResourceTypes types,
    Resources cluster,
    Resources minimumAllocation,
    boolean amNonExclusiveAllowed) {}
