package org.yarndeadline.reclaim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.AllocatedResources;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.Schedule;

/**
 * Selects the containers to preempt in one partition, for one request after another. Each request
 * sees the partition as the previous ones have left it, so together they break no guarantee.
 */
final class VictimSelector {
  /** The containers to preempt for one request, and how many of its containers then fit. */
  record Selection(PreemptionRequest request, List<RunningTask> victims, int gainedCount) {}

  private record Candidate(RunningTask task, Node node, Job job, JobSchedule planned) {}

  private final Partition partition;
  private final Resources cluster;
  private final PreemptionSimulation simulation;

  /** In order of harm. */
  private final List<Candidate> candidates = new ArrayList<>();

  private final Set<RunningTask> selected = new HashSet<>();
  private final Map<String, Queue> queuesByPath = new HashMap<>();

  /** The freed resources that previous requests will use. */
  private final Map<String, Resources> promisedByNodeId = new HashMap<>();

  private final Map<String, Resources> promisedByQueuePath = new HashMap<>();

  /**
   * @param warned the containers whose AMs have been warned, which are preferred
   */
  VictimSelector(
      Snapshot snapshot, Partition partition, Schedule schedule, Set<RunningTask> warned) {
    this.partition = partition;
    cluster = snapshot.cluster();
    simulation = new PreemptionSimulation(snapshot, partition);
    indexQueues(partition.root());
    for (Node node : partition.fleet().nodes()) {
      for (RunningTask task : snapshot.tasksOnNode().apply(node.id())) {
        Job job = snapshot.jobs().get(task.jobId());
        JobSchedule planned = schedule.findJobSchedule(task.jobId());
        if (task.role() != Role.MASTER
            && job != null
            && planned != null
            && planned.work().allocated().preemptible()) {
          candidates.add(new Candidate(task, node, job, planned));
        }
      }
    }
    candidates.sort(
        Comparator.<Candidate, Boolean>comparing(candidate -> !warned.contains(candidate.task()))
            .thenComparing(candidate -> candidate.job().deadlineMs().isPresent())
            .thenComparingLong(candidate -> -candidate.task().startedAtMs()));
  }

  /** Returns the partition without the containers that have been selected. */
  Partition buildPartition() {
    return simulation.buildPartition();
  }

  /**
   * Selects what other jobs can spare, and then what the queue's guarantee needs from other queues.
   * Selects nothing unless that reaches the request's minimum.
   */
  Selection select(PreemptionRequest request, boolean ownQueueOnly) {
    Attempt attempt = new Attempt(request);
    attempt.selectFrom(candidate ->
        isInSameQueue(candidate, request)
            ? request.admitted() && candidate.job().priority() <= request.job().priority()
            : !ownQueueOnly);
    if (!ownQueueOnly) {
      attempt.forGuarantee = true;
      attempt.selectFrom(candidate -> !isInSameQueue(candidate, request));
    }
    if (attempt.gainedCount < request.minContainerCount()) {
      attempt.rollBack();
    }
    return new Selection(request, attempt.victims, attempt.gainedCount);
  }

  private static boolean isInSameQueue(Candidate candidate, PreemptionRequest request) {
    return candidate.job().queue().equals(request.job().queue());
  }

  private void indexQueues(Queue queue) {
    queuesByPath.put(queue.path(), queue);
    queue.children().forEach(this::indexQueues);
  }

  /** The selection for one request. */
  private final class Attempt {
    final PreemptionRequest request;
    final Resources size;
    final List<RunningTask> victims = new ArrayList<>();
    final List<String> gainedNodeIds = new ArrayList<>();
    int gainedCount;

    /** Whether victims lose more than they can spare. */
    boolean forGuarantee;

    Attempt(PreemptionRequest request) {
      this.request = request;
      size = request.demand().size();
    }

    void selectFrom(Predicate<Candidate> eligible) {
      Map<String, List<Candidate>> groupsByNodeId = new HashMap<>();
      for (Iterator<Candidate> iterator = candidates.iterator();
          needsMore() && iterator.hasNext(); ) {
        Candidate candidate = iterator.next();
        if (selected.contains(candidate.task())
            || candidate.job().id().equals(request.job().id())
            || !eligible.test(candidate)
            || !mayLose(List.of(candidate))
            || !request.isAllowedOn(candidate.node())) {
          continue;
        }
        // A container is killed only with enough others on its node to fit one more of the job's.
        List<Candidate> group =
            groupsByNodeId.computeIfAbsent(candidate.node().id(), id -> new ArrayList<>());
        group.add(candidate);
        int gain = countGain(group, candidate.node());
        if (gain > 0 && mayLose(group) && keepsGuarantees(partition.root(), group)) {
          take(group, candidate.node(), Math.min(gain, request.containerCount() - gainedCount));
          group.clear();
        } else if (gain > 0) {
          group.remove(group.size() - 1);
        }
      }
    }

    private boolean needsMore() {
      return gainedCount < request.containerCount()
          && ((request.admitted() && !forGuarantee) || isUnderGuarantee());
    }

    private boolean isUnderGuarantee() {
      Queue queue = Objects.requireNonNull(queuesByPath.get(request.job().queue()));
      Resources used =
          simulation
              .getUsed(queue)
              .plus(promisedByQueuePath.getOrDefault(queue.path(), size.none()));
      return used.shareOf(partition.total()) < queue.guarantee().shareOf(partition.total());
    }

    private boolean mayLose(List<Candidate> group) {
      Map<String, Double> lostMb = new HashMap<>();
      for (Candidate candidate : group) {
        AllocatedResources allocated = candidate.planned().work().allocated();
        String jobId = candidate.job().id();
        double mb = lostMb.merge(jobId, candidate.task().size().weightMb(cluster), Double::sum);
        if (simulation.getLostMb(jobId) + mb
            > (forGuarantee ? allocated.mb() : allocated.spareMb())) {
          return false;
        }
      }
      return true;
    }

    private int countGain(List<Candidate> group, Node node) {
      Resources free =
          simulation.getFree(node).minus(promisedByNodeId.getOrDefault(node.id(), size.none()));
      int countBefore = size.countIn(free);
      for (Candidate candidate : group) {
        free = free.plus(candidate.task().size());
      }
      return size.countIn(free) - countBefore;
    }

    /** Returns whether every queue that does not contain the requesting job keeps its guarantee. */
    private boolean keepsGuarantees(Queue queue, List<Candidate> group) {
      Resources lost = size.none();
      for (Candidate candidate : group) {
        lost = candidate.job().isIn(queue.path()) ? lost.plus(candidate.task().size()) : lost;
      }
      if (lost.isNone()) {
        return true;
      }
      double remainingShare = simulation.getUsed(queue).minus(lost).shareOf(partition.total());
      return (request.job().isIn(queue.path())
              || remainingShare >= queue.guarantee().shareOf(partition.total()))
          && queue.children().stream().allMatch(child -> keepsGuarantees(child, group));
    }

    private void take(List<Candidate> group, Node node, int gain) {
      for (Candidate candidate : group) {
        simulation.removeTask(candidate.task());
        selected.add(candidate.task());
        victims.add(candidate.task());
      }
      gainedCount += gain;
      gainedNodeIds.addAll(Collections.nCopies(gain, node.id()));
      promisedByNodeId.merge(node.id(), size.times(gain), Resources::plus);
      promisedByQueuePath.merge(request.job().queue(), size.times(gain), Resources::plus);
    }

    void rollBack() {
      victims.forEach(simulation::restoreTask);
      victims.forEach(selected::remove);
      for (String nodeId : gainedNodeIds) {
        promisedByNodeId.merge(nodeId, size, Resources::minus);
        promisedByQueuePath.merge(request.job().queue(), size, Resources::minus);
      }
      victims.clear();
      gainedCount = 0;
    }
  }
}
