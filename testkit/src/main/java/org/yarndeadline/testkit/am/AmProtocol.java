package org.yarndeadline.testkit.am;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;

/**
 * The calls from one AM to a ResourceManager.
 *
 * @param <E> the exception with which the ResourceManager rejects a call
 */
public interface AmProtocol<E extends Exception> {
  /** The content of one {@code allocate} call. */
  record Request(
      float progress,
      List<ResourceRequest> asks,
      List<ContainerId> releases,
      List<String> blacklistAdditions) {}

  /** The newly allocated containers, and the AM's headroom. */
  record Response(List<Container> containers, long headroomMb) {}

  void reportLaunched(RMAppAttempt attempt) throws E;

  void register(RMAppAttempt attempt) throws E;

  Response allocate(RMAppAttempt attempt, Request request) throws E;

  void unregister(RMAppAttempt attempt, FinalApplicationStatus status) throws E;
}
