package org.yarndeadline.hadoop;

import org.apache.hadoop.yarn.server.resourcemanager.TestApplicationCleanup;
import org.apache.hadoop.yarn.server.resourcemanager.TestContainerResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.TestOpportunisticContainerAllocatorAMService;
import org.apache.hadoop.yarn.server.resourcemanager.TestRM;
import org.apache.hadoop.yarn.server.resourcemanager.TestRMRestart;
import org.apache.hadoop.yarn.server.resourcemanager.TestSignalContainer;
import org.apache.hadoop.yarn.server.resourcemanager.TestWorkPreservingRMRestart;
import org.apache.hadoop.yarn.server.resourcemanager.applicationsmanager.TestAMRMRPCNodeUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.applicationsmanager.TestAMRestart;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.TestAbstractYarnScheduler;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.Suite;

/**
 * Hadoop's own tests of the life cycle and of restarts, for the profile {@code all-hadoop-tests}.
 */
@Suite
@SelectClasses({
  TestApplicationCleanup.class,
  TestContainerResourceUsage.class,
  TestRM.class,
  TestAbstractYarnScheduler.class,
  TestOpportunisticContainerAllocatorAMService.class,
  TestAMRMRPCNodeUpdates.class,
  TestSignalContainer.class,
  TestAMRestart.class,
  TestWorkPreservingRMRestart.class,
  TestRMRestart.class
})
class RestartSuite {}
