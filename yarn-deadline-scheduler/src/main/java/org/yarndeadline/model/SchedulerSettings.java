package org.yarndeadline.model;

import java.time.Duration;
import java.time.ZoneId;

/**
 * The cluster-wide settings; docs/settings.md describes each.
 *
 * @param maxWait the maximum time for which a task declines available resources to wait for a
 *     better node
 * @param maxReservedNodeShare the maximum fraction of a partition's nodes that may be reserved
 */
public record SchedulerSettings(
    boolean inlineRounds,
    Duration roundInterval,
    ZoneId timeZone,
    boolean flowSolver,
    Duration maxWait,
    double maxReservedNodeShare,
    boolean learnNodeSpeeds,
    boolean balanceLoad,
    boolean useHistory) {}
