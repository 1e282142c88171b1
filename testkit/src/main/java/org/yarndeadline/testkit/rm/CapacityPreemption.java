package org.yarndeadline.testkit.rm;

import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** CapacityScheduler's preemption monitor, on the scheduler's clock. */
final class CapacityPreemption implements HadoopPreemption {
  private final ProportionalCapacityPreemptionPolicy policy;

  CapacityPreemption(CapacityScheduler scheduler) {
    policy =
        new ProportionalCapacityPreemptionPolicy(
            scheduler.getRMContext(), scheduler, scheduler.getClock());
  }

  @Override
  public double getIntervalSeconds() {
    return policy.getMonitoringInterval() / 1000.0;
  }

  @Override
  public void run() {
    policy.editSchedule();
  }
}
