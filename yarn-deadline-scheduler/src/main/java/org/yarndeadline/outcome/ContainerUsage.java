package org.yarndeadline.outcome;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;

/**
 * The containers that a job ran, which a replay cannot infer from its memory-seconds. The component
 * names are stored JSON fields.
 *
 * @param amMemoryMb the size of its AM; 0 if no AM container ended under this ResourceManager
 * @param workerCount the number of its other containers
 * @param workerMemoryMb the sum of their sizes
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record ContainerUsage(long amMemoryMb, long workerCount, long workerMemoryMb) {
  public static final ContainerUsage NONE = new ContainerUsage(0, 0, 0);

  public ContainerUsage addContainer(long memoryMb, boolean isAm) {
    return isAm
        ? new ContainerUsage(memoryMb, workerCount, workerMemoryMb)
        : new ContainerUsage(amMemoryMb, workerCount + 1, workerMemoryMb + memoryMb);
  }
}
