package org.yarndeadline.yarn.index;

import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.TaskGroup;

/**
 * One application in the index. Unless a member is documented otherwise, only the round thread
 * accesses it.
 */
public final class JobEntry {
  private final ApplicationId id;
  final @Nullable RMApp rmApp;
  final long submittedAtMs;
  private final JobDeadlineResolver terms;
  final boolean recovered;

  /** Thread-safe. */
  final AtomicBoolean dirty = new AtomicBoolean();

  /** Thread-safe. */
  final UnacknowledgedAllocations unacknowledged = new UnacknowledgedAllocations();

  /** Thread-safe. */
  final RequestLimit requestLimit = new RequestLimit();

  /** Accessible from any thread. */
  final ResourceNameFilter resourceNames = new ResourceNameFilter();

  private volatile boolean hardConstraintsSeen;

  @Nullable FiCaSchedulerApp attempt;
  @Nullable QueueEntry leaf;
  @Nullable Job job;
  boolean active;

  final SessionTracker sessionTracker;

  /**
   * The wall-clock time at which its AM unregistered, which YARN counts as its end. Thread-safe.
   */
  volatile OptionalLong unregisteredAtMs = OptionalLong.empty();

  long waitingSinceMs;
  List<RequestGroup> requestGroups = List.of();

  /**
   * How many more allocations may skip rereading its requests, until {@code skipReadsUntilMs}. See
   * {@link JobIndex#recordAllocation}.
   */
  int remainingReadSkips;

  long skipReadsUntilMs;

  /**
   * Creates an entry.
   *
   * @param submittedAtMs wall-clock time, like the deadline
   * @param recovered whether the application ran under a previous ResourceManager
   */
  public JobEntry(
      ApplicationId id,
      @Nullable RMApp rmApp,
      long submittedAtMs,
      JobDeadlineResolver terms,
      boolean recovered) {
    this.id = id;
    this.rmApp = rmApp;
    this.submittedAtMs = submittedAtMs;
    this.terms = terms;
    this.recovered = recovered;
    sessionTracker = new SessionTracker(terms);
  }

  public ApplicationId getId() {
    return id;
  }

  public JobSpec getSpec() {
    return terms.getSpec();
  }

  /** Thread-safe. After modifying the terms, mark the job dirty. */
  public JobDeadlineResolver getTerms() {
    return terms;
  }

  /**
   * Returns whether the job has ever sent a blacklist or a strict-locality request. Thread-safe.
   */
  public boolean hasHardConstraints() {
    return hardConstraintsSeen;
  }

  void markHardConstraints() {
    hardConstraintsSeen = true;
  }

  /**
   * Returns whether {@code container} is its attempt's AM container. YARN flags that container only
   * when the attempt acquires it, and until then a managed attempt has requested no other. The
   * container number is no evidence, because reservations also consume numbers. Thread-safe.
   */
  boolean isAmContainer(RMContainer container) {
    if (container.isAMContainer()) {
      return true;
    }
    if (rmApp == null) {
      return false;
    }
    RMAppAttempt rmAttempt = rmApp.getRMAppAttempt(container.getApplicationAttemptId());
    if (rmAttempt == null || rmApp.getApplicationSubmissionContext().getUnmanagedAM()) {
      return false;
    }
    Container amContainer = rmAttempt.getMasterContainer();
    return amContainer == null || amContainer.getId().equals(container.getContainerId());
  }

  /** Returns whether the job was in {@code queue} when it was last read. */
  public boolean isIndexedInQueue(CSQueue queue) {
    return leaf != null && leaf.matchesQueue(queue);
  }

  /** Returns the requests of {@code group}, which must belong to the current snapshot. */
  public RequestGroup getRequestGroup(TaskGroup group) {
    return requestGroups.get(group.id());
  }

  Job getJob() {
    return Objects.requireNonNull(job);
  }
}
