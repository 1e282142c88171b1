package org.yarndeadline.testkit.rm;

import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Records;

/**
 * An application submission.
 *
 * @param number the application's sequence number, from 1
 * @param partition its node label, or the empty string
 * @param schedulingProperties values that only the scheduler reads
 */
public record Submission(
    int number,
    String name,
    String type,
    String user,
    String queue,
    Set<String> tags,
    int amMemoryMb,
    int priority,
    String partition,
    Map<String, String> schedulingProperties) {
  /** Constant, because application IDs determine hash codes and runs must be reproducible. */
  private static final long CLUSTER_TIMESTAMP = 1;

  public ApplicationId getApplicationId() {
    return ApplicationId.newInstance(CLUSTER_TIMESTAMP, number);
  }

  ApplicationSubmissionContext toContext() {
    var context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(getApplicationId());
    context.setApplicationName(name);
    context.setApplicationType(type);
    context.setQueue(queue);
    context.setApplicationTags(tags);
    context.setPriority(Priority.newInstance(priority));
    context.setMaxAppAttempts(YarnConfiguration.DEFAULT_RM_AM_MAX_ATTEMPTS);
    context.setResource(Resource.newInstance(amMemoryMb, 1));
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    if (!partition.isEmpty()) {
      context.setNodeLabelExpression(partition);
    }
    if (!schedulingProperties.isEmpty()) {
      context.setApplicationSchedulingPropertiesMap(schedulingProperties);
    }
    return context;
  }
}
