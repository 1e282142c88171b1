package org.yarndeadline.faults;

import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.Clock;
import org.yarndeadline.DeadlineScheduler;

/** A scheduler that invokes a {@link FaultInjector} on the calls that a round makes into YARN. */
public final class FaultInjectingScheduler extends DeadlineScheduler {
  volatile FaultInjector faultInjector = new FaultInjector();

  @Override
  public Clock getClock() {
    return faultInjector::getWallClockMs;
  }

  @Override
  public Resource getClusterResource() {
    faultInjector.onRead();
    return super.getClusterResource();
  }

  @Override
  public Map<ApplicationId, SchedulerApplication<FiCaSchedulerApp>> getSchedulerApplications() {
    faultInjector.onRead();
    return super.getSchedulerApplications();
  }

  @Override
  public FiCaSchedulerNode getNode(NodeId id) {
    faultInjector.onRead();
    return super.getNode(id);
  }
}
