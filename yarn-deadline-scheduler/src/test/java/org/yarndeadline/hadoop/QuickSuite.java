package org.yarndeadline.hadoop;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestApplicationLimitsByPartition;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerLazyPreemption;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerNodeLabelUpdate;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestContainerResizing;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/** Those of Hadoop's own tests that run in every build. */
@Suite
@SelectClasses({
  TestCapacitySchedulerLazyPreemption.class,
  TestContainerResizing.class,
  TestApplicationLimitsByPartition.class,
  TestCapacitySchedulerNodeLabelUpdate.class
})
class QuickSuite {}
