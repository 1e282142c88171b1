package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.AtomicReservation;

/**
 * One partition's gangs that have an AM and no workers yet. An AM is a partial allocation too: no
 * further AM starts if a waiting gang would then no longer fit together with all the AMs.
 */
final class WaitingGangs {
  /** A gang whose AM has requested nothing within this time is no longer tracked. */
  private static final long REQUEST_TIMEOUT_MS = 30_000;

  /**
   * @param gang null until the AM requests it
   * @param estimatedGang the estimated resources of the whole gang, until the AM requests it
   */
  private record WaitingGang(
      Job job, Resources amSize, @Nullable Gang gang, Resources estimatedGang, long sinceMs) {}

  private final Map<String, WaitingGang> byJob = new LinkedHashMap<>();
  private final Map<Resources, Long> slotCountBySize = new HashMap<>();

  void beginRound(Snapshot snapshot) {
    slotCountBySize.clear();
    byJob.values().removeIf(waiting -> isExpired(waiting, snapshot));
  }

  void recordAmStart(Job job, Resources amSize, Resources estimatedGang, long nowMs) {
    byJob.put(job.id(), new WaitingGang(job, amSize, null, estimatedGang, nowMs));
  }

  void recordWaitingGang(Gang gang, AllocationPass allocationPass) {
    Job job = gang.job();
    Resources none = allocationPass.partition.total().none();
    Resources allocated = job.used().getOrDefault(allocationPass.partition.name(), none);
    byJob.put(
        job.id(), new WaitingGang(job, allocated, gang, none, allocationPass.snapshot.nowMs()));
  }

  void removeGang(Job job) {
    byJob.remove(job.id());
  }

  Optional<Job> findFirstExcept(Job job) {
    return byJob.values().stream()
        .map(WaitingGang::job)
        .filter(other -> !other.id().equals(job.id()))
        .findFirst();
  }

  /**
   * Returns the estimated total that the starting AMs of jobs other than {@code job} will request.
   */
  Resources sumEstimatedGangsExcept(Job job, Resources none) {
    Resources sum = none;
    for (WaitingGang waiting : byJob.values()) {
      sum = waiting.job().id().equals(job.id()) ? sum : sum.plus(waiting.estimatedGang());
    }
    return sum;
  }

  boolean canStartAm(Job job, Resources amSize, AllocationPass allocationPass) {
    List<WaitingGang> others = new ArrayList<>(byJob.values());
    others.removeIf(waiting -> waiting.job().id().equals(job.id()));
    List<WaitingGang> all = new ArrayList<>(others);
    all.add(new WaitingGang(job, amSize, null, amSize, 0));
    for (WaitingGang waiting : others) {
      Gang gang = waiting.gang();
      // A gang that other AMs already block, or that can never fit, does not block this AM.
      boolean blocked =
          gang == null
              ? mayBeBlocked(waiting.job(), job, all.size(), allocationPass)
              : !fitsWithAms(gang, all, allocationPass)
                  && fitsWithAms(gang, others, allocationPass);
      if (blocked) {
        return false;
      }
    }
    return true;
  }

  /**
   * Until the AM of {@code startingJob} sends its requests, each of its containers may be as large
   * as a node.
   */
  private static boolean mayBeBlocked(
      Job startingJob, Job newJob, int amCount, AllocationPass allocationPass) {
    return startingJob.spec().gang() + amCount > allocationPass.partition.nodeCount()
        || GangLimit.findLimits(
                startingJob, allocationPass.partition.total().none(), allocationPass.partition)
            .stream()
            .anyMatch(limit -> limit.appliesTo(newJob));
  }

  private boolean fitsWithAms(
      Gang gang, List<WaitingGang> waitingGangs, AllocationPass allocationPass) {
    Resources slotSize = gang.getSlotSize();
    for (GangLimit limit : GangLimit.findLimits(gang.job(), slotSize, allocationPass.partition)) {
      Resources needed = gang.getTotalResources();
      for (WaitingGang other : waitingGangs) {
        needed = limit.appliesTo(other.job()) ? needed.plus(other.amSize()) : needed;
      }
      if (!needed.fitsIn(limit.maximum())) {
        return false;
      }
    }
    long slotCount =
        slotCountBySize.computeIfAbsent(slotSize, size -> countSlots(size, allocationPass));
    for (WaitingGang other : waitingGangs) {
      slotCount -= AtomicReservation.countBlockedSlots(other.amSize(), slotSize);
    }
    return gang.getContainerCount() <= slotCount;
  }

  private static long countSlots(Resources size, AllocationPass allocationPass) {
    long slotCount = 0;
    for (Node node : allocationPass.partition.fleet().nodes()) {
      slotCount += size.countIn(node.total());
    }
    return slotCount;
  }

  private static boolean isExpired(WaitingGang waiting, Snapshot snapshot) {
    Job job = snapshot.jobs().get(waiting.job().id());
    return job == null
        || (waiting.gang() == null
            ? snapshot.nowMs() - waiting.sinceMs() > REQUEST_TIMEOUT_MS
            : job.demands().isEmpty());
  }
}
