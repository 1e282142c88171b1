package org.yarndeadline.forecast;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.JobWork;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.plan.Schedule;

/** Computes each job's {@link ResourceDeficit} for one forecast. */
final class ResourceDeficitCalculator {
  /** The memory that preemption could reclaim from one leaf queue's jobs without a deadline. */
  private record PreemptibleCapacity(double forOwnJobsMb, double forOthersMb, double headroomMb) {}

  private final Snapshot snapshot;
  private final Ranking ranking;
  private final Map<String, Map<String, PreemptibleCapacity>> byPartition = new HashMap<>();
  private final Map<String, Double> forOthersMbByPartition = new HashMap<>();

  ResourceDeficitCalculator(Snapshot snapshot, Ranking ranking) {
    this.snapshot = snapshot;
    this.ranking = ranking;
  }

  ResourceDeficit computeDeficit(QueuedJob queuedJob) {
    Job job = queuedJob.job();
    Estimate estimate = queuedJob.getEstimate();
    Schedule schedule = ranking.schedules().get(job.mainPartition());
    JobSchedule jobSchedule = ranking.findJobSchedule(job.id());
    WaitStatus wait = queuedJob.waitStatus();
    if (jobSchedule == null || schedule == null) {
      return wait == null ? ResourceDeficit.NONE : new ResourceDeficit(1, 0, false, Double.NaN);
    }
    JobWork work = jobSchedule.work();
    double allocatedMb = work.allocated().mb();
    double demandMb =
        Math.min(
            allocatedMb + work.size().pendingMb(),
            schedule.getTotalMb() - work.allocated().idleMb());
    if (estimate.keepsContainers()) {
      demandMb = Math.min(demandMb, estimate.widthMb());
    }
    demandMb = Math.max(1, demandMb);
    double deniedShare = wait == null ? 0 : Math.max(0, 1 - allocatedMb / demandMb);
    boolean couldPreempt =
        wait != null && wait.reason().isResourceShortage() && job.deadlineMs().isPresent();
    return new ResourceDeficit(
        deniedShare,
        couldPreempt ? Math.min(deniedShare, computePreemptibleMb(job) / demandMb) : 0,
        work.queue().preempts(),
        estimate.basis() == Estimate.Basis.HISTORY
            ? estimate.timeLeftMs(schedule.getTotalMb())
            : Double.NaN);
  }

  private double computePreemptibleMb(Job job) {
    String partition = job.mainPartition();
    PreemptibleCapacity leafCapacity =
        byPartition.computeIfAbsent(partition, this::indexPartition).get(job.queue());
    return leafCapacity == null
        ? 0
        : leafCapacity.forOwnJobsMb()
            + Math.min(
                leafCapacity.headroomMb(),
                forOthersMbByPartition.getOrDefault(partition, 0.0) - leafCapacity.forOthersMb());
  }

  private Map<String, PreemptibleCapacity> indexPartition(String partition) {
    Map<String, PreemptibleCapacity> byLeaf = new HashMap<>();
    snapshot
        .findPartition(partition)
        .ifPresent(found -> addLeafQueues(found.root(), partition, byLeaf));
    forOthersMbByPartition.put(
        partition, byLeaf.values().stream().mapToDouble(PreemptibleCapacity::forOthersMb).sum());
    return byLeaf;
  }

  private void addLeafQueues(
      Queue queue, String partition, Map<String, PreemptibleCapacity> byLeaf) {
    queue.children().forEach(child -> addLeafQueues(child, partition, byLeaf));
    Leaf leaf = queue.leaf();
    if (leaf == null) {
      return;
    }
    double victimMb = 0;
    for (Job job : leaf.preemptible() ? leaf.jobs() : List.<Job>of()) {
      JobSchedule jobSchedule = ranking.findJobSchedule(job.id());
      if (jobSchedule != null
          && job.deadlineMs().isEmpty()
          && job.spec().survivesPreemption()
          && job.mainPartition().equals(partition)) {
        victimMb += jobSchedule.work().allocated().mb();
      }
    }
    double usedMb = queue.used().weightMb(snapshot.cluster());
    byLeaf.put(
        queue.path(),
        new PreemptibleCapacity(
            victimMb,
            Math.min(
                victimMb, Math.max(0, usedMb - queue.guarantee().weightMb(snapshot.cluster()))),
            Math.max(0, queue.maximum().weightMb(snapshot.cluster()) - usedMb)));
  }
}
