package org.yarndeadline.testkit.am;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.jspecify.annotations.Nullable;

/**
 * The protocol state of one application's AM, across its attempts: its requests, releases,
 * blacklist and progress. The caller supplies a framework's behaviour and the timing.
 */
public final class SimulatedAm<E extends Exception> {
  private final AmProtocol<E> protocol;
  private final RequestTable requests = new RequestTable();
  private final List<ContainerId> releases = new ArrayList<>();
  private final List<String> blacklistAdditions = new ArrayList<>();
  private @Nullable RMAppAttempt attempt;
  private float progress;

  public SimulatedAm(AmProtocol<E> protocol) {
    this.protocol = protocol;
  }

  public RequestTable getRequests() {
    return requests;
  }

  /** Reports that {@code newAttempt} has started in its allocated AM container. */
  public void launch(RMAppAttempt newAttempt) throws E {
    attempt = newAttempt;
    protocol.reportLaunched(newAttempt);
  }

  /**
   * Registers {@code launchedAttempt}, which a restarted ResourceManager may have recovered. Its
   * first heartbeat sends all pending requests.
   */
  public void register(RMAppAttempt launchedAttempt) throws E {
    attempt = launchedAttempt;
    protocol.register(launchedAttempt);
    requests.resendAll();
    releases.clear();
  }

  public void setProgress(float fraction) {
    progress = fraction;
  }

  /** Releases {@code container} at the next heartbeat. */
  public void releaseContainer(ContainerId container) {
    releases.add(container);
  }

  /** Blacklists {@code resourceNames} at the next heartbeat. */
  public void addToBlacklist(List<String> resourceNames) {
    blacklistAdditions.addAll(resourceNames);
  }

  /** Returns whether the next heartbeat has anything to send but the progress. */
  public boolean hasChanges() {
    return requests.hasChanges() || !releases.isEmpty() || !blacklistAdditions.isEmpty();
  }

  public AmProtocol.Response sendHeartbeat() throws E {
    return protocol.allocate(getAttempt(), pullRequest());
  }

  /** Returns the content of the next heartbeat, for a caller that delivers it itself. */
  public AmProtocol.Request pullRequest() {
    var request =
        new AmProtocol.Request(
            progress,
            requests.pullChanges(),
            List.copyOf(releases),
            List.copyOf(blacklistAdditions));
    releases.clear();
    blacklistAdditions.clear();
    return request;
  }

  public void unregister(FinalApplicationStatus status) throws E {
    protocol.unregister(getAttempt(), status);
  }

  private RMAppAttempt getAttempt() {
    return requireNonNull(attempt, "no attempt has been launched");
  }
}
