package org.yarndeadline.reclaim;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.plan.Schedule;
import org.yarndeadline.preschedule.Backlog;
import org.yarndeadline.preschedule.Offer;
import org.yarndeadline.preschedule.PassType;
import org.yarndeadline.preschedule.Prescheduler;

/**
 * Decides which containers to warn and which to kill, for all jobs of a round together. It acts
 * only if a trial of level 1, on the cluster without those containers, gives their resources to the
 * jobs that need them; and it decides again in each round up to the kill.
 */
public final class Preemptor {
  /** Bounds a round's cost, since each request can scan every container. */
  private static final int MAX_REQUESTS = 100;

  /** A request that fails a trial is limited to its own queue, and after the next one dropped. */
  private static final int MAX_TRIALS = 3;

  /** A killed container's resources are free once its node reports, within a few heartbeats. */
  private static final long EARMARK_MS = 5_000;

  /** The containers to warn, and those whose warning has expired. */
  public record Decision(List<RunningTask> warn, List<RunningTask> kill) {}

  private record Earmark(double mb, long untilMs) {}

  private final Map<String, Earmark> earmarksByLeafPath = new HashMap<>();
  private Map<RunningTask, Long> warnedAtMs = Map.of();

  /**
   * Decides for the current round, given the previous decisions.
   *
   * @param servedJobIds the jobs that have had an allocation since {@code snapshot} was taken
   */
  public Decision selectVictims(
      Snapshot snapshot, Ranking ranking, long warningMs, Set<String> servedJobIds) {
    Decision decision = new Decision(new ArrayList<>(), new ArrayList<>());
    Map<RunningTask, Long> warned = new HashMap<>();
    long nowMs = snapshot.nowMs();
    for (Partition partition : snapshot.partitions()) {
      for (VictimSelector.Selection selection : selectInPartition(snapshot, ranking, partition)) {
        Job job = selection.request().job();
        for (RunningTask victim : selection.victims()) {
          long sinceMs = warnedAtMs.getOrDefault(victim, nowMs);
          warned.put(victim, sinceMs);
          boolean expired = nowMs - sinceMs >= warningMs && !servedJobIds.contains(job.id());
          (expired ? decision.kill() : decision.warn()).add(victim);
          if (expired) {
            earmarksByLeafPath.computeIfAbsent(
                job.queue(),
                path ->
                    new Earmark(getUsedMb(path, partition.root(), snapshot), nowMs + EARMARK_MS));
          }
        }
      }
    }
    warnedAtMs = warned;
    return decision;
  }

  /** Returns, by leaf path, what a queue had before containers were killed for one of its jobs. */
  public Map<String, Double> getEarmarkedMb(long nowMs) {
    earmarksByLeafPath.values().removeIf(earmark -> earmark.untilMs() < nowMs);
    Map<String, Double> mb = new HashMap<>();
    earmarksByLeafPath.forEach((path, earmark) -> mb.put(path, earmark.mb()));
    return mb;
  }

  /**
   * Resources from another queue may be due to a third one, and are then of no use to the job.
   * Resources from its own queue stay there.
   */
  private List<VictimSelector.Selection> selectInPartition(
      Snapshot snapshot, Ranking ranking, Partition partition) {
    Schedule schedule = Objects.requireNonNull(ranking.schedules().get(partition.name()));
    List<PreemptionRequest> requests = createRequests(snapshot, schedule, partition);
    Set<String> ownQueueOnlyIds = new HashSet<>();
    for (int trialCount = 1; !requests.isEmpty(); trialCount++) {
      VictimSelector selector =
          new VictimSelector(snapshot, partition, schedule, warnedAtMs.keySet());
      List<VictimSelector.Selection> selections = new ArrayList<>();
      for (PreemptionRequest request : requests) {
        selections.add(selector.select(request, ownQueueOnlyIds.contains(request.job().id())));
      }
      selections.removeIf(selection -> selection.victims().isEmpty());
      if (selections.isEmpty()) {
        break;
      }
      List<Offer> offers = runTrial(snapshot, ranking, partition, selector, selections);
      List<VictimSelector.Selection> unserved =
          selections.stream()
              .filter(selection ->
                  !isServed(
                      selection, offers, ownQueueOnlyIds.contains(selection.request().job().id())))
              .toList();
      if (unserved.isEmpty() || trialCount == MAX_TRIALS) {
        return selections.stream().filter(selection -> !unserved.contains(selection)).toList();
      }
      for (VictimSelector.Selection selection : unserved) {
        if (!ownQueueOnlyIds.add(selection.request().job().id())) {
          requests.remove(selection.request());
        }
      }
    }
    return List.of();
  }

  /** Returns those of admitted jobs first, each kind by deadline. */
  private static List<PreemptionRequest> createRequests(
      Snapshot snapshot, Schedule schedule, Partition partition) {
    List<PreemptionRequest> requests = new ArrayList<>();
    for (JobSchedule planned : schedule.getPreemptingJobs()) {
      Job job = snapshot.jobs().get(planned.work().id());
      if (job != null
          && job.wantsContainers()
          && job.deadlineMs().isPresent()
          && job.mainPartition().equals(partition.name())) {
        Optional.ofNullable(PreemptionRequest.of(job, planned, snapshot.cluster()))
            .ifPresent(requests::add);
      }
    }
    requests.sort(
        Comparator.<PreemptionRequest, Boolean>comparing(request -> !request.admitted())
            .thenComparingLong(request -> request.job().deadlineMs().getAsLong()));
    return new ArrayList<>(requests.subList(0, Math.min(MAX_REQUESTS, requests.size())));
  }

  private static List<Offer> runTrial(
      Snapshot snapshot,
      Ranking ranking,
      Partition partition,
      VictimSelector selector,
      List<VictimSelector.Selection> selections) {
    Map<String, Double> earmarkedMb = new HashMap<>();
    for (VictimSelector.Selection selection : selections) {
      earmarkedMb.computeIfAbsent(
          selection.request().job().queue(), path -> getUsedMb(path, partition.root(), snapshot));
    }
    Prescheduler prescheduler = new Prescheduler();
    prescheduler.beginRound(ranking, snapshot.nowMs());
    Backlog backlog = new Backlog(ranking, Set.of(), earmarkedMb, new IdentityHashMap<>());
    return prescheduler
        .preschedule(snapshot, selector.buildPartition(), PassType.OWN_PARTITION, backlog)
        .offers()
        .stream()
        .filter(Offer::firm)
        .toList();
  }

  /** A guarantee belongs to the queue, so for that it is enough that any of its jobs is served. */
  private static boolean isServed(
      VictimSelector.Selection selection, List<Offer> offers, boolean ownQueueOnly) {
    PreemptionRequest request = selection.request();
    Set<String> victimJobIds =
        selection.victims().stream().map(RunningTask::jobId).collect(Collectors.toSet());
    long offeredMb = 0;
    boolean returnsToVictim = false;
    for (Offer offer : offers) {
      Job job = offer.job();
      if (request.admitted()
          ? job.id().equals(request.job().id())
          : job.isIn(request.job().queue())) {
        offeredMb += offer.taskCount() * offer.demand().size().memoryMb();
      }
      returnsToVictim |= victimJobIds.contains(job.id());
    }
    long offeredCount = offeredMb / Math.max(1, request.demand().size().memoryMb());
    return offeredCount >= selection.gainedCount()
        || (ownQueueOnly && offeredCount >= request.minContainerCount() && !returnsToVictim);
  }

  private static double getUsedMb(String path, Queue queue, Snapshot snapshot) {
    return queue.path().equals(path)
        ? queue.used().weightMb(snapshot.cluster())
        : queue.children().stream().mapToDouble(child -> getUsedMb(path, child, snapshot)).sum();
  }
}
