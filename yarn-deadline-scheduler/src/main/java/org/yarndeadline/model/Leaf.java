package org.yarndeadline.model;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A leaf queue's jobs and settings, identical in every partition.
 *
 * @param minimumUserShare {@code minimum-user-limit-percent}, from 0 to 1
 * @param userLimitFactor negative for no limit
 * @param activeUsers the users among whom CapacityScheduler divides the queue for its user limit
 * @param preemptible whether its containers may be preempted for a deadline
 * @param revision changes when a job is added, removed, or modified in a way that could reorder it
 */
public record Leaf(
    String path,
    QueueSettings settings,
    double minimumUserShare,
    double userLimitFactor,
    StockOrder stockOrder,
    List<Job> jobs,
    Set<String> activeUsers,
    boolean preemptible,
    long revision) {

  /**
   * The order that CapacityScheduler would use in this queue.
   *
   * @param explicit whether the queue sets {@code ordering-policy}
   * @param fair whether each allocation goes to the job with the lowest usage
   * @param bySize whether fair ordering gives a larger share to a job with a larger demand
   * @param jobIds supplies the ids of the active jobs in that order
   */
  public record StockOrder(
      boolean explicit, boolean fair, boolean bySize, Supplier<List<String>> jobIds) {
    /** Returns the weight of {@code job}, to which its fair share is proportional. */
    public double weightOf(Job job) {
      if (!bySize) {
        return 1;
      }
      double demandMb = 0;
      for (Resources used : job.used().values()) {
        demandMb += used.memoryMb();
      }
      for (Demand demand : job.demands()) {
        demandMb += demand.memoryMb();
      }
      return Math.log1p(Math.max(1, demandMb));
    }
  }

  public Leaf withJobs(List<Job> newJobs) {
    return new Leaf(
        path,
        settings,
        minimumUserShare,
        userLimitFactor,
        stockOrder,
        newJobs,
        activeUsers,
        preemptible,
        revision);
  }
}
