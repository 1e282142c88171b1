package org.yarndeadline.testkit.am;

import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * A resource request stored in plain fields. Hadoop's implementation wraps a protocol buffer, which
 * is slow.
 */
final class PlainResourceRequest extends ResourceRequest {
  private static final ExecutionTypeRequest GUARANTEED = ExecutionTypeRequest.newInstance();

  private final long requestId;
  private Priority priority;
  private String resourceName;
  private Resource capability;
  private int containerCount;
  private boolean relaxLocality = true;
  private String partition = "";

  /** Requests containers at {@code resourceName}: a host, a rack or {@link ResourceRequest#ANY}. */
  PlainResourceRequest(
      Priority priority,
      long requestId,
      String resourceName,
      Resource capability,
      int containerCount) {
    this.priority = priority;
    this.requestId = requestId;
    this.resourceName = resourceName;
    this.capability = capability;
    this.containerCount = containerCount;
  }

  @Override
  public long getAllocationRequestId() {
    return requestId;
  }

  @Override
  public ExecutionTypeRequest getExecutionTypeRequest() {
    return GUARANTEED;
  }

  @Override
  public Priority getPriority() {
    return priority;
  }

  @Override
  public void setPriority(Priority priority) {
    this.priority = priority;
  }

  @Override
  public String getResourceName() {
    return resourceName;
  }

  @Override
  public void setResourceName(String resourceName) {
    this.resourceName = resourceName;
  }

  @Override
  public Resource getCapability() {
    return capability;
  }

  @Override
  public void setCapability(Resource capability) {
    this.capability = capability;
  }

  @Override
  public int getNumContainers() {
    return containerCount;
  }

  @Override
  public void setNumContainers(int containerCount) {
    this.containerCount = containerCount;
  }

  @Override
  public boolean getRelaxLocality() {
    return relaxLocality;
  }

  @Override
  public void setRelaxLocality(boolean relaxLocality) {
    this.relaxLocality = relaxLocality;
  }

  @Override
  public String getNodeLabelExpression() {
    return partition;
  }

  @Override
  public void setNodeLabelExpression(String partition) {
    this.partition = partition;
  }
}
