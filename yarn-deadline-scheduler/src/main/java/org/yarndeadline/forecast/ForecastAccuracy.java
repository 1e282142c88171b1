package org.yarndeadline.forecast;

/**
 * The accuracy of the estimate from halfway through a job's duration.
 *
 * @param errorMs the absolute error of the estimated finish time
 * @param remainingMs the job's actual remaining time at that point
 */
public record ForecastAccuracy(boolean inRange, long errorMs, long remainingMs) {}
