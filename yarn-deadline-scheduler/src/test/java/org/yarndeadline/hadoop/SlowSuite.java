package org.yarndeadline.hadoop;

import org.apache.hadoop.yarn.server.resourcemanager.TestApplicationMasterServiceCapacity;
import org.apache.hadoop.yarn.server.resourcemanager.TestNodeBlacklistingOnAMFailures;
import org.apache.hadoop.yarn.server.resourcemanager.TestWorkPreservingUnmanagedAM;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.TestSchedulerHealth;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.TestSchedulingWithAllocationRequestId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestAMAllocatedToNonExclusivePartition;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestApplicationPriority;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerApps;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerDynamicBehavior;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerMaxParallelApps;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerSchedulingRequestUpdate;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestContainerAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestNodeLabelContainerAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestSchedulingRequestContainerAllocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestWorkPreservingRMRestartForNodeLabel;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/** Hadoop's own tests of allocation, for the profile {@code all-hadoop-tests}. */
@Suite
@SelectClasses({
  TestSchedulerHealth.class,
  TestApplicationPriority.class,
  TestCapacitySchedulerMaxParallelApps.class,
  TestCapacitySchedulerApps.class,
  TestNodeLabelContainerAllocation.class,
  TestSchedulingRequestContainerAllocation.class,
  TestContainerAllocation.class,
  TestSchedulingWithAllocationRequestId.class,
  TestNodeBlacklistingOnAMFailures.class,
  TestAMAllocatedToNonExclusivePartition.class,
  TestCapacitySchedulerSchedulingRequestUpdate.class,
  TestCapacitySchedulerDynamicBehavior.class,
  TestApplicationMasterServiceCapacity.class,
  TestWorkPreservingUnmanagedAM.class,
  TestWorkPreservingRMRestartForNodeLabel.class
})
class SlowSuite {}
