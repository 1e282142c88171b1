package org.yarndeadline.testkit.rm;

import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.RMSecretManagerService;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.jspecify.annotations.Nullable;

/**
 * Issues no container or NM tokens: signing is slow, and building a token would resolve the node's
 * host name.
 */
final class NoOpSecretManagerService extends RMSecretManagerService {
  NoOpSecretManagerService(Configuration conf, RMContextImpl context) {
    super(conf, context);
  }

  @Override
  protected RMContainerTokenSecretManager createContainerTokenSecretManager(Configuration conf) {
    return new RMContainerTokenSecretManager(conf) {
      @Override
      public @Nullable Token createContainerToken(
          ContainerId id,
          int version,
          NodeId node,
          String user,
          Resource size,
          Priority priority,
          long createTime,
          LogAggregationContext logs,
          String partition,
          ContainerType type,
          ExecutionType executionType,
          long requestId,
          Set<String> tags) {
        return null;
      }
    };
  }

  @Override
  protected NMTokenSecretManagerInRM createNMTokenSecretManager(Configuration conf) {
    return new NMTokenSecretManagerInRM(conf) {
      @Override
      public @Nullable NMToken createAndGetNMToken(
          String user, ApplicationAttemptId attempt, Container container) {
        return null;
      }
    };
  }
}
