package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All inputs of a run except the scheduler.
 *
 * @param busiestUser the user with the most work, who declares false tags under {@link
 *     Variant#LIAR}
 * @param autoscaling null for a cluster of fixed size; otherwise {@code cluster} has the initial
 *     size
 */
public record Workload(
    ClusterSpec cluster,
    QueuePlan queues,
    List<Job> jobs,
    Variant variant,
    String busiestUser,
    long seed,
    @Nullable AutoscalingPolicy autoscaling)
    implements Serializable {

  /** The simulated time at the start of a run. */
  public static final Instant START = Instant.parse("2027-01-02T00:00:00Z");

  /** Creates a workload on a cluster of fixed size. */
  public Workload(
      ClusterSpec cluster,
      QueuePlan queues,
      List<Job> jobs,
      Variant variant,
      String busiestUser,
      long seed) {
    this(cluster, queues, jobs, variant, busiestUser, seed, null);
  }

  /** The work offered while jobs arrive, over the cluster's capacity; 0 if all come at once. */
  public double computeLoad() {
    double spanSeconds = jobs.getLast().submitSeconds();
    return spanSeconds == 0 ? 0 : computeFullLoadSeconds(jobs, cluster) / spanSeconds;
  }

  /** How long the jobs would keep the whole cluster busy. */
  static double computeFullLoadSeconds(List<Job> jobs, ClusterSpec cluster) {
    return jobs.stream().mapToDouble(Job::gigabyteSeconds).sum() / cluster.getTotalGigabytes();
  }

  /** The same jobs and deadlines, on more or fewer nodes. */
  public Workload withNodes(int count) {
    return new Workload(
        cluster.withNodes(count), queues, jobs, variant, busiestUser, seed, autoscaling);
  }
}
