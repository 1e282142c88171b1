package org.yarndeadline.hadoop;

import org.apache.hadoop.yarn.server.resourcemanager.TestDecommissioningNodesWatcher;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestAbsoluteResourceConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestAbsoluteResourceWithAutoQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestApplicationLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestAutoCreatedQueueDeletionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerAmbiguousLeafs;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerAutoQueueCreation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerNewQueueAutoCreation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerNodes;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerOvercommit;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerQueueACLs;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerQueues;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerWeightMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerWithMultiResourceTypes;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestCapacitySchedulerWorkflowPriorityMapping;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestIncreaseAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestQueueManagementDynamicEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.TestQueueState;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/** Hadoop's own tests of queues and nodes, for the profile {@code all-hadoop-tests}. */
@Suite
@SelectClasses({
  TestCapacityScheduler.class,
  TestCapacitySchedulerNodes.class,
  TestCapacitySchedulerQueues.class,
  TestCapacitySchedulerOvercommit.class,
  TestCapacitySchedulerWeightMode.class,
  TestAbsoluteResourceConfiguration.class,
  TestAbsoluteResourceWithAutoQueue.class,
  TestCapacitySchedulerAutoQueueCreation.class,
  TestCapacitySchedulerNewQueueAutoCreation.class,
  TestCapacitySchedulerAmbiguousLeafs.class,
  TestCapacitySchedulerWorkflowPriorityMapping.class,
  TestIncreaseAllocationExpirer.class,
  TestQueueState.class,
  TestQueueManagementDynamicEditPolicy.class,
  TestAutoCreatedQueueDeletionPolicy.class,
  TestApplicationLimits.class,
  TestCapacitySchedulerWithMultiResourceTypes.class,
  TestDecommissioningNodesWatcher.class,
  TestCapacitySchedulerQueueACLs.class
})
class QueueSuite {}
