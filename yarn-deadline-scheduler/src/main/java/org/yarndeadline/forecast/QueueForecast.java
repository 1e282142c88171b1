package org.yarndeadline.forecast;

/** A leaf queue that has jobs, in one partition. */
public record QueueForecast(
    String path,
    String partition,
    String policy,
    long guaranteeMb,
    long maximumMb,
    long usedMb,
    long pendingMb) {}
