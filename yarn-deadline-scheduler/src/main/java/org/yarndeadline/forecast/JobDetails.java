package org.yarndeadline.forecast;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;

/**
 * The data on a job that is not in the snapshot.
 *
 * @param rule the name of the matching rule
 * @param startedAtMs the allocation time of its first AM container
 * @param idle whether it is an idle session, which has a deadline again once it has work
 */
public record JobDetails(
    JobMetadata metadata,
    @Nullable Deadline deadline,
    @Nullable String rule,
    OptionalLong startedAtMs,
    UnknownHosts unknownHosts,
    boolean idle) {}
