package org.yarndeadline.reclaim;

import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.plan.JobSchedule;

/**
 * The containers that preemption should free for one job.
 *
 * @param admitted whether they are for its deadline; if not, for its queue's guarantee alone
 * @param containerCount the number with which it is safely in time
 * @param minContainerCount the number with which it is just in time
 */
record PreemptionRequest(
    Job job, Demand demand, boolean admitted, int containerCount, int minContainerCount) {
  /** Killing for more containers at once loses more work than a deadline is worth. */
  private static final int MAX_CONTAINERS = 200;

  /** Returns null if the job already has what the schedule planned to preempt for it. */
  static @Nullable PreemptionRequest of(Job job, JobSchedule planned, Resources cluster) {
    double gainedMb = Math.max(0, job.usedMb(cluster) - planned.work().allocated().getTotalMb());
    Demand demand = job.demands().get(0);
    double sizeMb = demand.size().weightMb(cluster);
    int count =
        Math.min(
            Math.min(MAX_CONTAINERS, demand.tasks()),
            (int) Math.ceil((planned.reclaimMb() - gainedMb) / sizeMb));
    int minCount = Math.min(count, (int) Math.ceil((planned.minReclaimMb() - gainedMb) / sizeMb));
    return count > 0
        ? new PreemptionRequest(job, demand, planned.admitted(), count, Math.max(1, minCount))
        : null;
  }

  boolean isAllowedOn(Node node) {
    TaskGroup group = demand.groups().get(0);
    return !group.restricted() || group.location().allowedOn(node) > 0;
  }
}
