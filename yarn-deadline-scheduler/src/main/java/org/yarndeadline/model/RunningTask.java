package org.yarndeadline.model;

/**
 * An allocated container.
 *
 * @param number its container id within the job
 * @param remoteness its data locality; {@code NODE} if it requested no host
 * @param pace the speed of its node at allocation time
 */
public record RunningTask(
    long number,
    String jobId,
    String nodeId,
    int phase,
    Role role,
    Resources size,
    Locality remoteness,
    NodeSpeed pace,
    long startedAtMs) {}
