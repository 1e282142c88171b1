package org.yarndeadline.benchmarks;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Suppresses an expected error message: CapacityScheduler stops its committer thread with an
 * interrupt, which that thread logs.
 */
final class ShutdownInterruptFilter extends Filter {
  @Override
  public int decide(LoggingEvent event) {
    boolean isShutdownInterrupt =
        event.getLoggerName().equals(CapacityScheduler.class.getName())
            && InterruptedException.class.getName().equals(event.getRenderedMessage());
    return isShutdownInterrupt ? DENY : NEUTRAL;
  }
}
