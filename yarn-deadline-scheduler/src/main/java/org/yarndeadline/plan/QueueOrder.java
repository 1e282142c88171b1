package org.yarndeadline.plan;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Role;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Standing;

/**
 * Converts a schedule to the order in which the allocator serves one {@link PriorityGroup}. The
 * order is final: no later stage changes it.
 */
final class QueueOrder {

  private final PriorityGroup group;
  private final Schedule schedule;
  private final Contest contest;

  QueueOrder(PriorityGroup group, Schedule schedule) {
    this.group = group;
    this.schedule = schedule;
    contest = group.contest();
  }

  /**
   * Returns, in this order: one container for each starved job; minimum shares; jobs whose end lets
   * an urgent job be activated; the parallelism that deadlines need; and all remaining requests.
   */
  List<Claim> build() {
    List<Claim> minimumShares = new ArrayList<>();
    List<Claim> reserved = new ArrayList<>();
    List<Claim> remaining = group.claims();
    if (group.protectsDeadlines()) {
      remaining = applySchedule(minimumShares, reserved);
    }
    List<Claim> order = claimNextContainers(remaining);
    int starvedCount = order.size();
    order.addAll(minimumShares);
    order.addAll(claimForActivation(remaining));
    order.addAll(reserved);
    order.addAll(remaining);
    if (group.protectsDeadlines()) {
      propagateUrgency(order.subList(starvedCount, order.size()));
    }
    return order;
  }

  /** Returns each job's claim on all of its requests, and adds the partial claims to the lists. */
  private List<Claim> applySchedule(List<Claim> minimumShares, List<Claim> reserved) {
    Map<String, Claim> claimsByJobId = new HashMap<>(2 * group.claims().size());
    group.claims().forEach(claim -> claimsByJobId.put(claim.job().id(), claim));
    List<Claim> claims = new ArrayList<>(claimsByJobId.size());
    for (JobSchedule job : schedule.getJobSchedules(group.limits().path())) {
      Claim claim = claimsByJobId.get(job.work().id());
      if (claim == null) {
        continue;
      }
      claim = applyAdmissionResult(claim, job);
      claims.add(claim);
      double idleMb = job.work().allocated().idleMb();
      double minimumShareMb = job.work().entitlement().minimumShareMb();
      if (minimumShareMb > 0) {
        Standing label = claim.estimate().service() ? Standing.SERVICE : Standing.STARVED;
        minimumShares.add(Claim.of(claim.contender(), label).upTo(idleMb + minimumShareMb));
      }
      if (job.reservedParallelismMb() > minimumShareMb) {
        reserved.add(claim.pressed().upTo(idleMb + job.reservedParallelismMb()));
      }
    }
    reserved.sort(Comparator.comparingLong(claim -> claim.job().deadlineMs().getAsLong()));
    if (!contest.leaf().settings().lendSlack()) {
      claims.sort(
          Comparator.comparingLong(
              claim -> isAdmitted(claim) ? claim.job().deadlineMs().getAsLong() : Long.MAX_VALUE));
    }
    return claims;
  }

  private Claim applyAdmissionResult(Claim claim, JobSchedule job) {
    if (job.admitted()) {
      Claim onTrack =
          claim.withStanding(Standing.ON_TRACK).withUrgency(claim.weight(), job.slackMs());
      return job.urgent() ? onTrack.pressed() : onTrack;
    }
    return claim.standing() == Standing.RANKED ? claim.withStanding(Standing.SET_ASIDE) : claim;
  }

  /**
   * Claims one container for each starved job, and one map for each job whose reduces wait while no
   * map runs, since its AM would kill them.
   */
  private List<Claim> claimNextContainers(List<Claim> claims) {
    List<Claim> next = new ArrayList<>();
    for (Claim claim : claims) {
      Job job = claim.job();
      if (claim.standing() == Standing.STOCK
          || job.demands().isEmpty()
          || Double.isFinite(claim.upToMb())) {
        continue;
      }
      boolean needsMap =
          claim.estimate().runningReduces() > 0
              && claim.estimate().runningWorkers() == 0
              && job.demands().get(0).role() == Role.WORKER;
      if (needsMap || isStarved(claim)) {
        next.add(
            Claim.of(claim.contender(), needsMap ? Standing.NEEDS_A_MAP : Standing.STARVED)
                .upTo(job.usedMb(contest.cluster()) + 1));
      }
    }
    // Oldest first, so that a job that starves later does not take another's node reservation.
    next.sort(Comparator.comparingLong(claim -> claim.job().spec().sequence()));
    return next;
  }

  /** A policy that promotes waiting jobs starves none, and its reservations must stay first. */
  private boolean isStarved(Claim claim) {
    JobSchedule job = schedule.findJobSchedule(claim.job().id());
    return job != null
        && job.work().entitlement().starved()
        && claim.standing() != Standing.PROMOTED
        && claim.standing() != Standing.BACKFILLING;
  }

  /**
   * Priority inheritance: each urgent job that cannot be activated passes its urgency to the active
   * job that is nearest to its end, if that end would come in time.
   */
  private List<Claim> claimForActivation(List<Claim> claims) {
    List<Claim> blocked =
        claims.stream()
            .filter(claim ->
                claim.job().stage() == Job.Stage.INACTIVE && claim.pressing() && isAdmitted(claim))
            .toList();
    if (blocked.isEmpty()) {
      return List.of();
    }
    double capacityMb = contest.capacity().reachMb();
    Deque<Contender> activeJobs =
        contest.contenders().stream()
            .filter(job -> job.job().stage() != Job.Stage.INACTIVE && !job.estimate().service())
            .sorted(Comparator.comparingDouble(job -> job.estimate().timeLeftMs(capacityMb)))
            .collect(Collectors.toCollection(ArrayDeque::new));
    List<Claim> inherited = new ArrayList<>();
    for (Claim claim : blocked) {
      double slackMs =
          (double) (claim.job().deadlineMs().orElse(0) - contest.nowMs())
              - claim.estimate().timeLeftMs(capacityMb);
      if (!activeJobs.isEmpty()
          && activeJobs.element().estimate().timeLeftMs(capacityMb) <= slackMs) {
        inherited.add(
            Claim.of(activeJobs.remove(), Standing.MAKING_WAY)
                .withUrgency(claim.weight(), claim.slackMs())
                .pressed());
      }
    }
    return List.copyOf(inherited);
  }

  /** Marks every claim up to the last urgent, admitted claim with pending requests as urgent. */
  private void propagateUrgency(List<Claim> claims) {
    int end = claims.size();
    while (end > 0
        && !(claims.get(end - 1).pressing()
            && claims.get(end - 1).job().wantsContainers()
            && isAdmitted(claims.get(end - 1)))) {
      end--;
    }
    claims.subList(0, end).replaceAll(Claim::pressed);
  }

  private boolean isAdmitted(Claim claim) {
    JobSchedule job = schedule.findJobSchedule(claim.job().id());
    return job != null && job.admitted();
  }
}
