package org.yarndeadline.model;

/**
 * A job's pending tasks of one priority, one size and one data location.
 *
 * @param id identifies the group within its job, for one round
 * @param best the best locality that the cluster's nodes can provide
 * @param farthest the worst locality that strict locality allows
 * @param restricted whether a hard constraint may exclude a node; if false, {@link
 *     DataLocation#allowedOn} need not be called
 * @param unseenGrants the number of allocations that the location's counts do not reflect yet
 */
public record TaskGroup(
    int id,
    int tasks,
    DataLocation location,
    Locality best,
    Locality farthest,
    boolean restricted,
    int unseenGrants) {}
