package org.yarndeadline.testing;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.nodelabels.NodeAttributeStore;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeToAttributes;

/**
 * A no-op node attribute store. Hadoop's store uses one directory per machine, so concurrent tests
 * conflict.
 */
public final class NoAttributeStore implements NodeAttributeStore {
  @Override
  public void replaceNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void addNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void removeNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void init(Configuration conf, NodeAttributesManager manager) {}

  @Override
  public void recover() {}

  @Override
  public void close() {}
}
