package org.yarndeadline.yarn.commit;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Partition;
import org.yarndeadline.yarn.compat.LeafQueueLimits;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.index.ResourceTypes;

/**
 * Computes the resources that a job can currently obtain. A MapReduce AM whose headroom is
 * overstated deadlocks, waiting for a map while its reduces occupy the resources.
 * CapacityScheduler's value ignores parent maximums and blacklists.
 */
public final class HeadroomCalculator {
  private final CapacityScheduler scheduler;
  private volatile List<NodeReservation> nodeReservations = List.of();

  public HeadroomCalculator(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  public void setNodeReservations(List<NodeReservation> reservations) {
    nodeReservations = reservations;
  }

  public Resource computeHeadroom(FiCaSchedulerApp app, JobEntry job) {
    Set<String> partitions = app.getAppSchedulingInfo().getRequestedPartitions();
    Resource sum = Resource.newInstance(0, 0);
    for (String partition : partitions.isEmpty() ? Set.of(Partition.DEFAULT) : partitions) {
      Resources.addTo(sum, computePartitionHeadroom(partition, app, job));
    }
    return sum;
  }

  private Resource computePartitionHeadroom(String partition, FiCaSchedulerApp app, JobEntry job) {
    AbstractLeafQueue leaf = app.getCSLeafQueue();
    UsersManager.User user = leaf.getUser(app.getUser());
    Resource headroom =
        LeafQueueLimits.getHeadroomUnderMaximum(scheduler.getRootQueue(), partition);
    if (user == null || headroom.getMemorySize() == 0) {
      return Resources.none();
    }
    headroom =
        Resources.subtractNonNegative(headroom, computeExcludedResources(partition, app, job));
    LeafQueueLimits limits = new LeafQueueLimits(scheduler, leaf, partition);
    headroom = Resources.componentwiseMin(headroom, limits.getHeadroom());
    Resource userLimit = limits.getUserLimit(app.getUser());
    headroom =
        Resources.componentwiseMin(
            headroom, Resources.subtractNonNegative(userLimit, user.getUsed(partition)));
    return Resources.roundDown(
        scheduler.getResourceCalculator(), headroom, scheduler.getMinimumResourceCapability());
  }

  /**
   * Returns the free resources on nodes that the job has blacklisted or that are reserved for other
   * jobs.
   */
  private Resource computeExcludedResources(String partition, FiCaSchedulerApp app, JobEntry job) {
    Resource excluded = Resource.newInstance(0, 0);
    Set<String> blacklisted = new HashSet<>();
    if (job.hasHardConstraints()) {
      for (String resourceName : app.getBlacklistedNodes()) {
        for (FiCaSchedulerNode node :
            scheduler.getNodeTracker().getNodesByResourceName(resourceName)) {
          if (node.getPartition().equals(partition)
              && blacklisted.add(node.getNodeID().toString())) {
            Resources.addTo(excluded, node.getUnallocatedResource());
          }
        }
      }
    }
    // Tez caches its first headroom permanently, so node reservations are not subtracted until the
    // job has a worker.
    for (NodeReservation reservation :
        nodeReservations.isEmpty() || !hasWorkers(app)
            ? List.<NodeReservation>of()
            : nodeReservations) {
      if (reservation.partition().equals(partition)
          && !reservation.jobId().equals(job.getSpec().id())
          && !blacklisted.contains(reservation.nodeId())) {
        Resources.addTo(excluded, ResourceTypes.toYarn(reservation.reserved()));
      }
    }
    return excluded;
  }

  private static boolean hasWorkers(FiCaSchedulerApp app) {
    return app.getAppAttemptResourceUsage().getAllUsed().getMemorySize()
        > app.getAMResource(app.getAppAMNodePartitionName()).getMemorySize();
  }
}
