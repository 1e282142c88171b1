package org.yarndeadline.model;

import java.util.OptionalLong;

/**
 * A job that has ended. Times are wall-clock times.
 *
 * @param queue the full path, unless the queue has been removed
 */
public record EndedJob(
    JobSpec spec,
    String queue,
    OptionalLong deadlineMs,
    long submittedAtMs,
    long finishedAtMs,
    boolean succeeded) {}
