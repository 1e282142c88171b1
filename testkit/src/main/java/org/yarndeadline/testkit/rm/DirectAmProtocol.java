package org.yarndeadline.testkit.rm;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptRegistrationEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptStatusupdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptUnregistrationEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.YarnScheduler;
import org.yarndeadline.testkit.am.AmProtocol;

/** Delivers an AM's calls to the scheduler and the attempt, without RPC or tokens. */
record DirectAmProtocol(QueuedDispatcher dispatcher, YarnScheduler scheduler)
    implements AmProtocol<RuntimeException> {
  @Override
  public void reportLaunched(RMAppAttempt attempt) {
    dispatcher.dispatch(
        new RMAppAttemptEvent(attempt.getAppAttemptId(), RMAppAttemptEventType.LAUNCHED));
  }

  @Override
  public void register(RMAppAttempt attempt) {
    dispatcher.dispatch(
        new RMAppAttemptRegistrationEvent(attempt.getAppAttemptId(), "127.0.0.1", 0, ""));
  }

  @Override
  public Response allocate(RMAppAttempt attempt, Request request) {
    ApplicationAttemptId id = attempt.getAppAttemptId();
    if (request.progress() != attempt.getProgress()) {
      dispatcher.dispatch(new RMAppAttemptStatusupdateEvent(id, request.progress()));
    }
    Allocation allocation =
        scheduler.allocate(
            id,
            request.asks(),
            null,
            request.releases(),
            request.blacklistAdditions(),
            List.of(),
            new ContainerUpdates());
    attempt.pullJustFinishedContainers();
    dispatcher.drain();
    return new Response(allocation.getContainers(), allocation.getResourceLimit().getMemorySize());
  }

  @Override
  public void unregister(RMAppAttempt attempt, FinalApplicationStatus status) {
    dispatcher.dispatch(
        new RMAppAttemptUnregistrationEvent(attempt.getAppAttemptId(), "", status, ""));
  }
}
