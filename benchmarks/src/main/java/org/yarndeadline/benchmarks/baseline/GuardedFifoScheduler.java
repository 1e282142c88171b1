package org.yarndeadline.benchmarks.baseline;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;

/**
 * A FifoScheduler that does not throw when a host's request count exceeds its rack's. Rack counts
 * are replaced with an effectively unlimited value. Allocations are unchanged, because
 * FifoScheduler has no locality delay.
 */
public final class GuardedFifoScheduler extends FifoScheduler {
  private static final int UNLIMITED_COUNT = Integer.MAX_VALUE / 2;

  /**
   * Undoes the node's activation in the label manager, which FifoScheduler otherwise never uses.
   * With any resources there, Hadoop casts the FIFO queue to a capacity queue when an AM starts.
   */
  @Override
  public void updateNodeResource(RMNode node, ResourceOption resources) {
    super.updateNodeResource(node, resources);
    rmContext.getNodeLabelManager().deactivateNode(node.getNodeID());
  }

  @Override
  public Allocation allocate(
      ApplicationAttemptId attempt,
      List<ResourceRequest> asks,
      List<SchedulingRequest> schedulingRequests,
      List<ContainerId> releases,
      List<String> blacklistAdditions,
      List<String> blacklistRemovals,
      ContainerUpdates updates) {
    for (ResourceRequest ask : asks) {
      if (ask.getResourceName().startsWith("/") && ask.getNumContainers() > 0) {
        ask.setNumContainers(UNLIMITED_COUNT);
      }
    }
    return super.allocate(
        attempt,
        asks,
        schedulingRequests,
        releases,
        blacklistAdditions,
        blacklistRemovals,
        updates);
  }
}
