package org.yarndeadline.testing;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.yarndeadline.testkit.am.AmProtocol;

/** Sends an AM's calls through the ApplicationMasterService of a {@link MockRM}. */
public final class MockAmProtocol implements AmProtocol<Exception> {
  private final Supplier<MockRM> activeRm;
  private final UnaryOperator<ResourceRequest> requestDecorator;
  private MockAM am;
  private AllocateResponse lastResponse;

  /**
   * Creates the protocol.
   *
   * @param requestDecorator replaces each request before it is sent
   */
  public MockAmProtocol(
      Supplier<MockRM> activeRm, UnaryOperator<ResourceRequest> requestDecorator) {
    this.activeRm = activeRm;
    this.requestDecorator = requestDecorator;
  }

  /** Returns the client of the attempt that was launched last, or null if there is none. */
  public MockAM getAm() {
    return am;
  }

  public AllocateResponse getLastResponse() {
    return lastResponse;
  }

  @Override
  public void reportLaunched(RMAppAttempt attempt) throws Exception {
    am = activeRm.get().sendAMLaunched(attempt.getAppAttemptId());
  }

  @Override
  public void register(RMAppAttempt attempt) throws Exception {
    MockRM rm = activeRm.get();
    am.setAMRMProtocol(rm.getApplicationMasterService(), rm.getRMContext());
    am.registerAppAttempt(/* wait= */ false);
  }

  @Override
  public Response allocate(RMAppAttempt attempt, Request request) throws Exception {
    return sendRequest(
        AllocateRequest.newBuilder()
            .progress(request.progress())
            .askList(
                request.asks().stream().map(ResourceRequest::clone).map(requestDecorator).toList())
            .releaseList(request.releases())
            .resourceBlacklistRequest(
                request.blacklistAdditions().isEmpty()
                    ? null
                    : ResourceBlacklistRequest.newInstance(request.blacklistAdditions(), List.of()))
            .build());
  }

  /** Sends {@code request} unchanged, which may have content that no simulated AM sends. */
  public Response sendRequest(AllocateRequest request) throws Exception {
    lastResponse = am.allocate(request);
    Resource headroom = lastResponse.getAvailableResources();
    return new Response(
        lastResponse.getAllocatedContainers(), headroom == null ? 0 : headroom.getMemorySize());
  }

  @Override
  public void unregister(RMAppAttempt attempt, FinalApplicationStatus status) throws Exception {
    am.unregisterAppAttempt(
        FinishApplicationMasterRequest.newInstance(status, "", ""),
        /* waitForStateRunning= */ false);
  }
}
