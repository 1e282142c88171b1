package org.yarndeadline.benchmarks.baseline;

import java.util.Comparator;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.SchedulableEntity;

/**
 * Earliest-deadline-first ordering for a CapacityScheduler queue. Jobs without a deadline come
 * last, in FIFO order.
 */
public final class EarliestDeadlineOrder extends FifoOrderingPolicy<SchedulableEntity> {
  /** The scheduling property that contains the deadline: an ordering policy cannot access tags. */
  public static final String DEADLINE_PROPERTY = "benchmarks.deadline-millis";

  /** Called by CapacityScheduler. */
  public EarliestDeadlineOrder() {
    comparator =
        Comparator.comparingLong(EarliestDeadlineOrder::getDeadlineMillis)
            .thenComparing(comparator);
    schedulableEntities = new ConcurrentSkipListSet<>(comparator);
  }

  private static long getDeadlineMillis(SchedulableEntity job) {
    String millis =
        ((SchedulerApplicationAttempt) job).getApplicationSchedulingEnvs().get(DEADLINE_PROPERTY);
    return millis == null ? Long.MAX_VALUE : Long.parseLong(millis);
  }
}
