package org.yarndeadline.estimate;

/**
 * What shows whether a job with long-lived containers has work.
 *
 * @param startedCount the number of workers that it has been allocated so far
 * @param progress from 0 to 1, as its AM last reported it
 * @param recurring whether its previous runs agree, so that it is a batch job and not a session
 */
public record WorkerActivity(
    int runningCount, long startedCount, double progress, boolean recurring) {}
