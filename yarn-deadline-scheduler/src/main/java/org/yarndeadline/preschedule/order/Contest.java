package org.yarndeadline.preschedule.order;

import java.util.List;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;

/**
 * The input of a {@link Policy}: the jobs that compete in one leaf queue and partition.
 *
 * @param delayMs the time until the jobs of higher priority finish
 * @param contenders in order of submission
 */
public record Contest(
    long nowMs,
    Resources cluster,
    Partition partition,
    Leaf leaf,
    Capacity capacity,
    double delayMs,
    List<Contender> contenders) {
  /** Returns a copy with {@code newContenders}, for example with other estimates or fewer jobs. */
  public Contest among(List<Contender> newContenders) {
    return new Contest(nowMs, cluster, partition, leaf, capacity, delayMs, newContenders);
  }

  /**
   * Returns the job's allocated resources in this partition plus its pending ones. A gang that has
   * not requested workers yet is estimated from the size of its AM.
   */
  public Resources widthOf(Contender contender) {
    Job job = contender.job();
    Resources resources = job.used().getOrDefault(partition.name(), cluster.none());
    boolean hasRequestedWorkers =
        contender.estimate().servedMbMs() > 0 || contender.estimate().runningWorkers() > 0;
    for (Demand demand : job.demands()) {
      resources = resources.plus(demand.size().times(demand.tasks()));
      hasRequestedWorkers |= demand.role() != Role.MASTER;
    }
    return hasRequestedWorkers || job.spec().gang() == 1
        ? resources
        : resources.times(job.spec().gang() + 1);
  }

  public double widthMb(Contender contender) {
    return widthOf(contender).weightMb(cluster);
  }
}
