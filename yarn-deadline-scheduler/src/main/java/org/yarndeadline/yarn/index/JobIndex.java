package org.yarndeadline.yarn.index;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;

/** The jobs as last read by the round thread. */
final class JobIndex {
  /** Reading this many request keys takes longer than committing a container. */
  private static final int MIN_KEYS_TO_SKIP_READS = 100;

  /** The AM heartbeat interval. */
  private static final long MAX_READ_SKIP_MS = 1_000;

  private final CapacityScheduler scheduler;
  private final NodeIndex nodes;
  private final QueueIndex queues;
  private final Estimator estimator;
  private final Map<String, JobEntry> entries = new HashMap<>();
  private final Map<String, Job> jobs = new HashMap<>();

  JobIndex(CapacityScheduler scheduler, NodeIndex nodes, QueueIndex queues, Estimator estimator) {
    this.estimator = estimator;
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.queues = queues;
  }

  Map<String, Job> getJobs() {
    return Collections.unmodifiableMap(jobs);
  }

  @Nullable JobEntry get(String id) {
    return entries.get(id);
  }

  void add(JobEntry entry) {
    entries.put(entry.getSpec().id(), entry);
  }

  void remove(JobEntry entry) {
    entries.remove(entry.getSpec().id());
    jobs.remove(entry.getSpec().id());
    queues.removeJob(entry);
  }

  double getProgress(String id) {
    JobEntry entry = entries.get(id);
    return entry == null || entry.rmApp == null ? 0 : entry.rmApp.getProgress();
  }

  /**
   * Rereads {@code entry}. Returns whether the job has a new attempt or queue, in which it may
   * already be active.
   */
  boolean readJob(JobEntry entry, RoundContext context) {
    SchedulerApplication<FiCaSchedulerApp> application =
        scheduler.getSchedulerApplications().get(entry.getId());
    if (application == null
        || !entries.containsKey(entry.getSpec().id())
        || !(application.getQueue() instanceof AbstractLeafQueue leaf)) {
      return false;
    }
    FiCaSchedulerApp app = application.getCurrentAppAttempt();
    boolean live = app != null && !app.isStopped();
    Job previous = entry.job;
    String path = queues.moveJob(entry, leaf).path;
    entry.getTerms().applySettings(path);
    boolean moved =
        !Objects.equals(app, entry.attempt) || previous == null || !previous.queue().equals(path);
    if (moved && live && !app.getBlacklistedNodes().isEmpty()) {
      entry.markHardConstraints();
    }
    List<Demand> demands = List.of();
    List<RequestGroup> requestGroups = List.of();
    entry.remainingReadSkips = 0;
    if (live) {
      DemandReader reader = new DemandReader(entry, app, nodes);
      demands =
          reader.readDemands(context.types(), context.amNonExclusiveAllowed(), context.nowMs());
      requestGroups = reader.getRequestGroups();
      if (requestGroups.size() == 1 && reader.getKeyCount() >= MIN_KEYS_TO_SKIP_READS) {
        entry.remainingReadSkips = reader.getKeyCount() / 4;
        entry.skipReadsUntilMs = context.nowMs() + MAX_READ_SKIP_MS;
      }
    }
    if (previous == null || previous.demands().isEmpty()) {
      entry.waitingSinceMs = context.nowMs();
    }
    boolean active = entry.active && live && !moved;
    Priority priority =
        RaisedPriority.unwrap(app == null ? application.getPriority() : app.getPriority());
    UsersManager.User user = leaf.getUser(entry.getSpec().user());
    if (!entry.getSpec().framework().runsOneTaskPerContainer()
        && entry.sessionTracker.update(
            estimator.getWorkerActivity(entry.getSpec()),
            /* waiting= */ !demands.isEmpty() || !live || app.isWaitingForAMContainer(),
            context.nowMs() - context.offsetMs())) {
      estimator.onWorkRestarted(entry.getSpec().id(), context.nowMs());
    }
    Deadline deadline = entry.getTerms().getDeadline();
    Job job =
        new Job(
            entry.getSpec(),
            path,
            entry.submittedAtMs + context.offsetMs(),
            deadline == null
                ? OptionalLong.empty()
                : OptionalLong.of(deadline.atMs() + context.offsetMs()),
            !active
                ? Job.Stage.INACTIVE
                : app.isWaitingForAMContainer() ? Job.Stage.STARTING : Job.Stage.RUNNING,
            priority == null ? 0 : priority.getPriority(),
            user == null ? 1 : user.getWeight(),
            app == null ? Map.of() : getUsedResources(app, context.types()),
            demands,
            entry.waitingSinceMs);

    entry.job = job;
    entry.attempt = app;
    entry.requestGroups = requestGroups;

    jobs.put(job.id(), job);
    queues.setActive(entry, active);
    if (previous != null && entry.leaf != null && mayChangeOrder(previous, job)) {
      entry.leaf.revision++;
    }
    return moved;
  }

  /**
   * Counts an allocation and returns whether the job needs a full read. A job with many equivalent
   * request keys skips reads for a limited time, because enough keys remain and commit validates
   * each.
   */
  boolean recordAllocation(JobEntry entry, long nowMs) {
    return --entry.remainingReadSkips < 0 || nowMs >= entry.skipReadsUntilMs;
  }

  /**
   * Updates only the used resources, after a container completes. Returns false if the job needs a
   * full read.
   */
  boolean readUsage(JobEntry entry, RoundContext context) {
    Job previous = entry.job;
    FiCaSchedulerApp app = entry.attempt;
    if (previous == null || app == null || entry.leaf == null || hasIncreaseRequest(previous)) {
      return false;
    }
    Job job = previous.withUsed(getUsedResources(app, context.types()));
    entry.job = job;
    jobs.put(job.id(), job);
    return true;
  }

  /** An increase request is removed when its container completes. */
  private static boolean hasIncreaseRequest(Job job) {
    for (Demand demand : job.demands()) {
      if (demand.role() == Role.GROWTH) {
        return true;
      }
    }
    return false;
  }

  private Map<String, Resources> getUsedResources(FiCaSchedulerApp app, ResourceTypes types) {
    Set<String> partitions = nodes.getPartitions().keySet();
    if (partitions.size() == 1) {
      return Map.of(Partition.DEFAULT, types.fromYarn(app.getAppAttemptResourceUsage().getUsed()));
    }
    Map<String, Resources> used = new TreeMap<>();
    for (String partition : partitions) {
      used.put(partition, types.fromYarn(app.getAppAttemptResourceUsage().getUsed(partition)));
    }
    return Collections.unmodifiableMap(used);
  }

  private static boolean mayChangeOrder(Job previous, Job current) {
    return previous.priority() != current.priority()
        || !previous.spec().equals(current.spec())
        || !previous.deadlineMs().equals(current.deadlineMs())
        || (previous.stage() == Job.Stage.INACTIVE) != (current.stage() == Job.Stage.INACTIVE)
        || current.pendingTasks() > 2 * previous.pendingTasks();
  }
}
