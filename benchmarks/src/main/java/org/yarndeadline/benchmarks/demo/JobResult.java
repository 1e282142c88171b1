package org.yarndeadline.benchmarks.demo;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A completed job: timestamps from the ResourceManager and map counts from the MapReduce counters.
 */
record JobResult(
    String name,
    Instant submitted,
    Optional<Duration> deadline,
    Instant finished,
    long localMaps,
    long maps) {
  Duration getTurnaround() {
    return Duration.between(submitted, finished);
  }
}
