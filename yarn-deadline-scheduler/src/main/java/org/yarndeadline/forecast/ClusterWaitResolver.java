package org.yarndeadline.forecast;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;

/**
 * Determines each job's wait reason. The allocation pass stops when free capacity is exhausted and
 * records no reasons for the remaining jobs, so they are derived here from the resulting state.
 */
final class ClusterWaitResolver {
  private final Snapshot snapshot;
  private final PostPlanState postPlanState;
  private final ReportContext reportContext;
  private final Map<String, WaitReasonResolver> resolversByPartition = new HashMap<>();

  ClusterWaitResolver(Snapshot snapshot, PostPlanState postPlanState, ReportContext reportContext) {
    this.snapshot = snapshot;
    this.postPlanState = postPlanState;
    this.reportContext = reportContext;
    for (Partition partition : snapshot.partitions()) {
      resolversByPartition.put(
          partition.name(),
          new WaitReasonResolver(snapshot, partition, postPlanState, reportContext));
    }
  }

  /**
   * Returns the wait status of {@code job}, or null if all its requests are satisfied.
   *
   * @param jobsAheadCount the number of preceding jobs in the queue that wait for resources
   */
  @Nullable WaitStatus findWaitStatus(Job job, int workerCount, int jobsAheadCount) {
    Demand firstPending = null;
    for (Demand demand : job.demands()) {
      if (postPlanState.countPendingTasks(demand) > 0) {
        WaitStatus permanentWait =
            reportContext.isRecovering()
                ? WaitStatus.of(WaitReason.RECOVERING, "")
                : findPermanentWaitReason(job, demand);
        if (permanentWait != null) {
          return permanentWait;
        }
        firstPending = firstPending == null ? demand : firstPending;
      }
    }
    if (job.stage() == Job.Stage.INACTIVE) {
      return reportContext.getInactiveReason(job);
    }
    if (firstPending == null) {
      return null;
    }
    WaitReasonResolver resolver = resolversByPartition.get(firstPending.partition());
    return Objects.requireNonNull(resolver)
        .findTransientWaitReason(job, firstPending, workerCount, jobsAheadCount);
  }

  private @Nullable WaitStatus findPermanentWaitReason(Job job, Demand demand) {
    WaitReasonResolver resolver = resolversByPartition.get(demand.partition());
    if (resolver == null) {
      return WaitStatus.of(WaitReason.NO_NODES, demand.partition());
    }
    WaitStatus permanentWait = resolver.findPermanentWaitReason(job, demand.size());
    return permanentWait == null || canBorrow(demand) ? null : permanentWait;
  }

  private boolean canBorrow(Demand demand) {
    return demand.mayBorrow()
        && demand.partition().equals(Partition.DEFAULT)
        && snapshot.partitions().stream()
            .filter(Partition::shared)
            .map(partition -> Objects.requireNonNull(resolversByPartition.get(partition.name())))
            .anyMatch(sharedResolver -> sharedResolver.fitsAnyNode(demand.size()));
  }
}
