package org.yarndeadline.testkit.am;

import org.apache.hadoop.yarn.api.records.Resource;

/**
 * The containers that a group of tasks requests.
 *
 * @param partition a node label, or the empty string
 */
public record ContainerSpec(int priority, long requestId, Resource size, String partition) {
  /** Creates a specification with no request ID and no label. */
  public ContainerSpec(int priority, Resource size) {
    this(priority, 0, size, "");
  }
}
